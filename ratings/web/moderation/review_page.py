"""Builds the template context of a title's review page."""

from dataclasses import astuple
from typing import Any

from django import forms
from django.core import signing
from django.db.models import Q
from django.http import QueryDict

from ml.scale import get_rating_rank
from ml.scripts import UnreadableScript
from ml.types import format_disclaimer
from ratings.answers.decision import decide_answer
from ratings.answers.wording import format_basis
from ratings.models import Film, Flag, Report, Script
from ratings.moderation.cards import Card
from ratings.moderation.log import ReviewSnapshot
from ratings.moderation.queue import get_next_case_id
from ratings.web.moderation import plot_viewer, script_viewer
from ratings.web.moderation.base_form import ActionForm
from ratings.web.moderation.forms import FORMS, MatchForm, UndoForm

MAX_HISTORY_ROWS = 30
MAX_CLOSED_REPORTS = 30


class ReviewQueryForm(forms.Form):
    """Query parameters that select a script, a position in it, a report or a log entry."""

    script = forms.IntegerField(required=False)
    line = forms.IntegerField(required=False, min_value=0)
    find = forms.CharField(required=False)
    page = forms.CharField(required=False)
    report = forms.IntegerField(required=False)
    entry = forms.IntegerField(required=False, min_value=0, max_value=2**63 - 1)


def create_snapshot_token(film: Film) -> str:
    return signing.dumps(astuple(ReviewSnapshot.from_film(film)), salt=f"seen {film.pk}")


def parse_snapshot_token(film: Film, token: str) -> ReviewSnapshot:
    """Decode `token`. Raises BadSignature unless it was signed for `film`."""
    return ReviewSnapshot(*signing.loads(token, salt=f"seen {film.pk}"))


def build_context(film: Film, query: QueryDict, bound_form: ActionForm | None) -> dict[str, Any]:
    """Build the context. `bound_form` is a rejected submission to redisplay with its input."""
    # Taken first, so that the snapshot is never newer than the data on the page.
    snapshot_token = create_snapshot_token(film)
    query_form = ReviewQueryForm(query)
    query_form.is_valid()
    params = query_form.cleaned_data

    answer = decide_answer(film)
    all_reports = Report.objects.filter(case=film.pk)
    reports = list(all_reports.filter(is_open=True).order_by("-count", "pk"))
    flags = list(Flag.objects.filter(case=film.pk, is_open=True).order_by("pk"))
    script_order = ("rejected", "episode__season", "episode__number", "pk")
    scripts = list(film.scripts.select_related("episode").order_by(*script_order))
    has_scripts = any(not script.rejected for script in scripts)

    episodes = film.episodes.select_related("prediction").defer("prediction__details")
    episodes = episodes.order_by("season", "number", "pk")
    predictions = [film.prediction, *(episode.prediction for episode in episodes)]
    in_use = [row for row in predictions if row and row.script_id and "dialogue" in row.basis_list]
    in_use.sort(key=lambda row: get_rating_rank(row.ceiling), reverse=True)
    script_ids_in_use = [row.script_id for row in in_use]

    card = _get_initial_card(film, reports, params.get("report"))
    panels = []
    for form_class in FORMS.values():
        if bound_form and bound_form.name == form_class.name and form_class is not UndoForm:
            panels.append(bound_form)
        elif form_class.is_applicable(answer, has_scripts, bool(reports or flags)):
            panels.append(form_class(film, initial=card if form_class is MatchForm else None))
    return {
        "film": film,
        "answer": answer,
        "snapshot_token": snapshot_token,
        "reports": reports,
        "closed_reports": all_reports.filter(is_open=False).order_by("-pk")[:MAX_CLOSED_REPORTS],
        "flags": flags,
        "panels": panels,
        "bound_form": bound_form,
        "open_panel": bound_form.name if bound_form else params.get("report") and MatchForm.name,
        **_load_history(film, params.get("entry"), bound_form),
        "predictions": film.predictions.defer("details").order_by("-made_at")[:MAX_HISTORY_ROWS],
        "next_case_id": get_next_case_id(film),
        "scripts": scripts,
        "script_ids_in_use": script_ids_in_use,
        "episodes": episodes,
        "basis": film.prediction and format_basis(film.prediction.basis_list),
        "certificates": film.certificates.order_by("country", "label"),
        **plot_viewer.load_plot(film),
        **_load_script(film, scripts, script_ids_in_use, params),
    }


def _get_initial_card(film: Film, reports: list[Report], report_id: int | None) -> dict[str, Any]:
    """Return MatchForm's initial data: a reported card if there is one, else the film's title."""
    cards = [report for report in reports if report.title or report.service_id]
    cards.sort(key=lambda row: (row.pk != report_id, row.kind != Report.Kind.WRONG_FILM))
    return Card.from_row(cards[0])._asdict() if cards else {"title": film.title}


def _load_history(
    film: Film, linked_id: int | None, bound_form: ActionForm | None
) -> dict[str, Any]:
    """Load the latest log entries, plus entry `linked_id` or the one being undone."""
    undo_entry = bound_form.cleaned_data.get("entry") if bound_form else None
    entries = film.actions.select_related("undone_by").order_by("-pk")
    latest = Q(pk__in=entries.values("pk")[:MAX_HISTORY_ROWS])
    history = list(entries.filter(latest | Q(pk=undo_entry.pk if undo_entry else linked_id)))
    undoable = (row for row in history if not (row.undoes_id or hasattr(row, "undone_by")))
    return {
        "history": history,
        "last_undoable": next(undoable, None),
        "undo_entry_id": undo_entry and undo_entry.pk,
    }


def _load_script(
    film: Film, scripts: list[Script], ids_in_use: list[int | None], params: dict[str, Any]
) -> dict[str, Any]:
    """Load the requested script, by default the prediction's, with its latest assessment."""
    by_id: dict[int | None, Script] = {script.pk: script for script in scripts}
    preferred_ids = (params.get("script"), *ids_in_use[:1], *by_id)
    selected = next(filter(None, map(by_id.get, preferred_ids)), None)
    condition = Q(script=selected) if selected else Q(pk=film.prediction_id)
    prediction = film.predictions.filter(condition).order_by("-made_at").first()
    assessment = prediction.assessment if prediction else None
    evidence = assessment.evidence if assessment else []
    context: dict[str, Any] = {"stored_script": selected, "assessment": assessment}
    if assessment:
        context["assessment_basis"] = format_basis(assessment.basis)
        context["disclaimer"] = format_disclaimer(assessment.basis)
    if not selected:
        return context
    try:
        script = selected.read()
    except UnreadableScript as error:
        return context | {"read_error": str(error)}
    query = params.get("find", "")
    page = script_viewer.paginate_script(
        script, evidence, query, params.get("page"), params.get("line")
    )
    passages = script_viewer.build_passages(script, evidence)
    return context | page | {"find": query, "passages": passages}
