import pytest

from ml.rating import analyse_script
from ml.scripts import read_script
from ratings.models import Episode, Film
from ratings.predictions.inputs import build_facts
from tests.acquisition.subtitles import build_srt


@pytest.mark.parametrize(
    ("series_minutes", "episode_minutes", "end_minute", "is_partial"),
    [
        (60, None, 24, True),
        (60, None, 42, False),
        (30, None, 21, False),
        (60, 25, 24, False),
        # The series' figure never relaxes the minimum for an episode of unknown length.
        (5, None, 8, True),
        # This is the total of all episodes.
        (480, None, 24, False),
        (None, None, 24, False),
    ],
)
def test_an_episode_must_cover_the_running_time_of_its_series(
    series_minutes, episode_minutes, end_minute, is_partial
):
    series = Film(kind="series", runtime_minutes=series_minutes)
    facts = build_facts(series, Episode(runtime_minutes=episode_minutes))
    analysis = analyse_script(read_script(build_srt(end_minute, interval=3)), facts)
    assert ("cover only part" in (analysis.coverage_gap or "")) == is_partial
