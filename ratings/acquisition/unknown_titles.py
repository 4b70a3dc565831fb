"""Jobs for titles that the catalogue lacks. A finished job caches a miss for a week."""

from collections.abc import Container, Iterable
from datetime import datetime

from ratings.catalogue.query import Query
from ratings.models import Job
from ratings.models.sql import IN_LIST, encode_list, fetch_rows
from ratings.sources.services import get_providers

JOB_KIND = "resolve_title"
MAX_TITLE_JOBS = 5000


def get_title_source(usable: Container[str]) -> str | None:
    return next((name for name in get_providers("titles") if name in usable), None)


def build_job_key(query: Query) -> str | None:
    """Return None if no source can resolve `query`, as when it has only a `service_id`."""
    if query.imdb_id:
        return query.imdb_id
    if query.title and any(character.isalnum() for character in query.title):
        return f"{query.year or ''}|{query.title}"
    return None


def parse_job_key(key: str) -> Query:
    year, separator, title = key.partition("|")
    return Query(title, int(year) if year else None) if separator else Query(imdb_id=key)


def get_title_job_states(queries: Iterable[Query]) -> dict[str, str]:
    keys = [key for query in queries if (key := build_job_key(query))]
    sql = f'SELECT "key", state FROM ratings_job WHERE kind = %s AND "key" {IN_LIST}'
    return dict(fetch_rows(sql, JOB_KIND, encode_list(keys)))


def delete_failed_title_jobs(before: datetime) -> None:
    """Delete failed jobs, which are not misses, so that the next lookup retries the title."""
    Job.objects.filter(kind=JOB_KIND, state=Job.State.FAILED, updated_at__lt=before).delete()


def get_new_job_keys(queries: list[Query]) -> list[str]:
    """Return the keys of `queries` that have no job, up to a total of MAX_TITLE_JOBS jobs."""
    states = get_title_job_states(queries)
    keys = [key for key in dict.fromkeys(map(build_job_key, queries)) if key and key not in states]
    return keys and keys[: max(MAX_TITLE_JOBS - Job.objects.filter(kind=JOB_KIND).count(), 0)]
