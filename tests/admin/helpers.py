from bs4 import BeautifulSoup
from django.contrib import admin
from django.urls import reverse
from django.utils import timezone

from ratings.models import CountryCertificate, Episode, Job, Plot, Season, Worker
from ratings.models.catalogue import Alias, ServiceId
from ratings.models.sources import Check, Demand, Download
from ratings.moderation import actions
from ratings.moderation.flags import raise_flags
from ratings.moderation.log import ActionRequest, ReviewSnapshot
from ratings.moderation.reports import submit_report
from tests.factories import make_film, make_prediction


def get_admin_url(model, page="changelist", *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=args)


def get_list_urls():
    url_names = ["moderation-queue", "moderation-log", "operations-status", "operations-checklist"]
    url_names.append("operations-progress")
    return [*map(reverse, [*url_names, "admin:index"]), *map(get_admin_url, admin.site._registry)]


def extract_form_data(response):
    """Return the data that a browser would submit for the page's unmodified main form."""
    form = BeautifulSoup(response.content, "html.parser").select_one("#content-main form")
    fields = {}
    for control in form.select("input[name], select[name]"):
        if control.name == "select":
            fields[control["name"]] = (control.select_one("[selected]") or {}).get("value", "")
        elif control["type"] not in ("submit", "checkbox", "file") or control.has_attr("checked"):
            fields[control["name"]] = control.get(
                "value", "on" if control["type"] == "checkbox" else ""
            )
    return fields


def post_bulk_action(client, model, action, rows, **extra_data):
    selected_ids = [row.pk for row in rows]
    data = {"action": action, "_selected_action": selected_ids, **extra_data}
    return client.post(get_admin_url(model), data, follow=True)


def make_film_with_related_rows(moderator):
    """Create a film with an open case and a row in every table that staff can list."""
    now = timezone.now()
    film = make_film(genres="Horror")
    make_prediction(film, "PG")
    Alias.objects.create(film=film, title="Lumières du port")
    ServiceId.objects.create(film=film, service="netflix", service_id=film.pk)
    Plot.objects.create(film=film, text="A ship arrives.", source="wikipedia")
    CountryCertificate.objects.create(film=film, country="GB", label="12A", source="wikidata")
    Season.objects.create(series=film, number=1, episode_count=1)
    Episode.objects.create(series=film, season=1, number=1)
    Demand.objects.create(film=film, lookups=3)
    Check.objects.create(
        film=film, source="omdb", outcome="failed", note="Timed out", expires_at=now
    )
    Download.objects.create(
        film=film, source="subdl", name="lights.srt", files=[], link="KEY-IN-LINK"
    )
    Job.objects.create(kind="fetch_subtitles", key=film.pk, state="failed", note="It broke")
    Worker.objects.create(name=film.pk, queues=["model"], slots=1)

    def make_action_request():
        film.refresh_from_db()
        return ActionRequest(film.pk, moderator, ReviewSnapshot.from_film(film), "I watched it")

    actions.fix_match(make_action_request(), film, title=f"Lights {film.pk}")
    verdict = actions.set_rating(make_action_request(), "R")
    actions.undo_action(make_action_request(), verdict)
    submit_report(film, "wrong_film", "Not this one", title="Harbour Lights", service="hulu")
    raise_flags()
    return film
