"""The IMDb crawler. It identifies itself, obeys robots.txt, and never bypasses a block."""

import time
from collections.abc import Iterator
from urllib.parse import urlsplit

from protego import Protego

from ratings.sources.client import CertificateClient, SourceMetadata
from ratings.sources.errors import SourceBlockedError, SourceError
from ratings.sources.http import Response
from ratings.sources.imdb_pages import is_challenge, parse_guide_page, parse_title_page

ROBOTS_TTL_SECONDS = 24 * 3600
BLOCKING_STATUSES = (202, 401, 403, 405)


class RobotsDisallowedError(SourceBlockedError):
    pass


class ImdbClient(CertificateClient):
    def test_connection(self) -> None:
        next(self.fetch_metadata("tt0133093"), None)

    def fetch_metadata(self, imdb_id: str) -> Iterator[SourceMetadata]:
        self._refresh_robots()
        title_url = f"{self.service.url}/title/{imdb_id}/"
        # The reference page lists every country's certificates; the title page, only the visitor's.
        page = self._fetch_if_allowed(f"{title_url}reference/") or self._fetch_page(title_url)
        if page:
            yield parse_title_page(imdb_id, page)
            if guide := self._fetch_if_allowed(f"{title_url}parentalguide/"):
                yield parse_guide_page(imdb_id, guide)

    def before_request(self, url: str) -> None:
        """Check robots.txt for every request, including redirects."""
        if urlsplit(url).path != "/robots.txt":
            robots = Protego.parse(self.state["robots"])
            if not robots.can_fetch(url, self._user_agent):
                raise RobotsDisallowedError(
                    "Blocked: IMDb's robots.txt does not admit this agent name."
                )
        super().before_request(url)

    @property
    def min_interval_seconds(self) -> float:
        return max(super().min_interval_seconds, self.state.get("gap", 0))

    @property
    def _user_agent(self) -> str:
        return self.credentials["agent"]

    def _refresh_robots(self) -> None:
        if time.time() - self.state.get("robots_at", 0) > ROBOTS_TTL_SECONDS:
            response = self._send_get(f"{self.service.url}/robots.txt")
            rules = response.body.decode(errors="replace").replace("\0", "") if response else ""
            if rules.lstrip().startswith("<"):
                raise SourceError("IMDb sent a web page in place of its robots.txt.")
            delay = Protego.parse(rules).crawl_delay(self._user_agent) or 0
            self.state.update(robots=rules, robots_at=time.time(), gap=delay)

    def _fetch_if_allowed(self, url: str) -> bytes | None:
        try:
            return self._fetch_page(url)
        except RobotsDisallowedError:
            return None

    def _fetch_page(self, url: str) -> bytes | None:
        response = self._send_get(url)
        return response.body if response else None

    def _send_get(self, url: str) -> Response | None:
        headers = {"User-Agent": self._user_agent, "Accept-Language": "en-US"}
        response = self.http.send_request("GET", url, headers=headers)
        is_firewall = "x-amzn-waf-action" in response.headers or is_challenge(response.body)
        if is_firewall or response.status in BLOCKING_STATUSES:
            raise SourceBlockedError(
                f"Blocked: IMDb sent a challenge or refusal (HTTP {response.status})."
            )
        return None if response.status == 404 else response.require_success()
