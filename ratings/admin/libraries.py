"""The Libraries pages: connect, preview, select, apply and undo."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from ratings.admin.libraries_form import LibraryForm
from ratings.libraries import jobs
from ratings.models import Job
from ratings.models.libraries import Library, ProposedAction
from ratings.sources.errors import SourceError
lazy from ratings.libraries.report import (
    DISCLAIMER,
    count_actions,
    count_categories,
    get_previewed_rows,
)
lazy from ratings.libraries.syncing import find_last_sync

PREVIEW_URL_NAME = "admin:library_preview"
# Each row posts two fields, and Django accepts 1,000.
ROWS_PER_PAGE = 200


@admin.register(Library)
class LibraryAdmin(admin.ModelAdmin):
    form = LibraryForm
    list_display = ["preview_link", "type", "location", "status", "settings_link"]
    list_display_links = None
    ordering = ["name"]
    actions = None

    @admin.display(description="Name", ordering="name")
    def preview_link(self, library: Library) -> str:
        url = reverse(PREVIEW_URL_NAME, args=[library.pk])
        return format_html('<a href="{}">{}</a>', url, library)

    @admin.display(description="Settings")
    def settings_link(self, library: Library) -> str:
        url = reverse("admin:ratings_library_change", args=[library.pk])
        return format_html('<a href="{}">Change</a>', url)

    def status(self, library: Library) -> str:
        job = jobs.find_job(library)
        return f"{job.get_state_display()}. {job.note}" if job else "-"

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["type"] if obj else []

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        is_editable = obj is None or self.has_change_permission(request, obj)
        return [name for name in LibraryForm.Meta.fields if is_editable or name != "token"]

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would list each of thousands of rows.
        lines = [f"{row} and its undo journal. Its ratings stay as they are." for row in objs]
        return lines, {}, set(), []

    def changeform_view(self, *args: Any, **kwargs: Any) -> Any:
        # Django's own wraps the view in a transaction, which would hold SQLite's write lock
        # throughout the connection test.
        return self._changeform_view(*args, **kwargs)  # type: ignore[attr-defined]

    def save_model(self, request: HttpRequest, obj: Library, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if form.connection_description:
            messages.success(request, f"Connected to {form.connection_description}.")
        if not jobs.is_busy(obj):
            jobs.enqueue_operation(obj, "preview")

    def response_post_save_add(self, request: HttpRequest, obj: Library) -> HttpResponseRedirect:
        return HttpResponseRedirect(reverse(PREVIEW_URL_NAME, args=[obj.pk]))

    response_post_save_change = response_post_save_add

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.preview_view)
        return [path("<int:pk>/preview/", view, name="library_preview"), *super().get_urls()]

    def preview_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        can_change = self.has_change_permission(request)
        if not (can_change if request.method == "POST" else self.has_view_permission(request)):
            raise PermissionDenied
        library = get_object_or_404(Library, pk=pk)
        if request.method == "POST":
            self._handle_post(request, library)
            return redirect(request.get_full_path())

        job = jobs.find_job(library)
        context = {
            **self.admin_site.each_context(request),
            "title": str(library),
            "library": library,
            "job": job,
            "is_busy": job and job.state in (Job.State.WAITING, Job.State.RUNNING),
            "can_change": can_change,
            "last_sync": find_last_sync(library),
        }
        if library.previewed_at and not context["is_busy"]:
            context |= _build_preview_context(request, library)
        return render(request, "admin/libraries/preview.html", context)

    def _handle_post(self, request: HttpRequest, library: Library) -> None:
        operation = request.POST.get("operation")
        if operation == "test":
            try:
                description = library.connection.create_adapter().test_connection()
                messages.success(request, f"Connected to {description}.")
            except SourceError as error:
                messages.error(request, str(error))
        elif jobs.is_busy(library):
            messages.warning(request, "Wait for the current operation to finish.")
        elif operation == "preview":
            jobs.enqueue_operation(library, "preview")
        elif operation == "undo":
            sync = find_last_sync(library)
            if sync and request.POST.get("sync_id") == str(sync.pk):
                jobs.enqueue_operation(library, "undo", sync.pk)
                self.log_change(request, library, f"Undid: {sync}.")
            else:
                messages.warning(request, "That is no longer the last sync. Nothing was undone.")
        elif operation in ("select", "apply") and library.previewed_at:
            if request.POST.get("previewed_at") != library.previewed_at.isoformat():
                messages.warning(request, "There is a newer preview. Check it, and try again.")
                return
            _save_selection(request, library)
            if operation == "apply":
                jobs.enqueue_operation(library, "apply")
                self.log_change(request, library, "Applied a preview.")
            else:
                messages.success(request, "The selection is saved. Nothing was written.")


@transaction.atomic
def _save_selection(request: HttpRequest, library: Library) -> None:
    listed, selected = (
        {int(pk) for pk in request.POST.getlist(name) if pk.isdecimal() and len(pk) < 19}
        for name in ("listed", "selected")
    )
    rows = library.items.filter(pk__in=listed)
    checked, unchecked = rows.filter(pk__in=selected), rows.exclude(pk__in=selected)
    checked.update(is_excluded=False)
    checked.filter(action=ProposedAction.REVIEW).update(accepted_proposal_json=F("proposal_json"))
    unchecked.update(accepted_proposal_json="")
    unchecked.filter(action=ProposedAction.WRITE).update(is_excluded=True)


def _build_preview_context(request: HttpRequest, library: Library) -> dict[str, Any]:
    counts = count_actions(library)
    action = request.GET.get("action", "")
    if action not in counts:
        action = next((name for name, count in counts.items() if count), ProposedAction.WRITE.value)
    rows = get_previewed_rows(library).filter(action=action).order_by("display_name", "pk")
    categories = [row for row in count_categories(library) if row.current_count or row.target_count]
    return {
        "tabs": [(value, label, counts[value]) for value, label in ProposedAction.choices],
        "action": action,
        "has_selection": action in (ProposedAction.WRITE, ProposedAction.REVIEW),
        "page": Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page")),
        "selected_count": library.items.selected().count(),
        "categories": categories,
        "chart_maximum": max((max(row[1:]) for row in categories), default=1),
        "unrated_hint": library.connection.create_adapter().unrated_hint,
        "disclaimer": DISCLAIMER,
    }
