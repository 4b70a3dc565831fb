"""The access policy that all of Wikimedia's services share."""

from importlib.metadata import version
from typing import Any

from ratings.sources.client import Client
from ratings.sources.errors import SourceBlockedError
from ratings.sources.http import DEFAULT_LIMITS, HttpClient, RequestLimits, Response

PRODUCT = f"Matinee/{version('matinee')}"
# Without a contact address, Wikimedia allows 10 requests a minute.
ANONYMOUS_INTERVAL_SECONDS = 6.5


class WikimediaClient(Client):
    @property
    def min_interval_seconds(self) -> float:
        has_contact = self.credentials.get("contact")
        return super().min_interval_seconds if has_contact else ANONYMOUS_INTERVAL_SECONDS

    def send_get(
        self,
        http: HttpClient,
        url: str,
        params: dict[str, Any],
        limits: RequestLimits = DEFAULT_LIMITS,
    ) -> Response:
        contact = self.credentials.get("contact")
        headers = {"User-Agent": f"{PRODUCT} ({contact})" if contact else PRODUCT}
        response = http.send_request(
            "GET", url, limits, params={"format": "json", **params}, headers=headers
        )
        if response.status == 403:
            raise SourceBlockedError(
                f"{http.service.title} refused the request. Check the contact address, "
                "and test again."
            )
        if response.status == 503 and "Retry-After" in response.headers:
            raise response.build_rate_limit_error()
        return response
