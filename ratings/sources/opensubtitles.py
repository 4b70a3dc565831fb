"""OpenSubtitles.com. Creating a link uses quota; downloading from it does not."""

import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from ratings.sources.client import (
    Quota,
    SeasonList,
    SubtitleCandidate,
    SubtitleClient,
    count_episodes,
    is_episode_number,
    translate_parse_errors,
)
from ratings.sources.errors import AuthenticationError, InvalidFileError, QuotaExceededError
from ratings.sources.files import download_subtitle_file
from ratings.sources.http import Response
from ratings.sources.services import CLOCK_MARGIN, get_next_reset

TOKEN_TTL_SECONDS = 23 * 3600
# An expired token can cause a 500, but logins are rate-limited, so a new token is not replaced.
MIN_TOKEN_TTL_SECONDS = 3600
EXCLUDED_FLAGS = ("foreign_parts_only", "ai_translated", "machine_translated")


class OpenSubtitlesClient(SubtitleClient):
    link_uses_quota = True

    def test_connection(self) -> None:
        self._log_in()

    def search_subtitles(self, imdb_id: str) -> list[SubtitleCandidate]:
        return self._fetch_candidates({"imdb_id": _parse_imdb_number(imdb_id)})

    def search_episodes(
        self, imdb_id: str, season: int | None = None, episode: int | None = None
    ) -> list[SubtitleCandidate]:
        filters = {
            "parent_imdb_id": _parse_imdb_number(imdb_id),
            "season_number": season,
            "episode_number": episode,
        }
        candidates = self._fetch_candidates(
            {name: value for name, value in filters.items() if value}
        )
        return [item for item in candidates if item.episode and item.is_within(season, episode)]

    def list_seasons(self, imdb_id: str) -> SeasonList:
        imdb_number = _parse_imdb_number(imdb_id)
        response = self._call_with_token("GET", "features", params={"imdb_id": imdb_number})
        with translate_parse_errors():
            is_unknown = response.status == 404
            features = [] if is_unknown else response.require_success().parse_json()["data"]
            counts = count_episodes(
                (season["season_number"], episode["episode_number"])
                for feature in features
                if int(feature["attributes"].get("imdb_id") or imdb_number) == imdb_number
                for season in feature["attributes"].get("seasons") or ()
                for episode in season.get("episodes") or ()
            )
        return SeasonList(counts, is_complete=True) if counts else super().list_seasons(imdb_id)

    def create_link(self, file_id: str) -> str:
        if "token" not in self.state:
            self._log_in()
        response = self._call_with_token("POST", "download", json={"file_id": int(file_id)})
        data = response.parse_json()
        with translate_parse_errors():
            if "remaining" in data and (limit := data["requests"] + data["remaining"]) > 0:
                self.quota = Quota(int(limit), int(data["requests"]), _parse_reset_time(data))
            if response.status == 406 and data.get("remaining", 1) <= 0:
                raise QuotaExceededError(_parse_reset_time(data))
            if response.status == 406 and data:
                raise InvalidFileError("OpenSubtitles no longer has this file.")
            response.require_success()
            return str(data["link"])

    def download_file(self, link: str) -> bytes | None:
        response = download_subtitle_file(self.http, link)
        return None if response.status == 410 else response.require_success().body

    def _fetch_candidates(self, filters: dict[str, int]) -> list[SubtitleCandidate]:
        """Each name in `filters` is both a parameter and a field of `feature_details`."""
        params = {"ai_translated": "exclude", "foreign_parts_only": "exclude", "languages": "en"}
        # Sorted, and with no defaults, or the service redirects.
        query = sorted((params | filters).items())
        response = self._call_with_token("GET", "subtitles", params=query)
        with translate_parse_errors():
            data = response.require_success().parse_json()
            results = [item["attributes"] for item in data["data"]]
            eligible = [item for item in results if _is_eligible(item, filters)]
            return [_parse_candidate(item) for item in sorted(eligible, key=_get_sort_key)]

    def _get_token_age(self) -> float:
        return time.time() - self.state.get("logged_in_at", 0)

    def _log_in(self) -> None:
        self.state.clear()
        account = {name: self.credentials[name] for name in ("username", "password")}
        response = self._call_api("POST", "login", json=account)
        if response.status in (400, 401):
            raise AuthenticationError("OpenSubtitles refused the user name or password.")
        with translate_parse_errors():
            data = response.require_success().parse_json()
            self.state.update(token=data["token"], logged_in_at=time.time())
            self.quota = Quota(max(int(data["user"]["allowed_downloads"]), 1))
            # Paying accounts are sent to another host.
            url = urlsplit(self.service.url)._replace(netloc=data.get("base_url") or "").geturl()
            if self.http.is_allowed_url(url):
                self.state["url"] = url

    def _call_with_token(self, method: str, path: str, **options: Any) -> Response:
        """Send a request, and log in if the token is missing, old or refused."""
        has_token = "token" in self.state
        if has_token and self._get_token_age() > TOKEN_TTL_SECONDS:
            self._log_in()
        response = self._call_api(method, path, **options)
        may_have_expired = has_token and self._get_token_age() > MIN_TOKEN_TTL_SECONDS
        if response.status == 401 or (response.status == 500 and may_have_expired):
            self._log_in()
            response = self._call_api(method, path, **options)
        if response.status == 401:
            raise AuthenticationError("OpenSubtitles refused the login.")
        return response

    def _call_api(self, method: str, path: str, **options: Any) -> Response:
        headers = {"Api-Key": self.credentials["api_key"], "Accept": "application/json"}
        # The host for paying accounts needs the token on searches too.
        if "token" in self.state:
            headers["Authorization"] = f"Bearer {self.state['token']}"
        # The admin may have changed the address since the login.
        login_url = self.state.get("url")
        url = login_url if login_url and self.http.is_allowed_url(login_url) else self.service.url
        response = self.http.send_request(method, f"{url}/{path}", headers=headers, **options)
        if response.status == 403:
            raise AuthenticationError("OpenSubtitles refused the API key.")
        return response


