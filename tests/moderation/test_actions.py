import threading

import pytest
from django.db import connection

from ratings.catalogue.query import Query
from ratings.lookup.titles import look_up_titles
from ratings.models import Film, Job, Verdict
from ratings.models.catalogue import Pin
from ratings.models.moderation import Action, Report
from ratings.moderation import actions, evidence_actions
from ratings.moderation.log import ActionRejectedError
from ratings.moderation.reports import submit_report
from tests.factories import make_film, make_prediction
from tests.ml.paper.synthetic_corpus import make_marker_subtitles
from tests.moderation.helpers import (
    get_answer_summary,
    list_queued_films,
    make_predicted_film,
)
from tests.users import make_user

CARD = {"title": "Harbour Lights", "service": "netflix", "service_id": "81"}
NEW_SCRIPT = make_marker_subtitles("PG", cues=220)


def look_up_card():
    [answer] = look_up_titles([Query(**CARD)], "127.0.0.1")
    return answer.film, answer.rating


def capture_state(film):
    return (
        get_answer_summary(film),
        list_queued_films(),
        look_up_card(),
        set(film.scripts.filter(rejected=False)),
        set(Report.objects.filter(is_open=True)),
    )


@pytest.fixture
def film(db):
    """Create a reported film that is predicted R by the stricter of two scripts."""
    film = make_predicted_film("PG")
    make_prediction(film, "R")
    submit_report(film, "wrong_film", **CARD)
    return film


LOWERING_ACTIONS = {
    "set a rating": lambda request, film: actions.set_rating(request, "PG-13"),
    "reject": lambda request, film: evidence_actions.reject_script(request, film.prediction.script),
    "replace": lambda request, film: evidence_actions.replace_script(
        request, film.prediction.script, NEW_SCRIPT, "new.srt"
    ),
    "add a script": lambda request, film: evidence_actions.replace_script(
        request, None, NEW_SCRIPT, "new.srt"
    ),
    "fix a match": lambda request, film: actions.fix_match(
        request, make_film("Quay", certificate="G"), **CARD
    ),
}
NON_LOWERING_ACTIONS = {
    "confirm": lambda request, film: actions.confirm_answer(request),
    "dismiss": lambda request, film: actions.dismiss_case(request),
    "raise": lambda request, film: actions.set_rating(request, "NC-17"),
}


@pytest.mark.parametrize("name", [*LOWERING_ACTIONS, *NON_LOWERING_ACTIONS])
def test_every_action_is_logged_and_can_be_undone_and_redone(film, make_action_request, name):
    before = capture_state(film)
    action = (LOWERING_ACTIONS | NON_LOWERING_ACTIONS)[name](
        make_action_request(film, "I watched it"), film
    )
    after = capture_state(film)
    assert after != before
    assert (action.moderator_name, action.reason) == ("mona", "I watched it")

    undo_entry = actions.undo_action(make_action_request(film, "Wrong film"), Action.objects.get())
    assert capture_state(film) == before
    actions.undo_action(
        make_action_request(film, "It was right"), Action.objects.get(pk=undo_entry.pk)
    )
    assert capture_state(film) == after


@pytest.mark.parametrize("name", LOWERING_ACTIONS)
def test_lowering_without_a_reason_changes_nothing(film, make_action_request, name):
    before = capture_state(film)
    with pytest.raises(ActionRejectedError, match="Write a reason"):
        LOWERING_ACTIONS[name](make_action_request(film, " \n"), film)

    assert capture_state(film) == before
    assert not (Action.objects.exists() or Verdict.objects.exists() or Pin.objects.exists())


@pytest.mark.parametrize("name", NON_LOWERING_ACTIONS)
def test_other_actions_need_no_reason_and_close_the_case(film, make_action_request, name):
    NON_LOWERING_ACTIONS[name](make_action_request(film), film)
    assert list_queued_films() == []


def test_lowering_only_the_ceiling_or_a_topic_needs_a_reason(make_action_request):
    film = make_predicted_film("PG", "PG-13")
    with pytest.raises(ActionRejectedError, match="Write a reason"):
        actions.set_rating(make_action_request(film), "PG")

    film = make_film()
    stricter_script = make_prediction(film, "PG", level=2).script
    make_prediction(film, "PG", level=1)
    with pytest.raises(ActionRejectedError, match="Write a reason"):
        evidence_actions.reject_script(make_action_request(film), stricter_script)


def test_an_undo_that_lowers_needs_a_reason(make_action_request):
    film = make_predicted_film("PG")
    raised = actions.set_rating(make_action_request(film), "R")
    with pytest.raises(ActionRejectedError, match="from “Reviewed R” to “Likely PG”"):
        actions.undo_action(make_action_request(film), raised)


