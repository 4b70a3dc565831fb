"""Client base classes and their return types."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from ratings.sources.boards import CountryLabel
from ratings.sources.errors import SourceError
from ratings.sources.http import HttpClient
from ratings.sources.services import Service

IMDB_ID = re.compile(r"tt[0-9]{7,10}")
MAX_SEASON = MAX_EPISODE = 9999
MAX_SEARCHED_SEASONS = 50


@dataclass(frozen=True)
class SourceMetadata:
    imdb_id: str
    # Every US rating given, as the service spells it: "PG-13", "TV-MA", "Not Rated".
    ratings: tuple[str, ...] = ()
    # Such as "Rated R for language".
    reasons: tuple[str, ...] = ()
    title: str | None = None
    year: int | None = None
    kind: str | None = None
    genres: tuple[str, ...] = ()
    directors: tuple[str, ...] = ()
    runtime_minutes: int | None = None
    guide_levels: dict[str, int] | None = None
    # Other countries' labels, such as ("GB", "12A").
    certificates: tuple[CountryLabel, ...] = ()


@dataclass(frozen=True)
class SubtitleCandidate:
    """A subtitle search result. `files` has one id per part, in order."""

    files: tuple[str, ...]
    name: str
    # Other uploader text, which may identify a commentary or a partial file.
    description: str = ""
    season: int | None = None
    # None for a film or a season pack.
    episode: int | None = None
    # The end of a pack's range, if stated.
    last_episode: int | None = None

    def is_within(self, season: int | None, episode: int | None = None) -> bool:
        """Return True if this has valid numbers that match those given. None matches any."""
        is_valid = is_episode_number(self.season, self.episode or self.last_episode or 1)
        return is_valid and season in (None, self.season) and episode in (None, self.episode)


class SeasonList(NamedTuple):
    # The highest episode number of each season.
    episode_counts: dict[int, int]
    # False if it has only the episodes that have subtitles.
    is_complete: bool


@dataclass(frozen=True)
class Quota:
    """The daily download quota as the service reports it."""

    limit: int
    used: int = 0
    resets_at: datetime | None = None


class Client(ABC):
    def __init__(
        self,
        service: Service,
        credentials: Mapping[str, str],
        state: dict[str, Any],
        wait_for_rate_limit: Callable[[Client], None],
        is_background: bool = False,
    ) -> None:
        """The caller persists `state` between uses. `is_background` means that no user waits."""
        self.service, self.credentials, self.state = service, credentials, state
        self.wait_for_rate_limit, self.is_background = wait_for_rate_limit, is_background
        self.http = HttpClient(service, self.before_request)
        self.quota: Quota | None = None

    @property
    def min_interval_seconds(self) -> float:
        return self.service.min_interval_seconds

    def before_request(self, url: str) -> None:
        self.wait_for_rate_limit(self)

    @abstractmethod
    def test_connection(self) -> None:
        """Raise SourceError unless the service accepts the credentials. Use no download quota."""


class CertificateClient(Client):
    @abstractmethod
    def fetch_metadata(self, imdb_id: str) -> Iterator[SourceMetadata]:
        """Yield the metadata from each request; nothing if the service does not know `imdb_id`."""


class TitleSearchClient(CertificateClient):
    @abstractmethod
    def search_titles(
        self, text: str, year: int | None, page: int
    ) -> tuple[list[SourceMetadata], int | None]:
        """Return one page of matches for `text` and the page count, or None if too many match."""


class SubtitleClient(Client):
    # True if `create_link` counts against the quota, False if `download_file` does.
    link_uses_quota: bool

    @abstractmethod
    def search_subtitles(self, imdb_id: str) -> list[SubtitleCandidate]:
        """Return complete, non-machine-translated English subtitles, best first."""

    @abstractmethod
    def search_episodes(
        self, imdb_id: str, season: int | None = None, episode: int | None = None
    ) -> list[SubtitleCandidate]:
        """As `search_subtitles`, for the series `imdb_id`. Returns one page of results."""

    def search_season_packs(self, imdb_id: str, season: int) -> list[SubtitleCandidate]:
        return []

    def list_seasons(self, imdb_id: str) -> SeasonList:
        """Search each season in turn, until one after the latest known season has no results."""
        candidates = self.search_episodes(imdb_id)
        latest = max((item.season or 0 for item in candidates), default=0)
        for season in range(1, MAX_SEARCHED_SEASONS + 1):
            found = self.search_episodes(imdb_id, season)
            found = found or self.search_season_packs(imdb_id, season)
            if not found and season > latest:
                break
            candidates += found
        numbers = ((item.season, item.last_episode or item.episode or 1) for item in candidates)
        return SeasonList(count_episodes(numbers), is_complete=False)

    @abstractmethod
    def create_link(self, file_id: str) -> str: ...

    @abstractmethod
    def download_file(self, link: str) -> bytes | None:
        """Return the file at `link`, which may be a zip, or None if `link` has expired."""


def is_episode_number(season: object, episode: object) -> bool:
    """Return False for a special, which has season 0, and for missing or implausible numbers."""
    return season in range(1, MAX_SEASON + 1) and episode in range(1, MAX_EPISODE + 1)


def count_episodes(numbers: Iterable[tuple[Any, Any]]) -> dict[int, int]:
    """Return the highest episode of each season, from (season, episode) pairs."""
    return dict(sorted(pair for pair in numbers if is_episode_number(*pair)))


@contextmanager
def translate_parse_errors() -> Iterator[None]:
    """Convert errors raised while parsing a response to SourceError."""
    try:
        yield
    except LookupError, TypeError, AttributeError, ValueError:
        raise SourceError("The service's reply was not in the expected form.") from None
