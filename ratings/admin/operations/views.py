from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import BadRequest, PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from ratings.acquisition import setup
from ratings.acquisition.plot_scan import get_scan_progress
from ratings.admin.operations import metrics, progress
from ratings.admin.operations.forms import SourceForm
from ratings.models import Case, Film, ModelVersion, Source
from ratings.retraining.activation import get_directory_error
from ratings.web.accounts.free_sources import FreeSourcesForm


def sign_in(request: HttpRequest) -> HttpResponse:
    """Replace the Django admin's login page with a redirect to the site's."""
    if not request.user.is_authenticated:
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))
    if not admin.site.has_permission(request):
        raise PermissionDenied
    return redirect("admin:index")


@admin.site.admin_view
@permission_required("ratings.view_job", raise_exception=True)
def status_page(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = {
        "catalogue": metrics.compute_coverage(Film.objects.all()),
        "looked_up": metrics.compute_coverage(Film.objects.filter(demand__isnull=False)),
        "queue": metrics.get_queue_depths(),
        "days": metrics.count_finished_by_day(),
        "quotas": [
            (source, metrics.Bar(str(source), source.used_today, source.daily_limit or 0))
            for source in setup.list_sources()
        ],
        "open_case_count": Case.objects.filter(is_open=True).count(),
        **metrics.get_worker_health(),
        **metrics.get_recent_failures(),
    }
    context["unfinished_count"] = sum(row["total"] for row in context["queue"])
    active = ModelVersion.get_active()
    context["model_error"] = get_directory_error(active)
    context["model"] = None if context["model_error"] else active.info.version
    return render(request, "admin/status.html", context)


@admin.site.admin_view
@permission_required("ratings.view_job", raise_exception=True)
def progress_page(request: HttpRequest) -> HttpResponse:
    sources = setup.list_sources()
    free_sources, keyed_sources = progress.partition_sources(sources)
    unanswered = metrics.compute_coverage(Film.objects.all())[-1]
    context = {
        "title_count": unanswered.total,
        "answered_count": unanswered.total - unanswered.count,
        "imports": progress.get_import_statuses(sources),
        "scan": get_scan_progress(),
        "free_sources": free_sources,
        "keyed_sources": keyed_sources,
        **metrics.get_worker_health(),
    }
    return render(request, "admin/progress.html", context)


@admin.site.admin_view
@permission_required("ratings.change_source", raise_exception=True)
def checklist_page(request: HttpRequest) -> HttpResponse:
    sources = setup.list_sources()
    forms = {source.name: SourceForm(source) for source in sources}
    action, name = request.POST.get("action"), request.POST.get("source", "")
    free_form = FreeSourcesForm(request.POST if action == "free" else None, label_suffix="")
    if free_form.is_valid():
        return free_form.enable_sources(request)
    if request.method == "POST" and not free_form.is_bound:
        if action == "import":
            _start_imports(request)
        elif name not in forms:
            raise BadRequest("No such source.")
        elif action == "off":
            setup.disable_source(name)
            messages.success(request, f"{forms[name].source} is off. Its keys are kept.")
        else:
            forms[name] = SourceForm(forms[name].source, request.POST)
            _enable_source(request, forms[name])
        if not any(form.errors for form in forms.values()):
            return redirect("operations-checklist")
    free_sources, keyed_sources = progress.partition_sources(sources)
    context = {
        "done": progress.get_step_completion(sources),
        "form": free_form,
        "has_disabled_free_source": not all(source.enabled for source in free_sources),
        "free_forms": [forms[source.name] for source in free_sources],
        "keyed_forms": [forms[source.name] for source in keyed_sources],
        "imports": progress.get_import_statuses(sources),
    }
    return render(request, "admin/checklist.html", context)


def _enable_source(request: HttpRequest, form: SourceForm) -> None:
    if not form.is_valid():
        return
    values = form.cleaned_data
    try:
        source: Source = setup.enable_source(form.source.name, values, values.get("daily_limit"))
    except ValidationError as error:
        form.add_error(None, error)
        return
    if test_error := setup.verify_source(source.name):
        messages.error(request, f"{source} is saved, but its test failed. {test_error}")
    else:
        messages.success(request, f"{source} is on, and answered its test.")


def _start_imports(request: HttpRequest) -> None:
    if started := setup.start_imports():
        messages.success(request, f"Importing from {' and '.join(map(str, started))}.")
    else:
        messages.error(request, "First turn on a source that has a list to import.")
