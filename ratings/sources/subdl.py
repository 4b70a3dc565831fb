"""SubDL. Creating a link uses no quota; downloading from it does."""

import re
from typing import Any
from urllib.parse import urlsplit

from ratings.sources.client import SubtitleCandidate, SubtitleClient, translate_parse_errors
from ratings.sources.errors import (
    AuthenticationError,
    InvalidFileError,
    QuotaExceededError,
    SourceError,
)
from ratings.sources.files import download_subtitle_file
from ratings.sources.http import Response
from ratings.sources.services import get_next_reset

DOWNLOADS_URL = "https://dl.subdl.com"
QUOTA_ERRORS = ("daily_limit", "api_download_limit_exceeded", "download_limit_exceeded")
RETRY_ERRORS = ("rate_limit", "service_busy")
RAR_MAGIC = b"Rar!\x1a\x07"
_KEY_ERROR = re.compile(r"api.?key|download_token_required", re.IGNORECASE)


class SubdlClient(SubtitleClient):
    link_uses_quota = False

    def test_connection(self) -> None:
        self.search_subtitles("tt0133093")

    def search_subtitles(self, imdb_id: str) -> list[SubtitleCandidate]:
        candidates = self._fetch_candidates(imdb_id, type="movie")
        return [item for item in candidates if not (item.season or item.episode)]

    def search_episodes(
        self, imdb_id: str, season: int | None = None, episode: int | None = None
    ) -> list[SubtitleCandidate]:
        candidates = self._fetch_candidates(
            imdb_id, type="tv", season_number=season, episode_number=episode
        )
        return [item for item in candidates if item.is_within(season, episode)]

    def search_season_packs(self, imdb_id: str, season: int) -> list[SubtitleCandidate]:
        candidates = self._fetch_candidates(imdb_id, type="tv", season_number=season, full_season=1)
        return [item for item in candidates if item.is_within(season) and item.episode is None]

    def create_link(self, file_id: str) -> str:
        host = urlsplit(self.service.override_url or DOWNLOADS_URL)
        return host._replace(path=file_id).geturl()

    def download_file(self, link: str) -> bytes | None:
        response = download_subtitle_file(self.http, link, params=self._auth_params)
        _raise_reported_error(response)
        # The download host does not always name the error.
        is_exceeded = response.status == 429 and "Retry-After" not in response.headers
        if is_exceeded or (response.status != 200 and b"limit exceeded" in response.body.lower()):
            raise QuotaExceededError(get_next_reset())
        if response.require_success().body.startswith(RAR_MAGIC):
            raise InvalidFileError("It is a RAR archive, which Matinee cannot read.")
        return response.body

    def _fetch_candidates(
        self, imdb_id: str, **filters: str | int | None
    ) -> list[SubtitleCandidate]:
        params = {"imdb_id": imdb_id, "languages": "EN", "subs_per_page": 30, "comment": 1}
        response = self.http.send_request(
            "GET", f"{self.service.url}/subtitles", params=params | filters | self._auth_params
        )
        _raise_reported_error(response)
        data = response.parse_json()
        if response.status == 404 and data.get("status") is False:
            return []
        response.require_success()
        with translate_parse_errors():
            if not data["status"]:
                if "limit" in _get_error(data):
                    raise SourceError("SubDL's limit on searches is reached.")
                return []
            # The subtitles are those of the first title listed.
            if (data.get("results") or [{}])[0].get("imdb_id", imdb_id) != imdb_id:
                return []
            return [_parse_candidate(item) for item in data["subtitles"] if _is_eligible(item)]

    @property
    def _auth_params(self) -> dict[str, str]:
        return {"api_key": self.credentials["api_key"]}


def _get_error(data: dict[str, Any]) -> str:
    return str(data.get("error") or data.get("message") or "").lower()


def _raise_reported_error(response: Response) -> None:
    data = response.parse_json()
    error = _get_error(data)
    if error in QUOTA_ERRORS:
        raise QuotaExceededError(get_next_reset())
    if error in RETRY_ERRORS:
        raise response.build_rate_limit_error()
    if response.status == 401 or (response.status == 403 and data) or _KEY_ERROR.search(error):
        raise AuthenticationError("SubDL refused the API key.")
    if response.status == 403:
        raise SourceError("SubDL's firewall challenged the request.")


def _is_eligible(subtitle: dict[str, Any]) -> bool:
    return subtitle["language"].upper() == "EN" and not subtitle.get("ai_translated")


def _parse_candidate(subtitle: dict[str, Any]) -> SubtitleCandidate:
    # Keep only the path, since the query string may contain the API key.
    path = urlsplit(subtitle["url"]).path
    name = subtitle.get("release_name") or subtitle.get("name") or ""
    # Zero or null means unknown.
    season, episode, first, last = (
        int(subtitle.get(key) or 0) or None
        for key in ("season", "episode", "episode_from", "episode_end")
    )
    is_pack = subtitle.get("full_season") or (last and last != (first or episode))
    comment, episode = str(subtitle.get("comment") or ""), None if is_pack else episode or first
    return SubtitleCandidate((path,), str(name), comment, season, episode, last)
