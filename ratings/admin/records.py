"""Read-only admin pages for reports, verdicts, checks, downloads and jobs."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from ratings.admin.base import (
    FilmSearchAdmin,
    ListAdmin,
    ReadOnlyMixin,
    TitleDataAdmin,
    UndeletableMixin,
    build_review_link,
)
from ratings.jobs.queue import enqueue_jobs
from ratings.models import Check, Download, Job, Report, Verdict
from ratings.moderation.cards import Card
from ratings.moderation.cases import refresh_case


@admin.display(description="Note")
def short_note(row: Any) -> str:
    return Truncator(row.note).chars(100)


@admin.register(Report)
class ReportAdmin(ReadOnlyMixin, TitleDataAdmin):
    film_field = "case"
    extra_search_lookups = ("note__icontains",)
    search_help_text = "Title, IMDb id or words from a note"
    list_display = ["film", "kind", "count", short_note, "is_open", "last_sent_on"]
    list_select_related = ["case__film"]
    list_filter = ["is_open", "kind"]
    fields = ["review", "kind", "count", "note", *Card._fields, "is_open"]
    readonly_fields = ["review"]

    def film(self, report: Report) -> str:
        return str(report.case.film)

    @admin.display(description="Film")
    def review(self, report: Report) -> str:
        return build_review_link(report.case_id, self.film(report))

    def refresh_title(self, imdb_id: str) -> None:
        refresh_case(imdb_id)


@admin.register(Verdict)
class VerdictAdmin(UndeletableMixin, FilmSearchAdmin):
    list_display = ["film", "rating", "ceiling", "in_force", "moderator", "created_at"]
    list_filter = ["rating", "sets_aside_certificate", "imported"]
    list_select_related = ["film", "moderator"]
    ordering = ["-pk"]
    readonly_fields = ["created_at", "in_force", "review"]

    @admin.display(boolean=True)
    def in_force(self, verdict: Verdict) -> bool:
        return verdict.film.verdict_id == verdict.pk

    @admin.display(description="To change or undo it")
    def review(self, verdict: Verdict) -> str:
        return build_review_link(verdict.film_id)


@admin.register(Check)
class CheckAdmin(UndeletableMixin, FilmSearchAdmin):
    list_display = ["film", "source", "outcome", short_note, "checked_at", "expires_at"]
    list_filter = ["source", "outcome"]
    list_select_related = ["film"]
    ordering = ["-checked_at"]


@admin.register(Download)
class DownloadAdmin(UndeletableMixin, FilmSearchAdmin):
    list_display = ["name", "film", "source", "state", short_note, "created_at"]
    list_filter = ["source", "state"]
    list_select_related = ["film"]
    ordering = ["-pk"]
    # Excludes `link`, which may contain an API key.
    fields = ["name", "film", "source", "state", "note", "created_at"]
    readonly_fields = ["created_at"]


@admin.register(Job)
class JobAdmin(UndeletableMixin, ListAdmin):
    list_display = ["__str__", "state", "attempts", short_note, "run_after", "updated_at"]
    list_filter = ["state", "kind"]
    search_fields = ["key", "note"]
    ordering = ["-updated_at"]
    actions = ["retry_failed"]

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("ratings.change_job")

    @admin.action(description="Retry those that failed", permissions=["retry"])
    def retry_failed(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        failed = list(jobs.filter(state=Job.State.FAILED))
        for job in failed:
            enqueue_jobs(job.kind, [job.key], priority=job.priority, arguments=job.arguments)
        if failed:
            messages.success(request, f"Queued {len(failed):,} again.")
        else:
            messages.warning(request, "Nothing was queued: none of these jobs has failed.")
