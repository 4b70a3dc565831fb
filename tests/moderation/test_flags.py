from datetime import timedelta

import pytest
from django.utils import timezone

from ratings.models import Film, Prediction
from ratings.models.moderation import Flag
from ratings.models.sources import Demand
from ratings.moderation import actions, evidence_actions, flags
from ratings.predictions.episodes import record_seasons
from tests.factories import make_episode_prediction, make_film, make_prediction, make_verdict
from tests.moderation.helpers import (
    get_answer_summary,
    list_queued_films,
    make_predicted_film,
    sync_and_list_flags,
)

pytestmark = pytest.mark.django_db


def add_prediction(film, rating, model):
    make_prediction(film, rating, script=film.scripts.get(), model=model)


@pytest.mark.parametrize(
    ("rating", "metadata", "expected"),
    [
        ("PG", {}, []),
        ("PG", {"genres": "Comedy|Horror"}, ["mild_horror"]),
        ("R", {"genres": "Horror"}, []),
        ("PG", {"genres": "Horror", "ceiling": "R"}, []),
        ("PG", {"genres": "Horror", "lookups": 0}, []),
        ("PG", {"genres": "Horror", "certificate": "PG"}, []),
        ("PG", {"label": "TV-14"}, ["far_from_label"]),
        ("PG-13", {"label": "TV-Y"}, ["far_from_label"]),
        ("PG", {"label": "TV-PG"}, []),
        ("PG", {"label": "TV-MA"}, []),  # The label already exceeds every child's limit.
        ("PG", {"guide_levels": {"violence": 3}}, ["far_from_guide"]),
        ("PG", {"guide_levels": {"violence": 2}}, []),
    ],
)
def test_only_mild_looked_up_films_with_a_flag_reason_are_flagged(rating, metadata, expected):
    film = make_predicted_film(rating, **metadata)
    before = get_answer_summary(film)

    assert sync_and_list_flags(film) == expected
    assert list_queued_films() == ([film] if expected else [])
    assert get_answer_summary(film) == before


def test_low_confidence_is_flagged():
    film = make_predicted_film("PG", "PG-13")
    details = film.prediction.details | {"probabilities": {"PG": 0.5, "PG-13": 0.45, "R": 0.05}}
    Prediction.objects.update(details=details)

    assert sync_and_list_flags(film) == ["low_confidence"]


def test_scripts_that_disagree_are_flagged_until_one_is_rejected(make_action_request):
    film = make_predicted_film("PG-13")
    outlier = make_prediction(film, "G").script
    assert sync_and_list_flags(film) == ["scripts_disagree"]

    evidence_actions.reject_script(make_action_request(film), outlier)
    assert list_queued_films() == []


def test_a_ceiling_that_a_new_model_dropped_stays_flagged_through_later_models():
    film = make_predicted_film("R")
    add_prediction(film, "PG-13", "second")
    assert sync_and_list_flags(film) == ["ceiling_dropped"]
    assert "was R" in Flag.objects.get().detail

    add_prediction(film, "PG-13", "third")
    assert sync_and_list_flags(film) == ["ceiling_dropped"]
    add_prediction(film, "R", "fourth")
    assert sync_and_list_flags(film) == []


def test_a_drop_counts_only_if_parents_see_it():
    old, modern = (make_predicted_film("R", certificate="PG", year=year) for year in (1975, 2005))
    for film in (old, modern):
        add_prediction(film, "PG", "second")

    assert (sync_and_list_flags(old), sync_and_list_flags(modern)) == (["ceiling_dropped"], [])


def test_a_harsher_script_after_a_verdict_is_flagged(make_action_request):
    film = make_predicted_film("R")
    actions.set_rating(make_action_request(film, "Bleeped throughout"), "PG")
    assert sync_and_list_flags(film) == []

    make_prediction(film, "R")
    assert sync_and_list_flags(film) == ["above_verdict"]


def test_a_dismissed_flag_recurs_only_when_its_inputs_change(make_action_request):
    film = make_predicted_film("PG", genres="Horror")
    sync_and_list_flags(film)
    actions.dismiss_case(make_action_request(film))
    add_prediction(film, "PG", "second")
    assert sync_and_list_flags(film) == []

    Film.objects.update(label="TV-14")
    assert sync_and_list_flags(film) == ["far_from_label"]
    add_prediction(film, "PG-13", "third")
    assert sync_and_list_flags(film) == ["mild_horror"]


