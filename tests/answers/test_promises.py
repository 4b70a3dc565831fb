"""Old certificates, labels against predictions, and series."""

import pytest

from ml.scale import TOPICS
from ratings.answers.decision import decide_answer, decide_episode_answer
from ratings.models import Film
from ratings.predictions.episodes import record_seasons
from ratings.predictions.selection import select_prediction
from ratings.predictions.series import MIN_SAMPLE_SIZE
from tests.factories import make_episode_prediction, make_film, make_prediction

pytestmark = pytest.mark.django_db
PLOT = {"basis": ["plot"]}


def decide(film):
    return decide_answer(Film.objects.with_answers().get(pk=film.pk))


@pytest.mark.parametrize(
    "rating",
    [{"certificate": "G"}, {"certificate": "PG"}, {"label": "GP"}, {"label": "M"}, {"label": "PG"}],
)
def test_a_rating_from_before_pg13_clears_no_pg_limit_until_a_prediction_does(rating):
    film = make_film(year=1978, **rating)
    assert decide(film).ceiling == "PG-13"
    assert "before PG-13 existed" in decide(film).reason
    make_prediction(film, "PG")
    assert decide(film).ceiling == "PG"


@pytest.mark.parametrize(
    ("rating", "ceiling", "basis", "expected"),
    [
        ("PG", "PG-13", ["dialogue"], "PG-13"),
        ("PG-13", "R", ["dialogue"], "R"),
        ("PG", "R", ["plot"], "PG-13"),
        ("R", "R", ["plot"], "R"),
    ],
)
def test_an_old_certificate_takes_the_ceiling_of_its_prediction(rating, ceiling, basis, expected):
    film = make_film(year=1980, certificate="PG")
    make_prediction(film, rating, ceiling, basis=basis)
    assert (decide(film).rating, decide(film).ceiling) == ("PG", expected)


@pytest.mark.parametrize("year", [1972, 2015])
def test_a_stricter_label_raises_a_certificates_ceiling(year):
    assert decide(make_film(year=year, certificate="PG", label="X")).ceiling == "NC-17"


@pytest.mark.parametrize(
    ("label", "rating", "floor", "expected"),
    [
        ("TV-PG", "PG", "PG", ("predicted", "PG")),
        ("TV-G", "PG", "PG", ("predicted", "PG")),
        ("TV-PG", "PG-13", "PG", ("labelled", "PG")),
        ("TV-PG", "PG-13", "PG-13", ("predicted", "R")),
        ("TV-G", "R", "R", ("predicted", "R")),
        ("TV-14", "PG-13", "PG-13", ("predicted", "PG-13")),
    ],
)
def test_a_label_holds_against_doubt_but_not_against_evidence(label, rating, floor, expected):
    film = make_film(label=label)
    make_prediction(film, rating, "R", floor=floor, **PLOT)
    assert (decide(film).status, decide(film).ceiling) == expected


def test_dialogue_outranks_a_plot_until_its_script_is_rejected():
    film = make_film()
    make_prediction(film, "R", **PLOT)
    make_prediction(film, "PG", basis=["dialogue", "plot"])
    assert (decide(film).ceiling, decide(film).basis) == ("PG", ["dialogue", "plot"])
    film.scripts.update(rejected=True)
    select_prediction(film.pk)
    assert (decide(film).ceiling, decide(film).basis) == ("R", ["plot"])


@pytest.mark.parametrize("rating", [{"certificate": "G"}, {"label": "TV-G"}, {"label": "TV-Y"}])
def test_a_modern_g_satisfies_mild_topic_limits_unless_a_known_level_exceeds_them(rating):
    film = make_film(**rating)
    assert max(decide(film).topic_ceilings.values()) <= 1
    make_prediction(film, "PG", level=2, **PLOT)
    assert max(decide(film).topic_ceilings.values()) <= 1
    Film.objects.update(guide_levels={"frightening": 2})
    assert decide(film).topic_ceilings["frightening"] == 2


def test_an_old_g_implies_no_topic_levels():
    assert decide(make_film(certificate="G", year=1968)).topic_ceilings is None


def make_sampled_series(seasons, **fields):
    series = make_film(kind="series", **fields)
    record_seasons(series, {1: 10, 2: 10, 3: 8})
    for index in range(MIN_SAMPLE_SIZE):
        make_episode_prediction(series, seasons[index % len(seasons)], index + 1)
    return series


def test_a_sample_proves_a_series_mild_only_with_its_first_and_latest_seasons():
    assert decide(make_sampled_series([1, 2])).ceiling is None
    answer = decide(make_sampled_series([1, 3]))
    assert (answer.status, answer.ceiling, answer.tv_rating) == ("predicted", "PG", "TV-PG")
    assert answer.topic_ceilings == dict.fromkeys(TOPICS, 1)
    assert answer.coverage == {
        "episodes_read": MIN_SAMPLE_SIZE,
        "episode_count": 28,
        "seasons_read": [1, 3],
        "season_count": 3,
        "is_representative": True,
    }


def test_a_new_season_makes_the_sample_unrepresentative():
    series = make_sampled_series([1, 3])
    record_seasons(series, {4: 6})
    assert decide(series).ceiling is None


@pytest.mark.parametrize("label", ["", "TV-PG"])
def test_one_strong_episode_proves_a_series_strong(label):
    series = make_film(kind="series", label=label)
    mild = make_episode_prediction(series, 1, 1)
    make_episode_prediction(series, 2, 5, "R")
    assert (decide(series).ceiling, decide(series).tv_rating) == ("R", "TV-MA")
    assert decide_episode_answer(series, mild).ceiling == "PG"


def test_mild_episodes_never_lower_a_series_label():
    answer = decide(make_sampled_series([1, 3], label="TV-MA"))
    assert (answer.status, answer.rating, answer.ceiling) == ("labelled", "R", "R")
