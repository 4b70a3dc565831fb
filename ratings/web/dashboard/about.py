"""The accuracy and extension download pages."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from ml.scale import BASES, RATINGS
from ml.storage import InvalidModelDirectoryError
from ratings.answers.wording import TOPIC_NAMES
from ratings.models import ModelVersion
from ratings.web.extension_zips import BROWSERS, build_zip

METHOD_DESCRIPTIONS = {
    "cross_validation": "each rated by a copy of the model that had never seen it",
    "test": "all kept out of the model’s training",
}


@require_safe
def accuracy_page(request: HttpRequest) -> HttpResponse:
    try:
        info = ModelVersion.get_active().info
    except InvalidModelDirectoryError:
        return render(request, "dashboard/accuracy.html")
    method = next((name for name in METHOD_DESCRIPTIONS if info.figures.get(name)), None)
    basis_rows = _build_basis_rows(info.figures)
    context = {
        "info": info,
        "basis_rows": basis_rows,
        "bases": BASES if basis_rows else ["dialogue"],
        "episodes": info.figures.get("episodes"),
        **(_build_metrics_context(info.figures, method) if method else {}),
    }
    return render(request, "dashboard/accuracy.html", context)


def _get_scores(metrics: dict[str, Any]) -> dict[str, Any]:
    return metrics.get("today") or metrics.get("as_issued") or {}


def _build_basis_rows(figures: dict[str, Any]) -> list[tuple[str, Any, dict[str, Any]]]:
    """Return the title, metrics and scores of each entry in `figures["bases"]`."""
    bases = figures.get("bases") or {}
    return [(title, metrics, _get_scores(metrics)) for title, metrics in bases.items()]


def _build_metrics_context(figures: dict[str, Any], method: str) -> dict[str, Any]:
    metrics = figures[method]
    scores = _get_scores(metrics)
    topics = metrics.get("topics") or {}
    dataset_keys = {
        "Subtitles, cross-validated": "cross_validation",
        "Subtitles, held-out test": "test",
        "Screenplays, cross-validated": "screenplays",
    }
    return {
        "metrics": metrics,
        "method": METHOD_DESCRIPTIONS[method],
        "scores": scores,
        "ratings": RATINGS,
        "confusion": list(zip(RATINGS, scores.get("confusion", []), strict=False)),
        "topics": [(name, topics[key]) for key, name in TOPIC_NAMES.items() if topics.get(key)],
        "groups": [("Genre", metrics.get("by_genre")), ("Decade", metrics.get("by_decade"))],
        "datasets": [
            (name, dataset_scores)
            for name, key in dataset_keys.items()
            if (dataset_scores := (figures.get(key) or {}).get("as_issued"))
        ],
    }


@require_safe
def extension_page(request: HttpRequest) -> HttpResponse:
    return render(request, "dashboard/extension.html")


@require_safe
def download_extension(request: HttpRequest, browser: str) -> HttpResponse:
    if browser not in BROWSERS:
        raise Http404
    disposition = content_disposition_header(True, f"matinee-{browser}.zip")
    headers = {"Content-Disposition": disposition}
    return HttpResponse(build_zip(browser), "application/zip", headers=headers)