def test_idle_films_are_checked_round_robin(monkeypatch):
    films = [make_predicted_film(genres="Horror") for _ in range(4)]
    yesterday = timezone.now() - timedelta(days=1)
    Prediction.objects.update(made_at=yesterday)
    Demand.objects.update(seen_at=yesterday)
    monkeypatch.setattr(flags, "SHARD_SIZE", 2)

    for run_index, expected_count in enumerate((2, 4)):
        monkeypatch.setattr(flags, "_get_run_index", lambda run_index=run_index: run_index)
        flags.raise_flags()
        assert len(list_queued_films()) == expected_count
    assert set(list_queued_films()) == set(films)


def test_a_run_that_finds_nothing_new_only_reads(django_assert_max_num_queries):
    for _ in range(8):
        make_predicted_film(genres="Horror")
    flags.raise_flags()

    with django_assert_max_num_queries(11) as queries:
        flags.raise_flags()
    assert all(query["sql"].startswith("SELECT") for query in queries)


@pytest.mark.parametrize("updates", [{"certificate": "R"}, {"label": "TV-MA"}])
def test_a_stricter_rating_that_comes_after_a_verdict_is_flagged(make_action_request, updates):
    film = make_film(certificate="PG-13", label="TV-14")
    Demand.objects.create(film=film)
    actions.dispute_certificate(make_action_request(film, "It is another film's."), "PG")
    assert sync_and_list_flags(film) == list_queued_films() == [], "the moderator saw these"
    Film.objects.update(**updates)
    assert sync_and_list_flags(film) == ["above_verdict"]
    assert get_answer_summary(film) == ("reviewed", "PG", "PG")
    actions.dismiss_case(make_action_request(film))
    assert sync_and_list_flags(film) == []


def test_a_stricter_local_script_is_flagged_against_an_imported_verdict():
    film = make_predicted_film("R")
    make_verdict(film, "PG", imported=True)
    assert sync_and_list_flags(film) == ["above_verdict"]


def make_plot_only_film(**fields):
    film = make_film(**fields)
    prediction = make_prediction(film, "PG", "PG-13", basis=["plot"])
    prediction.details["probabilities"] = {"PG": 0.5, "PG-13": 0.45, "R": 0.05}
    prediction.save()
    Demand.objects.create(film=film)
    return film


@pytest.mark.parametrize(
    ("metadata", "expected"),
    [
        ({"genres": "Horror", "label": "TV-14", "guide_levels": {"sex": 0}}, []),
        ({"guide_levels": {"violence": 3}}, ["far_from_guide"]),
    ],
)
def test_a_plot_only_prediction_is_flagged_only_for_a_severe_guide_level(metadata, expected):
    assert sync_and_list_flags(make_plot_only_film(**metadata)) == expected


def test_plot_only_predictions_are_not_loaded_by_the_periodic_task(django_assert_max_num_queries):
    make_plot_only_film()
    with django_assert_max_num_queries(3):
        flags.raise_flags()


def test_dialogue_that_lowers_a_plots_ceiling_is_not_flagged():
    film = make_predicted_film("PG")
    make_prediction(film, "PG-13", "R", basis=["plot"])
    assert sync_and_list_flags(film) == []


def test_only_scripts_of_the_same_episode_disagree():
    series = make_film(kind="series")
    Demand.objects.create(film=series)
    record_seasons(series, {1: 2})
    make_episode_prediction(series, 1, 1, "G")
    make_episode_prediction(series, 1, 2, "PG-13")
    assert sync_and_list_flags(series) == []

    make_episode_prediction(series, 1, 1, "PG")
    assert sync_and_list_flags(series) == ["scripts_disagree"]


def test_an_unusable_script_rated_from_the_plot_does_not_disagree():
    film = make_predicted_film("PG")
    Prediction.objects.filter(pk=make_prediction(film, "G").pk).update(basis="plot")
    assert sync_and_list_flags(film) == []