def _parse_imdb_number(imdb_id: str) -> int:
    return int(imdb_id.removeprefix("tt"))


def _is_eligible(subtitle: dict[str, Any], filters: dict[str, int]) -> bool:
    return (
        subtitle["language"] == "en"
        and filters.items() <= subtitle["feature_details"].items()
        and not any(subtitle.get(flag) for flag in EXCLUDED_FLAGS)
        # Some split uploads lack a part.
        and len(subtitle["files"]) >= (subtitle.get("nb_cd") or 1)
    )


def _get_sort_key(subtitle: dict[str, Any]) -> tuple[int, bool, int]:
    """Sort single files first, since each part uses one download."""
    download_count = subtitle.get("download_count") or 0
    return len(subtitle["files"]), not subtitle.get("from_trusted"), -download_count


def _parse_candidate(subtitle: dict[str, Any]) -> SubtitleCandidate:
    files = sorted(subtitle["files"], key=lambda file: file.get("cd_number") or 0)
    name = subtitle.get("release") or files[0].get("file_name") or ""
    ids = tuple(str(int(file["file_id"])) for file in files)
    details, file_name = subtitle["feature_details"], str(files[0].get("file_name") or "")
    numbers = details.get("season_number"), details.get("episode_number")
    season, episode = numbers if is_episode_number(*numbers) else (None, None)
    return SubtitleCandidate(ids, str(name), file_name, season, episode)


def _parse_reset_time(data: dict[str, Any]) -> datetime:
    now = datetime.now(UTC)
    with suppress(KeyError, TypeError, ValueError):
        resets_at = datetime.fromisoformat(data["reset_time_utc"]) + CLOCK_MARGIN
        if now < resets_at < now + timedelta(days=2):
            return resets_at
    return get_next_reset()
