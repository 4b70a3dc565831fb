import hashlib
import json
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required, permission_required
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.core.signing import BadSignature
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from ratings.acquisition.demand import refetch_films
from ratings.answers.decision import decide_answer
from ratings.catalogue.search import search_films
from ratings.models import Action, Film, Source
from ratings.moderation.log import (
    ActionRejectedError,
    ActionRequest,
    ReasonRequiredError,
    check_snapshot,
)
from ratings.moderation.queue import attach_signal_labels, get_open_cases
from ratings.web.moderation import review_page
from ratings.web.moderation.base_form import ActionForm
from ratings.web.moderation.forms import FORMS

PAGE_SIZE = 50


def moderator_required(view: Any) -> Any:
    guarded_view = permission_required("ratings.moderate", raise_exception=True)(view)
    return never_cache(login_required(guarded_view))


@moderator_required
def queue_page(request: HttpRequest) -> HttpResponse:
    if text := request.GET.get("q", "").strip():
        answers = [decide_answer(film) for film in search_films(text, 25)]
        return render(request, "moderation/search.html", {"text": text, "answers": answers})
    page = Paginator(get_open_cases(), PAGE_SIZE).get_page(request.GET.get("page"))
    labelled = attach_signal_labels(page)
    rows = [(case, decide_answer(case.film), *labels) for case, *labels in labelled]
    return render(request, "moderation/queue.html", {"page": page, "rows": rows})


@moderator_required
def log_page(request: HttpRequest) -> HttpResponse:
    entries = Action.objects.select_related("film", "undone_by").order_by("-pk")
    if imdb_id := request.GET.get("film", "").replace("\0", ""):
        entries = entries.filter(film=imdb_id)
    page = Paginator(entries.defer("film__claims"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "moderation/log.html", {"page": page})


@moderator_required
def review_film(request: HttpRequest, imdb_id: str) -> HttpResponse:
    films = Film.objects.with_answers()
    film, form = get_object_or_404(films, pk=imdb_id), None
    if request.method == "POST":
        if (form := _handle_action(request, film)) is None:
            return redirect("moderation-film", imdb_id)
        film = films.get(pk=imdb_id)
    context = review_page.build_context(film, request.GET, form)
    return render(request, "moderation/film.html", context, status=400 if form else 200)


@moderator_required
@require_POST
def refetch_film(request: HttpRequest, imdb_id: str) -> HttpResponse:
    film = get_object_or_404(Film, pk=imdb_id)
    refetch_films([film])
    report_refetch(request, str(film))
    return redirect("moderation-film", imdb_id)


def report_refetch(request: HttpRequest, target: str) -> None:
    if any(source.service.provides for source in Source.objects.usable()):
        messages.success(request, f"The sources that are on will be asked about {target} again.")
    else:
        messages.warning(request, f"No source is on and working. The request for {target} waits.")


def _handle_action(request: HttpRequest, film: Film) -> ActionForm | None:
    """Perform the posted action at most once. Return the form with its errors, or None if done."""
    try:
        form = FORMS[request.POST["action"]](film, data=request.POST, files=request.FILES)
        snapshot = review_page.parse_snapshot_token(film, request.POST["seen"])
    except (KeyError, BadSignature) as error:
        raise BadRequest("This did not come from the film's page.") from error
    moderator: Any = request.user
    key, focused_field = _compute_request_key(request), None
    try:
        if form.is_valid():
            reason = form.cleaned_data["reason"]
            action = form.perform_action(ActionRequest(film.pk, moderator, snapshot, reason, key))
            messages.success(request, _format_outcome(action))
            return None
        # The re-rendered page gets a new snapshot, so staleness must be reported now.
        check_snapshot(film, snapshot)
    except ActionRejectedError as error:
        form.add_error(None, str(error))
        focused_field = "reason" if isinstance(error, ReasonRequiredError) else None
    # A repeated request always fails above, because the first one made its snapshot stale.
    latest = film.actions.order_by("pk").last()
    if latest and latest.request_key == key:
        messages.info(request, f"That was sent twice and done once. {_format_outcome(latest)}")
        return None
    form.set_autofocus(focused_field)
    return form


def _compute_request_key(request: HttpRequest) -> str:
    fields = {name: value for name, value in request.POST.lists() if name != "csrfmiddlewaretoken"}
    files = [(file.name, file.size) for file in request.FILES.values()]  # type: ignore[union-attr]
    content = json.dumps([request.user.pk, fields, files], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()


def _format_outcome(action: Action) -> str:
    detail = f": {action.detail}" if action.detail else ""
    awaits_rating = action.kind in (Action.Kind.REPLACE_SCRIPT, Action.Kind.ACCEPT_PLOT)
    label = "Shown until a worker has rated it" if awaits_rating else "Now shown"
    return f"{action.get_kind_display()} for {action.film}{detail}. {label}: {action.shown_after}."
