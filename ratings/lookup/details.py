"""Builds the public details of one title."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

lazy import babelfish

from ml.types import Assessment
from ratings.answers.decision import decide_answer
from ratings.answers.types import Answer
from ratings.catalogue.query import Query
from ratings.domain.claims import (
    ADMIN_SOURCE,
    FILE_SOURCE_PREFIX,
    IMDB_DATASET_SOURCE,
    MANIFEST_SOURCE_PREFIX,
    WIKIDATA_SOURCE,
)
from ratings.lookup.pending import add_pending_reasons
from ratings.models import Film

_SOURCE_NAMES = {
    ADMIN_SOURCE: "this server’s admin",
    IMDB_DATASET_SOURCE: "IMDb",
    WIKIDATA_SOURCE: "Wikidata",
    "imdb": "IMDb",
    "omdb": "OMDb",
}


class CountryLabels(NamedTuple):
    country: str  # ISO 3166 code
    name: str
    labels: list[str]


def get_current_answer(film: Film) -> Answer:
    return add_pending_reasons([Query()], [decide_answer(film)])[0]


def get_public_assessment(film: Film, answer: Answer) -> Assessment | None:
    """Return the assessment without script lines, and without probabilities if overruled."""
    if not (prediction := film.effective_prediction):
        return None
    assessment = replace(prediction.assessment, evidence=[])
    if answer.status == "predicted" or answer.today:
        return assessment
    return replace(assessment, probabilities=None)


def list_country_labels(film: Film) -> list[CountryLabels]:
    """Return the certificates of `film` from other countries, sorted by country name."""
    labels: dict[str, list[str]] = {}
    for country, label in film.certificates.order_by("label").values_list("country", "label"):
        labels.setdefault(country, []).append(label)
    rows = [CountryLabels(code, _get_country_name(code), labels[code]) for code in labels]
    return sorted(rows, key=lambda row: row.name)


def _get_country_name(code: str) -> str:
    name = babelfish.COUNTRIES.get(code)
    return name.title().replace(" Of", " of").replace(" And ", " and ") if name else code


def load_label_origins(films: Iterable[Film]) -> dict[str, str]:
    """Map the IMDb id of each labelled film to a phrase that names the label's source."""
    labelled = Film.objects.filter(pk__in=[film.pk for film in films if film.label]).only("claims")
    return {film.pk: _format_source(film.provenance.get("label", "")) for film in labelled}


def _format_source(source: str) -> str:
    if source.startswith((FILE_SOURCE_PREFIX, MANIFEST_SOURCE_PREFIX)):
        # The suffix after "#" is a hash of the file's path.
        return f"the imported file {source.partition(':')[2].rsplit('#', 1)[0]}"
    return _SOURCE_NAMES.get(source, source or "an unrecorded source")
