"""Downloads one subtitle candidate, saving each step so that it resumes after a worker crash."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from ratings.acquisition.quota import reserve_quota
from ratings.acquisition.validation import is_complete_candidate, join_discs
from ratings.jobs.queue import JobDeferredError
from ratings.models import Check, Demand, Download, Film, Job, Script, StaleTitle
from ratings.predictions.episodes import get_or_create_episode
from ratings.predictions.scripts import store_script
from ratings.sources.client import SubtitleCandidate, SubtitleClient
from ratings.sources.errors import InvalidFileError

MAX_PARTS = 4
MIN_RATING_DELAY = timedelta(seconds=2)
MAX_RATING_DELAY = timedelta(minutes=1)


class ScriptFile(NamedTuple):
    name: str
    content: bytes
    # The season and episode, for a series.
    number: tuple[int, int] | None = None
    runtime_minutes: int | None = None


def wait_for_ratings(imdb_id: str) -> None:
    """Defer the job while stored evidence is unrated, since it may make a download unnecessary."""
    unrated = Script.objects.filter(film=imdb_id, rejected=False, predictions=None)
    jobs = Job.objects.filter(kind="rate_script", key__in=[*unrated.values_list("pk", flat=True)])
    queued_times = [
        *StaleTitle.objects.filter(pk=imdb_id).values_list("marked_at", flat=True),
        *jobs.unfinished().values_list("updated_at", flat=True),
    ]
    if queued_times:
        now = timezone.now()
        # The delay grows with the wait, as when the model's worker is down.
        delay = min(max((now - max(queued_times)) / 4, MIN_RATING_DELAY), MAX_RATING_DELAY)
        raise JobDeferredError(now + delay, "Waiting for its stored evidence to be rated.")


def filter_downloadable(
    candidates: Iterable[SubtitleCandidate], film: Film, source: str
) -> list[SubtitleCandidate]:
    """Keep the `candidates` that are worth a download. Those never delivered before come last."""
    earlier = film.downloads.filter(source=source).order_by("pk").values_list("files", "state")
    states = {tuple(files): state for files, state in earlier}
    eligible = [
        candidate
        for candidate in candidates
        if states.get(candidate.files, Download.State.FAILED) == Download.State.FAILED
        and len(candidate.files) <= MAX_PARTS
        and is_complete_candidate(candidate, film)
    ]
    return sorted(eligible, key=lambda candidate: candidate.files in states)


def complete_download(
    download: Download,
    client: SubtitleClient,
    quota_tier: int,
    parse: Callable[[Download, bytes], list[ScriptFile]],
) -> None:
    """Advance `download` to STORED or REFUSED. On a service error it keeps its progress.

    `parse` returns the valid scripts in the content, or raises InvalidFileError.
    """
    try:
        for file_id in download.files[len(download.received) :]:
            _download_part(download, file_id, client, quota_tier)
        scripts = parse(download, join_discs([b64decode(part) for part in download.received]))
        with transaction.atomic():
            _store_scripts(download, scripts)
            close_download(download, Download.State.STORED)
    except InvalidFileError as error:
        download.fault = getattr(error, "fault", Check.Outcome.UNUSABLE)
        close_download(download, Download.State.REFUSED, str(error))


def close_download(download: Download, state: Download.State, note: str = "") -> None:
    download.state, download.note, download.link, download.received = state, note, "", []
    download.save()


def _store_scripts(download: Download, files: list[ScriptFile]) -> None:
    film, stored_count = download.film, 0
    for name, content, number, runtime_minutes in files:
        episode = get_or_create_episode(film, *number, "", runtime_minutes) if number else None
        script = store_script(film, content, download.source, name, episode)
        stored_count += not script.rejected and script.episode == episode
    if not stored_count:
        raise InvalidFileError("It is a file that a moderator rejected, or another episode's.")
    # A series' request lasts until its whole sample is stored.
    if film.kind == Film.Kind.FILM:
        Demand.objects.filter(pk=film.pk).update(is_script_requested=False)


def _download_part(
    download: Download, file_id: str, client: SubtitleClient, quota_tier: int
) -> None:
    # A link from an earlier run has already used quota, but may have expired.
    content = client.download_file(download.link) if download.link else None
    if content is None:
        with reserve_quota(download.source, quota_tier):
            link = client.create_link(file_id)
            content = None if client.link_uses_quota else client.download_file(link)
        if client.link_uses_quota:
            download.link = link
            download.save()
            content = client.download_file(link)
    if content is None:
        raise InvalidFileError("Its link had expired as soon as it was given.")
    download.link = ""
    download.received.append(b64encode(content).decode())
    download.save()
