import pytest

from ml.scale import TOPICS, parse_certificate
from ratings.answers.decision import decide_answer, decide_match_answer
from ratings.domain.labels import map_label_to_certificate
from ratings.models import Film
from tests.factories import make_film, make_prediction, make_verdict

pytestmark = pytest.mark.django_db


def summarize_answer(film):
    answer = decide_answer(film)
    return answer.status, answer.rating, answer.ceiling


def test_certificate_then_verdict_then_prediction_then_label():
    film = make_film()
    assert summarize_answer(film) == ("unknown", None, None)
    film.label = "TV-G"
    film.save(update_fields=["label"])
    assert summarize_answer(film) == ("labelled", "G", "G")
    make_prediction(film, "PG-13", "R")
    assert summarize_answer(film) == ("predicted", "PG-13", "R")
    make_verdict(film, "PG-13")
    assert summarize_answer(film) == ("reviewed", "PG-13", "PG-13")
    film.certificate = "R"
    assert summarize_answer(film) == ("official", "R", "R")


def test_stricter_label_raises_a_predictions_ceiling():
    film = make_film(label="TV-MA")
    make_prediction(film, "PG")
    assert summarize_answer(film) == ("predicted", "PG", "R")
    assert "TV-MA" in decide_answer(film).reason


@pytest.mark.parametrize("label", ["Not Rated", "NOT RATED", "Approved", "Passed", "Unrated"])
def test_unrated_labels_give_no_rating(label):
    assert summarize_answer(make_film(label=label)) == ("unknown", None, None)


@pytest.mark.parametrize(
    ("label", "certificate"),
    [
        ("tv-y7", "PG"),
        ("TV MA", "R"),
        ("TV-MA (LSV)", "R"),
        ("TV-14-DLV", "PG-13"),
        ("TV-Y7-FV", "PG"),
        ("0+", "G"),
        ("7+", "PG"),
        ("12", "PG-13"),
        ("13+", "PG-13"),
        ("16+", "R"),
        ("X", "NC-17"),
        ("", None),
    ],
)
def test_labels_map_to_certificates(label, certificate):
    assert map_label_to_certificate(label) == certificate


def test_certificate_spelling_variants_are_parsed():
    assert [*map(parse_certificate, ["pg13", "PG 13", "PG–13", "TV-PG"])] == ["PG-13"] * 3 + [None]


def test_verdict_raises_a_certificates_ceiling_but_never_lowers_it():
    film = make_film(certificate="PG-13")
    make_verdict(film, "R")
    assert summarize_answer(film) == ("official", "PG-13", "R")
    make_verdict(film, "G")
    assert summarize_answer(film) == ("official", "PG-13", "PG-13")


def test_verdict_sets_a_wrong_certificate_aside():
    film = make_film(certificate="G")
    make_verdict(film, "", sets_aside_certificate=True)
    assert summarize_answer(film) == ("unknown", None, None)
    make_verdict(film, "R", sets_aside_certificate=True)
    assert summarize_answer(film) == ("reviewed", "R", "R")


@pytest.mark.parametrize(("year", "ceiling"), [(1975, "R"), (1984, "R"), (1985, "PG")])
def test_old_pg_is_capped_by_todays_stricter_prediction(year, ceiling):
    film = make_film(certificate="PG", year=year)
    make_prediction(film, "R")
    assert summarize_answer(film) == ("official", "PG", ceiling)
    assert decide_answer(film).today == ("R" if ceiling == "R" else None)


def test_series_never_gets_a_films_rating():
    series = make_film(kind="series", certificate="G", label="TV-MA")
    make_prediction(series, "G")
    assert summarize_answer(series) == ("labelled", "R", "R")


@pytest.mark.parametrize("arguments", [("unrated", False), (None, True)])
def test_an_edition_or_an_uncertain_match_satisfies_no_limit(arguments):
    film = make_film(certificate="PG")
    make_prediction(film, "PG")
    answer = decide_match_answer([film], *arguments)
    assert (answer.rating, answer.ceiling, answer.topic_ceilings) == ("PG", None, None)
    assert not answer.is_within_limit("NC-17")


def test_an_ambiguous_answer_has_a_ceiling_only_if_all_candidates_do():
    mild, strict, unknown = make_film(certificate="G"), make_film(certificate="R"), make_film()
    answer = decide_match_answer([mild, strict], None, False)
    assert (answer.status, answer.film, answer.rating) == ("ambiguous", None, None)
    assert answer.ceiling == "R"
    assert decide_match_answer([mild, unknown], None, False).ceiling is None


def test_topics_are_omitted_when_the_ceiling_exceeds_the_prediction():
    film = make_film()
    make_prediction(film, "PG", level=0)
    assert decide_answer(film).topic_ceilings == dict.fromkeys(TOPICS, 0)
    make_verdict(film, "R")
    assert decide_answer(film).topic_ceilings is None


def test_parents_guide_levels_raise_predicted_topics():
    film = make_film(guide_levels={"sex": 3})
    make_prediction(film, "PG", level=1)
    assert decide_answer(film).topic_ceilings == dict.fromkeys(TOPICS, 1) | {"sex": 3}


def test_a_mild_parents_guide_never_lowers_predicted_topics():
    film = make_film(guide_levels=dict.fromkeys(TOPICS, 0), label="TV-MA")
    make_prediction(film, "PG", level=2)
    assert decide_answer(film).topic_ceilings == dict.fromkeys(TOPICS, 2)


def test_a_partial_script_gives_no_topic_ceilings():
    film = make_film()
    make_prediction(film, "R")
    film.prediction.topic_ceilings = None
    assert decide_answer(film).topics and decide_answer(film).topic_ceilings is None


def test_deciding_runs_no_query(django_assert_num_queries):
    film = make_film()
    make_prediction(film)
    make_verdict(film)
    with django_assert_num_queries(1):
        assert decide_answer(Film.objects.with_answers().get()).status == "reviewed"
