"""Resolves titles that the catalogue lacks, and adds them to it."""

from django.db import transaction

from ratings.acquisition.certificates import save_title_metadata
from ratings.acquisition.clients import SourceUnavailableError, open_source
from ratings.acquisition.demand import count_lookups
from ratings.acquisition.progress import get_usable_sources
from ratings.acquisition.quota import reserve_quota
from ratings.acquisition.unknown_titles import get_title_source, parse_job_key
from ratings.domain.normalization import build_match_key
from ratings.domain.title_parsing import clean_title
from ratings.jobs.queue import JobDeferredError, PermanentJobError
from ratings.models import Demand, Job
from ratings.sources.client import SourceMetadata, TitleSearchClient
from ratings.sources.errors import AuthenticationError, RetryLaterError
from ratings.sources.services import get_providers

MAX_PAGES = 3
QUOTA_TIER = Demand.QuotaTier.SPARE


def resolve_title(job: Job) -> None:
    query = parse_job_key(job.key)
    # If no source is usable, open_source reports why the preferred one is not.
    source = get_title_source(get_usable_sources()) or get_providers("titles")[0]
    results: list[SourceMetadata] | None
    try:
        with open_source(source) as client:
            if query.imdb_id:
                with reserve_quota(source, QUOTA_TIER):
                    results = list(client.fetch_metadata(query.imdb_id))
            else:
                results = _find_candidates(client, clean_title(query.title or ""), query.year)
    except RetryLaterError as error:
        raise JobDeferredError(error.until, str(error)) from None
    except (SourceUnavailableError, AuthenticationError) as error:
        raise PermanentJobError(str(error)) from None
    if results is None:
        return job.report_progress(
            "Too many titles hold these words for all the namesakes to be found."
        )
    # Episodes and games have no kind.
    titles = [metadata for metadata in results if metadata.kind]
    with transaction.atomic():
        for metadata in titles:
            save_title_metadata(metadata.imdb_id, source, metadata, list(metadata.ratings))
        count_lookups({metadata.imdb_id: QUOTA_TIER.value for metadata in titles})
    job.report_progress(f"Added {', '.join(metadata.imdb_id for metadata in titles) or 'nothing'}.")


def _find_candidates(
    client: TitleSearchClient, title: str, year: int | None
) -> list[SourceMetadata] | None:
    """Return every exact match for `title`, or None if there are too many results to list.

    Catalogue matching chooses among them: the service's best guess would hide any ambiguity.
    """
    results = _search_all_pages(client, title, None)
    if results is None and year:
        # Services often disagree about a film's year by one.
        results = []
        for search_year in (year, year - 1, year + 1):
            if (batch := _search_all_pages(client, title, search_year)) is None:
                return None
            results += batch
    key = build_match_key(title)
    return results and [result for result in results if build_match_key(result.title or "") == key]


def _search_all_pages(
    client: TitleSearchClient, title: str, year: int | None
) -> list[SourceMetadata] | None:
    results: list[SourceMetadata] = []
    for page in range(1, MAX_PAGES + 1):
        with reserve_quota(client.service.name, QUOTA_TIER):
            batch, page_count = client.search_titles(title, year, page)
        if page_count is None or page_count > MAX_PAGES:
            return None
        results += batch
        if page >= page_count:
            break
    return results
