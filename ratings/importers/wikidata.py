"""Imports MPA ratings, other countries' certificates and services' ids from Wikidata."""

import re
from collections.abc import Collection

from django.db import transaction

from ml.scale import get_strictest_rating, parse_certificate
from ratings.acquisition.clients import open_source
from ratings.catalogue.bulk import insert_rows, iter_write_batches, update_statistics
from ratings.catalogue.metadata import Metadata, filter_existing_ids, record_metadata_bulk
from ratings.catalogue.progress import ImportProgress
from ratings.domain.claims import NO_CERTIFICATE, WIKIDATA_SOURCE, get_strictness_key
from ratings.importers.rows import VALID_YEARS
from ratings.models import CountryCertificate, Film, FinishedImport, ServiceId
from ratings.predictions.evidence import refresh_predictions, store_certificates
from ratings.sources.boards import WIKIDATA_BOARDS
from ratings.sources.client import SourceMetadata

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# Each service's properties, and the part of their values that the extension reads from a card.
SERVICE_IDS = {
    "netflix": (["P1874"], r"[0-9]{5,12}"),
    "prime": (["P8055", "P14440", "P14462"], rf"[0-9A-Z]{{10,40}}|amzn1\.dv\.gti\.{_UUID}"),
    "disney": (["P13902"], _UUID),
    "hbomax": (["P8298"], _UUID),
    "hulu": (["P6466", "P6467"], _UUID),
    "tubi": (["P7760", "P7761"], r"[0-9]{1,12}"),
    "appletv": (["P9586", "P9751"], r"umc\.cmc\.[0-9a-z]{1,60}"),
}


def import_wikidata(progress: ImportProgress) -> None:
    """Import ratings and service ids. Raises SourceError, also if the source is disabled."""
    with open_source(WIKIDATA_SOURCE) as client:
        progress.on_progress("Asking Wikidata for MPA ratings")
        titles = list(client.fetch_rated_titles())
        known = filter_existing_ids(title.imdb_id for title in titles)
        storable = [item for item in titles if item.title or item.imdb_id in known]
        rated = {item.imdb_id: _build_metadata(item) for item in storable}
        # As with ids, a withdrawn certificate was probably wrong.
        withdrawn = _get_certified_ids() - rated.keys() if titles else ()
        retractions = {imdb_id: {"certificate": NO_CERTIFICATE} for imdb_id in withdrawn}
        record_metadata_bulk(WIKIDATA_SOURCE, rated | retractions)
        progress.increment_count("ratings", len(rated))
        for service, (properties, pattern) in SERVICE_IDS.items():
            progress.on_progress(f"{progress}. Asking Wikidata for {service} ids".lstrip(". "))
            links = {
                (imdb_id, service_id[1])
                for property_id in properties
                for imdb_id, value in client.fetch_statements(property_id)
                if (service_id := re.fullmatch(rf"(?:.*[/-])?({pattern})", value))
            }
            _replace_service_ids(service, links, progress)
        for country, (property_id, _) in WIKIDATA_BOARDS.items():
            progress.on_progress(f"{progress}. Asking Wikidata for {country} certificates")
            _replace_certificates(country, list(client.fetch_board_titles(property_id)), progress)
    update_statistics()
    FinishedImport(WIKIDATA_SOURCE, progress.counts["ratings"]).save()


def _get_certified_ids() -> set[str]:
    """Return the ids of the titles whose Wikidata claim has a certificate."""
    films = Film.objects.filter(certificate__gt="").values_list("pk", "claims")
    return {
        imdb_id
        for imdb_id, claims in films.iterator()
        if any(claim["source"] == WIKIDATA_SOURCE and "certificate" in claim for claim in claims)
    }


def _build_metadata(title: SourceMetadata) -> Metadata:
    certificate = get_strictest_rating(map(parse_certificate, title.ratings))
    return {
        "title": title.title,
        "year": title.year if title.year in VALID_YEARS else None,
        "certificate": certificate or NO_CERTIFICATE,
        # A retired rating, such as X, counts unless the board has rated the film since.
        "label": None if certificate else max(title.ratings, key=get_strictness_key),
    }


def _replace_certificates(
    country: str, titles: Collection[SourceMetadata], progress: ImportProgress
) -> None:
    known = filter_existing_ids(title.imdb_id for title in titles)
    rows = {
        (title.imdb_id, *certificate)
        for title in titles
        if title.imdb_id in known
        for certificate in title.certificates
    }
    for batch in iter_write_batches(sorted(rows)):
        store_certificates(batch, WIKIDATA_SOURCE)
    progress.increment_count("other countries' certificates", len(rows))
    # An empty response deletes nothing.
    imported = CountryCertificate.objects.filter(country=country, source=WIKIDATA_SOURCE)
    stored = imported.values_list("pk", "film_id", "country", "label") if titles else []
    for withdrawn in iter_write_batches([row for row in stored if row[1:] not in rows]):
        with transaction.atomic():
            imported.filter(pk__in=[row[0] for row in withdrawn]).delete()
            refresh_predictions({row[1] for row in withdrawn})


def _replace_service_ids(
    service: str, links: Collection[tuple[str, str]], progress: ImportProgress
) -> None:
    known = filter_existing_ids(imdb_id for imdb_id, _ in links)
    # Even an empty claim shows that a service lists the title.
    record_metadata_bulk(WIKIDATA_SOURCE, {imdb_id: {} for imdb_id in known})
    rows = [(*link, service, WIKIDATA_SOURCE, False) for link in sorted(links) if link[0] in known]
    for batch in iter_write_batches(rows):
        insert_rows(ServiceId, ("film_id", "service_id", "service", "source", "rejected"), batch)
    progress.increment_count("services' ids", len(rows))
    # An id that Wikidata has withdrawn was probably wrong. An empty response deletes nothing.
    imported = ServiceId.objects.filter(service=service, source=WIKIDATA_SOURCE, rejected=False)
    stored = imported.values_list("pk", "film_id", "service_id") if links else []
    for withdrawn in iter_write_batches([row[0] for row in stored if row[1:] not in links]):
        imported.filter(pk__in=withdrawn).delete()
