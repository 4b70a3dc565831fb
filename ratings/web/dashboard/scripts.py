"""The pages that rate a script synchronously: an upload or a demo sample."""

from base64 import b64encode
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_http_methods, require_safe
from rest_framework.exceptions import APIException

from ml.samples import SAMPLES, Sample
from ml.scale import RATINGS
from ml.scripts import MAX_SCRIPT_BYTES
from ml.types import Assessment, Facts
from ratings.answers.types import Answer
from ratings.answers.wording import GENRES
from ratings.api.answers import serialize_answer
from ratings.api.rate import (
    MAX_RUNTIME_MINUTES,
    RateView,
    UploadSerializer,
    validate_content_length,
)
from ratings.uploads.rating import (
    ServiceUnavailableError,
    acquire_upload_slot,
    get_active_model,
    rate_upload,
)
from ratings.uploads.review import UploadReview
from ratings.web.dashboard.forms import check_api_throttles, render_form

SCRIPT_KIND_NAMES = {"film": "Film", "short": "Short film", "episode": "Episode"}
FORM_CONTEXT = {
    "genres": GENRES,
    "kinds": SCRIPT_KIND_NAMES,
    "targets": RATINGS[:-1],
    "max_bytes": MAX_SCRIPT_BYTES,
    "max_runtime_minutes": MAX_RUNTIME_MINUTES,
}


# The CSRF check reads the whole body, so it is deferred until the request holds an upload slot.
@csrf_exempt
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def rate_page(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "dashboard/rate.html", FORM_CONTEXT)
    try:
        validate_content_length(request)
        with acquire_upload_slot():
            return _handle_rate_form(request)
    except APIException as error:
        return render_form(request, "dashboard/rate.html", FORM_CONTEXT, error)


@csrf_protect
def _handle_rate_form(request: HttpRequest) -> HttpResponse:
    data = request.POST.copy()
    data.update(request.FILES)  # type: ignore[arg-type]
    # The file is the later input: browsers restore only the text, and rate.js clears the file
    # when the text is edited.
    is_text_ignored = "file" in request.FILES and bool(data.get("text", "").strip())
    if is_text_ignored:
        del data["text"]
    upload = UploadSerializer(data=data)
    # Repopulate the form if the script is not rated.
    submitted = {"submitted": request.POST, "submitted_genres": request.POST.getlist("genres")}
    form_context = FORM_CONTEXT | submitted
    try:
        check_api_throttles(RateView, request)
        upload.is_valid(raise_exception=True)
        review = upload.rate_script()
    except APIException as error:
        return render_form(request, "dashboard/rate.html", form_context, error)
    if review.assessment.status != "rated":
        return render(request, "dashboard/rate.html", form_context | _build_report_context(review))
    context = {
        "name": upload.file_name or "Your script",
        "kind_name": SCRIPT_KIND_NAMES[upload.get_kind()],
        "is_text_ignored": is_text_ignored,
        **_build_report_context(review),
        **_build_download_context(review, upload.file_name),
    }
    return render(request, "dashboard/report.html", context)


@require_safe
def demo_page(request: HttpRequest) -> HttpResponse:
    try:
        answers = [_build_answer(_review_sample(sample).assessment) for sample in SAMPLES]
    except APIException as error:
        return render_form(request, "dashboard/demo.html", {}, error)
    context = {
        "posters": list(zip(SAMPLES, answers, strict=True)),
        "badges": [serialize_answer(answer) for answer in answers],
    }
    return render(request, "dashboard/demo.html", context)


@require_safe
def sample_report_page(request: HttpRequest, name: str) -> HttpResponse:
    sample = next((sample for sample in SAMPLES if sample.path.stem == name), None)
    if sample is None:
        raise Http404
    try:
        context = _build_report_context(_review_sample(sample))
    except APIException as error:
        return render_form(request, "dashboard/demo.html", {}, error)
    context |= {"name": sample.title, "is_sample": True}
    return render(request, "dashboard/report.html", context)


def _review_sample(sample: Sample) -> UploadReview:
    return _review_sample_cached(get_active_model()[1], sample)


@lru_cache(maxsize=len(SAMPLES))
def _review_sample_cached(model_version: str, sample: Sample) -> UploadReview:
    with acquire_upload_slot():
        review = rate_upload(sample.path.read_bytes(), Facts(sample.genres))
    if review.assessment.status == "error":
        raise ServiceUnavailableError("The demo's films could not be rated. Try again shortly.")
    return review


def _build_report_context(review: UploadReview) -> dict[str, Any]:
    assessment = review.assessment
    return {"review": review, "assessment": assessment, "answer": _build_answer(assessment)}


def _build_download_context(review: UploadReview, file_name: str | None) -> dict[str, str]:
    """Embed the edited script in the page, so that the server need not keep it."""
    if not (review.edit and review.edit.edited_text):
        return {}
    content = b64encode(review.edit.edited_text.encode()).decode()
    stem = PurePath(file_name or "script").stem
    return {
        "download_url": f"data:application/octet-stream;base64,{content}",
        "download_name": f"{stem}.edited{review.edit.suffix}",
    }


def _build_answer(assessment: Assessment) -> Answer:
    """Build an Answer from `assessment` alone, for a script with no Film row."""
    return Answer(
        "predicted" if assessment.rating else "unknown",
        rating=assessment.rating,
        ceiling=assessment.ceiling,
        topics=assessment.topics,
        topic_ceilings=assessment.topic_ceilings,
        reason=assessment.reason,
        basis=assessment.basis,
    )
