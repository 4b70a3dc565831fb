"""The Models pages: start the long steps of retraining, review a model, activate, roll back."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from ratings.admin import retraining_forms
from ratings.models import Job, ModelVersion
from ratings.retraining import activation, jobs
from ratings.retraining.comparing import Comparison
from ratings.retraining.manifests import list_manifest_names
from ratings.retraining.validation import PERMANENT_ERRORS, SHIPPED_NAME, validate_name
from ratings.retraining.versions import get_shipped_version

LIST_URL_NAME = "admin:ratings_modelversion_changelist"
REVIEW_URL_NAME = "admin:ratings_modelversion_change"
STEP_FORMS: dict[str, tuple[str, type[Form]]] = {
    "build": ("Build a manifest", retraining_forms.BuildForm),
    "train": ("Train a model", retraining_forms.TrainForm),
    "register": ("Register a model folder", retraining_forms.RegisterForm),
}
MAX_JOB_ROWS = 10


@admin.register(ModelVersion)
class ModelVersionAdmin(admin.ModelAdmin):
    list_display = ["name", "is_active", "version", "status", "activated_at"]
    ordering = ["-is_active", "-pk"]
    change_list_template = "admin/retraining/list.html"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def name(self, version: ModelVersion) -> str:
        return str(version)

    def version(self, version: ModelVersion) -> str:
        error = activation.get_directory_error(version)
        return "Damaged or missing" if error else version.info.version

    @admin.display(description="Standing")
    def status(self, version: ModelVersion) -> str:
        if version.is_active:
            error = activation.get_directory_error(version)
            return f"Active, but rates nothing. {error}" if error else "Rates every title"
        if error := activation.get_activation_error(version):
            return error
        return "Ready, with warnings" if activation.get_activation_warnings(version) else "Ready"

    def get_urls(self) -> list[URLPattern]:
        def build_route(pattern: str, name: str, view: Callable, **arguments: str) -> URLPattern:
            def wrapper(request: HttpRequest, **url_kwargs: Any) -> HttpResponse:
                if not self.has_change_permission(request):
                    raise PermissionDenied
                return view(request, **url_kwargs, **arguments)

            return path(pattern, self.admin_site.admin_view(wrapper), name=f"retraining_{name}")

        return [
            *(build_route(f"{step}/", step, self.step_view, step=step) for step in STEP_FORMS),
            build_route("<int:pk>/compare/", "compare", require_POST(self.compare_view)),
            build_route("<int:pk>/activate/", "activate", require_POST(self.activate_view)),
            build_route("rollback/", "rollback", require_POST(self.rollback_view)),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        get_shipped_version()
        retraining_jobs = Job.objects.filter(kind=jobs.JOB_KIND)
        context = {
            "title": "Models",
            "can_change": self.has_change_permission(request),
            "jobs": retraining_jobs.order_by("-updated_at")[:MAX_JOB_ROWS],
            "has_unfinished_jobs": retraining_jobs.unfinished().exists(),
            "unrated_count": Job.objects.filter(kind="rate_script").unfinished().count(),
            "manifests": list_manifest_names(),
            "rollback_target": activation.get_rollback_target(),
        }
        return super().changelist_view(request, context)

    def change_view(self, request: HttpRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        version = self.get_object(request, object_id)
        if version is None:
            return redirect(LIST_URL_NAME)
        return self._render_page(
            request,
            "review",
            title=str(version),
            version=version,
            version_name=self.version(version),
            directory_error=activation.get_directory_error(version),
            comparison=Comparison.from_version(version),
            activation_error=activation.get_activation_error(version),
            warnings=activation.get_activation_warnings(version),
            form=retraining_forms.CompareForm(),
            can_change=self.has_change_permission(request),
        )

    def step_view(self, request: HttpRequest, step: str) -> HttpResponse:
        title, form_class = STEP_FORMS[step]
        # A name chosen now makes a second submission of the same form a detectable duplicate.
        initial = {"name": validate_name(None, "films" if step == "build" else "model")}
        form = form_class(request.POST if request.method == "POST" else None, initial=initial)
        if not form.is_valid():
            return self._render_page(request, "step", title=title, form=form)
        return self._enqueue_step(request, step, **form.cleaned_data)

    def compare_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        version = get_object_or_404(ModelVersion, pk=pk)
        form = retraining_forms.CompareForm(request.POST)
        if not form.is_valid():
            messages.error(request, str(form.errors["manifest"][0]))
            return redirect(REVIEW_URL_NAME, pk)
        name = version.directory_name or SHIPPED_NAME
        return self._enqueue_step(request, "compare", name, **form.cleaned_data)

    def activate_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        version = get_object_or_404(ModelVersion, pk=pk)
        is_accepted = "accept_warnings" in request.POST
        activate = partial(activation.activate_version, accept_warnings=is_accepted)
        is_active = self._switch_model(request, version, activate, "Activated.")
        return redirect(LIST_URL_NAME) if is_active else redirect(REVIEW_URL_NAME, pk)

    def rollback_view(self, request: HttpRequest) -> HttpResponse:
        form = retraining_forms.RollbackForm(request.POST)
        if form.is_valid():
            target = form.cleaned_data["target"]
            self._switch_model(request, target, activation.roll_back_version, "Rolled back to it.")
        else:
            messages.error(request, "Nothing was changed: the request named no model.")
        return redirect(LIST_URL_NAME)

    def _switch_model(
        self, request: HttpRequest, version: ModelVersion, switch: Callable, log_message: str
    ) -> bool:
        """Call `switch(version)` and report the outcome. Return True if `version` is active."""
        try:
            switch(version)
        except PERMANENT_ERRORS as error:
            # A repeated request fails too, once the first has succeeded.
            if ModelVersion.get_active() != version:
                messages.error(request, str(error))
                return False
            messages.info(request, f"Already done: {version} is the active model.")
        else:
            self.log_change(request, version, log_message)
            messages.success(request, activation.ACTIVATED_MESSAGE.format(version))
        return True

    def _enqueue_step(
        self, request: HttpRequest, step: str, name: str, **arguments: Any
    ) -> HttpResponse:
        if jobs.is_step_queued(step, name):
            messages.info(request, f"“{step} {name}” is queued, and runs once.")
        else:
            jobs.enqueue_step(step, name, **arguments)
            messages.success(request, f"Queued “{step} {name}”.")
        return redirect(LIST_URL_NAME)

    def _render_page(self, request: HttpRequest, name: str, **context: Any) -> HttpResponse:
        context = self.admin_site.each_context(request) | context
        return render(request, f"admin/retraining/{name}.html", context)
