import io

import pytest

from ratings.catalogue.progress import ImportProgress
from ratings.catalogue.search import search_ids
from ratings.importers import imdb
from ratings.models import Film

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("block_bytes", [7, 1 << 20])
def test_popular_titles_are_searchable_before_the_rest_is_stored(monkeypatch, block_bytes):
    monkeypatch.setattr(imdb, "SORT_BUFFER_ROWS", 2)
    monkeypatch.setattr(imdb, "_BLOCK_BYTES", block_bytes)
    rows = [f"tt000010{n} movie Salt_Marsh Marais_é 0 2011 \\N 90 Drama" for n in range(5)]
    basics = "\r\n".join([imdb._BASICS_COLUMNS, *rows, ""]).replace(" ", "\t").replace("_", " ")
    ratings = b"tconst\taverageRating\tnumVotes\ntt0000104\t7\t5000\n"
    results_by_count = {}

    def record_state(_):
        results_by_count.setdefault(Film.objects.count(), search_ids("marsh"))

    imdb.import_imdb(io.BytesIO(basics.encode()), io.BytesIO(ratings), ImportProgress(record_state))
    assert results_by_count[1] == ["tt0000104"]
    assert len(search_ids("marsh")) == len(search_ids("marais e")) == 5
