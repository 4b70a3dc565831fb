"""Plots and certificates, from storage to the answer, with the shipped model."""

import pytest

from ratings.answers.decision import decide_answer
from ratings.models import CountryCertificate, Film, Plot, Prediction, StaleTitle
from ratings.predictions.evidence import (
    PlotText,
    accept_proposed_plot,
    refresh_predictions,
    store_certificates,
    store_plots,
)
from ratings.predictions.titles import queue_unrated_titles
from ratings.tasks import run_jobs
from tests.factories import make_film
from tests.ml.factories import HARSH_PLOT, MILD_PLOT

pytestmark = pytest.mark.django_db


def rate_and_decide(film):
    run_jobs("rate_titles")
    return decide_answer(Film.objects.with_answers().get(pk=film.pk))


def store_plot(film, text, is_trusted=False, revision=1):
    return store_plots(
        [PlotText(film.pk, text, "Article", revision)], "wikipedia", is_trusted=is_trusted
    )


def test_a_stored_plot_gives_a_prediction_and_new_evidence_updates_it():
    film = make_film(genres="Animation|Family")
    store_plot(film, MILD_PLOT)
    answer = rate_and_decide(film)
    assert (answer.status, answer.basis) == ("predicted", ["plot"]) and answer.is_within_limit("PG")
    assert store_plot(film, MILD_PLOT) == 0 and not StaleTitle.objects.exists()

    assert store_certificates([(film.pk, "gb", "18"), (film.pk, "US", "G")], "test") == 1
    answer = rate_and_decide(film)
    assert answer.basis == ["plot", "certificates"] and not answer.is_within_limit("PG")
    assert Prediction.objects.count() == 1


def test_a_milder_refetched_plot_waits_for_a_moderator():
    film = make_film(genres="Animation")
    store_plot(film, HARSH_PLOT)
    assert rate_and_decide(film).ceiling == "R"
    store_plot(film, MILD_PLOT, revision=2)
    assert rate_and_decide(film).ceiling == "R"
    assert Plot.objects.values_list("revision", "awaits_review").get() == (1, True)
    assert accept_proposed_plot(film.pk) and not accept_proposed_plot(film.pk)
    assert rate_and_decide(film).is_within_limit("PG")


def test_a_stricter_refetched_plot_applies_at_once():
    film = make_film(genres="Animation")
    store_plot(film, MILD_PLOT)
    rate_and_decide(film)
    store_plot(film, HARSH_PLOT, revision=2)
    assert rate_and_decide(film).ceiling == "R"
    assert Plot.objects.values_list("revision", "awaits_review").get() == (2, False)


def test_deleting_the_last_evidence_removes_the_answer():
    film = make_film()
    store_certificates([(film.pk, "GB", "18")], "test")
    assert rate_and_decide(film).ceiling == "R"
    CountryCertificate.objects.all().delete()
    refresh_predictions([film.pk])
    assert rate_and_decide(film).status == "unknown"


def test_a_series_gets_no_prediction_from_a_plot():
    series = make_film(kind="series")
    store_plot(series, MILD_PLOT)
    assert rate_and_decide(series).status == "unknown"


def test_titles_rated_by_another_model_are_rated_again():
    film = make_film()
    store_plot(film, HARSH_PLOT)
    rate_and_decide(film)
    Prediction.objects.update(model="earlier", ceiling="G")
    queue_unrated_titles()
    assert rate_and_decide(film).ceiling == "R"


def test_the_query_count_does_not_grow_with_the_batch(django_assert_max_num_queries):
    films = [make_film() for _ in range(60)]
    store_plots([PlotText(film.pk, MILD_PLOT) for film in films], "test", is_trusted=True)
    with django_assert_max_num_queries(40):
        run_jobs("rate_titles")
    assert not Film.objects.filter(prediction=None).exists()
