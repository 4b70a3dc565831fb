"""What a lookup records, and what it says about a film with no answer."""

import gc
import re
import threading
import time
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from ml.types import Assessment
from ratings.acquisition import setup
from ratings.acquisition.demand import prioritize_film
from ratings.answers.decision import decide_answer
from ratings.catalogue.query import Query
from ratings.lookup.pending import add_pending_reasons
from ratings.lookup.titles import look_up_titles
from ratings.models import Demand, Job, Prediction, Worker
from tests.factories import make_film, make_prediction, make_script


def capture_statement_types(action):
    with CaptureQueriesContext(connection) as captured:
        action()
    # A statement may start with WITH, so any that writes nothing counts as a SELECT.
    keywords = [re.findall(r"\b(?:INSERT|UPDATE|DELETE)\b", query["sql"]) for query in captured]
    return [found[0] if found else "SELECT" for found in keywords]


def test_a_page_is_one_write_and_looking_again_is_none(matinee):
    matinee.enable_sources("omdb", "subdl")
    films = [matinee.make_film() for _ in range(12)]
    assert capture_statement_types(lambda: matinee.look_up(*films)).count("INSERT") == 1
    assert set(capture_statement_types(lambda: matinee.look_up(*films))) == {"SELECT"}
    matinee.clock.shift(timedelta(minutes=11))
    matinee.look_up(*films[:2], films[0])
    assert sorted(Demand.objects.values_list("lookups", flat=True)) == [1] * 10 + [2] * 2


def test_the_number_of_queries_does_not_grow_with_the_page(matinee):
    matinee.enable_sources("omdb", "subdl")

    def count_queries(size):
        films = [matinee.make_film() for _ in range(2 * size)]
        for film in films[:size]:
            make_script(film)
        page = [*films, *(Query(f"Nowhere {size}-{number}") for number in range(size))]
        return len(
            capture_statement_types(lambda: matinee.look_up(*page, client=f"192.0.2.{size}"))
        )

    assert count_queries(1) == count_queries(20)


def test_nothing_about_the_client_is_stored(matinee):
    matinee.enable_sources("omdb", "subdl")
    film = matinee.make_film()
    with CaptureQueriesContext(connection) as captured:
        matinee.look_up(film, Query("Night Bus"), client="192.0.2.77")
        prioritize_film(film, "192.0.2.77")
    assert "192.0.2" not in str(captured.captured_queries)


def test_a_lookup_answers_while_another_connection_is_writing(transactional_db):
    film = make_film()
    writing, finished = threading.Event(), threading.Event()

    def hold_write_lock():
        with transaction.atomic():
            Demand.objects.create(film=film)
            writing.set()
            # Shorter than the default lock timeout, so a lookup that waited would be counted.
            finished.wait(20)
            transaction.set_rollback(True)
        connection.close()

    writer = threading.Thread(target=hold_write_lock)
    writer.start()
    writing.wait()
    try:
        [answer] = look_up_titles([Query(imdb_id=film.pk)], "192.0.2.1")
    finally:
        finished.set()
        writer.join()
    assert (answer.film, Demand.objects.count()) == (film, 0)
    look_up_titles([Query(imdb_id=film.pk)], "192.0.2.1")
    assert Demand.objects.get().lookups == 1


def test_a_lookup_that_timed_out_leaves_nothing_to_block_other_threads(transactional_db):
    film = make_film()
    writing, timed_out = threading.Event(), threading.Event()

    def hold_write_lock():
        with transaction.atomic():
            Demand.objects.create(film=film)
            writing.set()
            timed_out.wait(20)
            time.sleep(0.5)  # until the other thread waits for this transaction
            gc.collect()
        connection.close()

    writer = threading.Thread(target=hold_write_lock)
    writer.start()
    writing.wait()
    gc.disable()
    try:
        look_up_titles([Query(imdb_id=film.pk)], "192.0.2.1")
        timed_out.set()
        prioritize_film(film, "192.0.2.1")
    finally:
        gc.enable()
        writer.join()
    assert Demand.objects.get().is_prioritized


def test_ambiguous_candidates_are_checked_so_that_they_can_share_a_ceiling(matinee, services):
    matinee.enable_sources("omdb")
    for year, rated in ((2015, "G"), (2015, "PG")):
        services.omdb.add(
            matinee.make_film(title="Night Bus", year=year).pk, "Night Bus", year, rated
        )
    answer = matinee.look_up_after_jobs(Query("Night Bus", 2015))
    assert {candidate.rating for candidate in answer.candidates} == {"G", "PG"}


def test_a_film_without_demand_is_not_pending_until_it_is_asked_for(matinee):
    matinee.enable_sources("subdl")
    film = matinee.make_film()
    [answer] = add_pending_reasons([Query()], [decide_answer(film)])
    assert (answer.status, answer.reason) == ("unknown", "This film has not been checked yet.")
    prioritize_film(film, "192.0.2.1")
    [answer] = add_pending_reasons([Query()], [decide_answer(film)])
    assert (answer.status, answer.rating, answer.ceiling) == ("pending", None, None)
    assert answer.wait_seconds > 0


def test_turning_a_source_off_ends_the_wait(matinee, services):
    matinee.enable_sources("subdl")
    film = matinee.make_film()
    assert matinee.look_up(film).status == "pending"
    setup.disable_source("subdl")
    assert matinee.look_up_after_jobs(film).status == "unknown"
    assert services.subdl.requests == []


@pytest.mark.parametrize("queues", [[], ["model"], ["network"]])
def test_nothing_is_pending_without_the_workers_to_do_it(matinee, queues):
    matinee.enable_sources("subdl")
    Worker.objects.update(queues=queues)
    answer = matinee.look_up(matinee.make_film())
    assert answer.status == "unknown"
    assert "has stopped" in answer.reason


def test_a_stored_script_is_pending_with_every_source_off_and_is_prioritized(matinee):
    film = matinee.make_film()
    make_script(film)
    assert matinee.look_up_after_jobs(film).status == "pending"
    assert Job.objects.get().priority == 1


def test_a_script_that_could_not_be_rated_is_not_pending(matinee):
    film = matinee.make_film()
    make_script(film)
    Job.objects.update(state="failed", note="A private path")
    answer = matinee.look_up(film)
    assert (answer.status, answer.reason) == ("unknown", "Its script could not be rated.")


def test_an_abstention_gives_the_raters_reason(matinee):
    film = matinee.make_film()
    assessment = Assessment("abstained", reason="Too little text.", model="test")
    Prediction.from_assessment(assessment, film=film, script=make_script(film)).save()
    answer = matinee.look_up(film)
    assert (answer.status, answer.reason) == ("unknown", "Too little text.")


def test_a_predicted_film_keeps_its_answer_while_its_certificate_is_checked(matinee, services):
    matinee.enable_sources("omdb", "subdl")
    film = matinee.make_film()
    make_prediction(film, "PG")
    services.omdb.add(film.pk, film.title, rated="R")
    assert matinee.look_up(film).status == "predicted"
    assert matinee.look_up_after_jobs(film).rating == "R"
    assert services.subdl.requests == []


def test_asking_searches_again_for_a_miss_that_is_a_day_old(matinee, services):
    matinee.enable_sources("subdl")
    film = matinee.make_film()
    for hours, search_count in ((0, 1), (2, 1), (23, 2)):
        matinee.run_pending_jobs(hours=hours)
        prioritize_film(film, "192.0.2.1")
        matinee.run_pending_jobs()
        assert services.subdl.count_requests() == search_count
