import pytest

from ml.model import load_model
from ml.rating import assess
from ml.samples import MILD, MODERATE, STRONG
from ml.scripts import read_file
from ml.types import Facts


@pytest.mark.parametrize(
    ("sample", "expected_ratings"), [(MILD, ["G", "PG"]), (MODERATE, ["PG-13"]), (STRONG, ["R"])]
)
def test_the_shipped_model_gives_each_sample_its_expected_rating(sample, expected_ratings):
    assert (
        assess(load_model(), read_file(sample.path), Facts(sample.genres)).rating
        in expected_ratings
    )