def test_a_title_with_no_script_or_case_can_be_rated_with_a_reason(make_action_request):
    series = make_film(kind="series")
    with pytest.raises(ActionRejectedError, match="Write a reason"):
        actions.set_rating(make_action_request(series), "G")
    actions.set_rating(make_action_request(series, "A cartoon for toddlers"), "G")
    assert get_answer_summary(series) == ("reviewed", "G", "G")


def test_confirming_keeps_the_ceiling(make_action_request):
    film = make_predicted_film("PG", "PG-13", label="TV-MA")
    actions.confirm_answer(make_action_request(film))
    assert get_answer_summary(film) == ("reviewed", "PG", "R")


def test_a_rating_raises_a_certificates_ceiling_and_never_lowers_it(make_action_request):
    film = make_film(certificate="PG-13")
    with pytest.raises(ActionRejectedError, match="Dispute the certificate"):
        actions.set_rating(make_action_request(film, "Seems mild"), "PG")
    actions.set_rating(make_action_request(film), "R")
    assert get_answer_summary(film) == ("official", "PG-13", "R")


def test_a_disputed_certificate_stays_overridden_by_later_verdicts(make_action_request):
    film = make_predicted_film("PG-13", certificate="R")
    with pytest.raises(ActionRejectedError, match="Write a reason"):
        actions.dispute_certificate(make_action_request(film))
    actions.dispute_certificate(make_action_request(film, "It is the remake's"))
    assert get_answer_summary(film) == ("predicted", "PG-13", "PG-13")

    actions.confirm_answer(make_action_request(film))
    assert get_answer_summary(film) == ("reviewed", "PG-13", "PG-13")


def test_a_fixed_match_resolves_the_card_to_the_pinned_film(film, make_action_request):
    right_film = make_film("Quay", certificate="R")
    actions.fix_match(make_action_request(film, "Same name"), right_film, **CARD)
    assert look_up_card() == (right_film, "R")
    assert list_queued_films() == []


def test_a_replacement_is_queued_for_rating_and_must_be_a_new_file(film, make_action_request):
    evidence_actions.replace_script(
        make_action_request(film, "Better"), None, NEW_SCRIPT, "new.srt"
    )
    new = film.scripts.get(file_name="new.srt")
    assert Job.objects.filter(kind="rate_script", key=new.pk).exists()

    with pytest.raises(ActionRejectedError, match="already has"):
        evidence_actions.replace_script(
            make_action_request(film, "Again"), new, NEW_SCRIPT, "new.srt"
        )


def test_undo_refuses_to_overwrite_a_later_verdict_or_to_run_twice(film, make_action_request):
    first = actions.set_rating(make_action_request(film, "Mild"), "PG")
    second = actions.set_rating(make_action_request(film), "NC-17")
    with pytest.raises(ActionRejectedError, match="changed again"):
        actions.undo_action(make_action_request(film, "Oops"), first)

    actions.undo_action(make_action_request(film, "Oops"), second)
    with pytest.raises(ActionRejectedError, match="already been undone"):
        actions.undo_action(make_action_request(film, "Oops"), second)
    actions.undo_action(make_action_request(film), first)
    assert get_answer_summary(film) == ("predicted", "R", "R")


def test_a_stale_snapshot_is_rejected_with_the_changes(film, make_action_request):
    stale = make_action_request(film, "Mild")
    actions.dismiss_case(make_action_request(film, user=make_user("otto", "Moderator")))
    with pytest.raises(ActionRejectedError, match="otto: dismissed the case"):
        actions.set_rating(stale, "PG")

    stale = make_action_request(film)
    Film.objects.update(certificate="PG")
    with pytest.raises(ActionRejectedError, match="from “Likely R” to “Official PG”"):
        actions.confirm_answer(stale)


def test_a_report_newer_than_the_snapshot_stays_open(film, make_action_request):
    request = make_action_request(film)
    submit_report(film, "too_low", "A beheading at the end")
    actions.dismiss_case(request)

    assert Report.objects.get(is_open=True).kind == "too_low"
    assert list_queued_films() == [film]


@pytest.mark.django_db(transaction=True)
def test_one_of_two_concurrent_actions_is_rejected(film, make_action_request):
    errors, barrier = [], threading.Barrier(2)

    def submit_rating(request, rating):
        barrier.wait()
        try:
            actions.set_rating(request, rating)
        except ActionRejectedError as error:
            errors.append(error)
        finally:
            connection.close()

    threads = [
        threading.Thread(target=submit_rating, args=(make_action_request(film, "Seen it"), rating))
        for rating in ("PG", "NC-17")
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(errors) == Verdict.objects.count() == 1
