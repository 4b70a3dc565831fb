"""The HTTP client of the server adapters."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from urllib3.util import parse_url

from ratings.sources.errors import AuthenticationError, ResponseTooLargeError, SourceError
from ratings.sources.http import HttpClient, RequestLimits, Response
from ratings.sources.media_servers.types import ItemError, ItemNotFoundError

API_LIMITS = RequestLimits(max_bytes=50_000_000, read_timeout_seconds=30, total_timeout_seconds=120)


class ServerClient(HttpClient):
    """Sends `headers`, which hold the token, to the origin of `base_url` and nowhere else."""

    def __init__(self, base_url: str, headers: Mapping[str, str]) -> None:
        self.base_url, self.headers = base_url, headers
        self.before_request = lambda url: None

    def is_allowed_url(self, url: str) -> bool:
        try:
            target, base = parse_url(url), parse_url(self.base_url)
        except ValueError:
            return False
        return (target.scheme, target.netloc, target.auth) == (base.scheme, base.netloc, None)

    def fetch_body(
        self, method: str, path: str, limits: RequestLimits | None = None, **options: Any
    ) -> bytes:
        with self.stream_body(method, path, limits or API_LIMITS, **options) as chunks:
            return b"".join(chunks)

    @contextmanager
    def stream_body(
        self, method: str, path: str, limits: RequestLimits, **options: Any
    ) -> Generator[Iterator[bytes]]:
        options["headers"] = {**options.get("headers", {}), **self.headers}
        # A proxy from the environment would see the token, and .netrc would replace it.
        options["proxies"] = {"no_proxy": (parse_url(self.base_url).host or "").strip("[]")}
        options["auth"] = lambda request: request
        try:
            with self.stream_request(method, self.base_url + path, limits, **options) as response:
                _check_status(response)
                yield response.chunks
        except ResponseTooLargeError as error:
            raise ItemError(str(error)) from error


def _check_status(response: Response) -> None:
    status = response.status
    if status == 401:
        raise AuthenticationError("The server rejected the token (HTTP 401). Enter a new one.")
    if status == 403:
        raise ItemError("The server denied access (HTTP 403). Use an administrator's token.")
    if status == 404:
        raise ItemNotFoundError("The server answered with HTTP 404.")
    if status == 503:
        raise SourceError("The server is starting or unavailable (HTTP 503). Try again later.")
    if status not in (200, 204):
        raise ItemError(f"The server answered with HTTP {status}.")
