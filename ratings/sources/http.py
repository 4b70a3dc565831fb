"""The only outbound HTTP path: limits time and size, and allows only a service's own hosts."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from typing import Any
from urllib.parse import urljoin

import requests
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.exceptions import TimeoutError as Urllib3Timeout
from urllib3.util import Retry, parse_url

from ratings.sources.errors import RateLimitError, ResponseTooLargeError, SourceError
from ratings.sources.services import Service

USER_AGENT = f"Matinee v{version('matinee')}"
MAX_REDIRECTS = 5
DEFAULT_RETRY_AFTER_SECONDS = 60
MAX_RETRY_AFTER_SECONDS = 6 * 3600


@dataclass(frozen=True)
class RequestLimits:
    max_bytes: int = 5_000_000
    read_timeout_seconds: float = 15
    total_timeout_seconds: float = 40


DEFAULT_LIMITS = RequestLimits()


@dataclass(frozen=True, repr=False)
class Response:
    status: int
    headers: Mapping[str, str]
    chunks: Iterator[bytes]
    body: bytes = field(default=b"")

    def parse_json(self) -> dict[str, Any]:
        """Return the body's JSON object, or {} if it has none, as with an HTML error page."""
        try:
            parsed = json.loads(self.body)
        except ValueError, RecursionError:
            return {}
        return parsed if isinstance(parsed, dict) else {}

    def require_success(self) -> Response:
        if self.status == 429:
            raise self.build_rate_limit_error()
        if self.status != 200:
            raise SourceError(f"The service answered with HTTP {self.status}.")
        return self

    def build_rate_limit_error(self) -> RateLimitError:
        return RateLimitError(datetime.now(UTC) + timedelta(seconds=self.get_retry_after()))

    def get_retry_after(self) -> float:
        try:
            seconds = Retry().parse_retry_after(self.headers.get("Retry-After", ""))
        except InvalidHeader:
            return DEFAULT_RETRY_AFTER_SECONDS
        return min(max(seconds, 1), MAX_RETRY_AFTER_SECONDS)


class _Session(requests.Session):
    def get_redirect_target(self, response: requests.Response) -> None:
        """Stop requests from reading a redirect's body, as it does even when not following it."""


class HttpClient:
    def __init__(self, service: Service, before_request: Callable[[str], None]) -> None:
        self.service, self.before_request = service, before_request

    def send_request(
        self, method: str, url: str, limits: RequestLimits = DEFAULT_LIMITS, **options: Any
    ) -> Response:
        """Return the fully read response, for any status. `options` are passed to requests."""
        with self.stream_request(method, url, limits, **options) as response:
            return Response(response.status, response.headers, iter(()), b"".join(response.chunks))

    @contextmanager
    def stream_request(
        self, method: str, url: str, limits: RequestLimits, **options: Any
    ) -> Iterator[Response]:
        """Yield a response whose body is read lazily from `chunks`."""
        options["headers"] = {"User-Agent": USER_AGENT, **options.get("headers", {})}
        options.update(stream=True, allow_redirects=False, timeout=limits.read_timeout_seconds)
        deadline = time.monotonic() + limits.total_timeout_seconds
        with _Session() as session:
            for _ in range(MAX_REDIRECTS + 1):
                if not self.is_allowed_url(url):
                    raise SourceError("A link or redirect led away from the service's own hosts.")
                wait_start = time.monotonic()
                self.before_request(url)
                deadline += time.monotonic() - wait_start
                with _call_with_redacted_errors(session.request, method, url, **options) as raw:
                    if not raw.is_redirect:
                        chunks = _read_chunks(raw, limits.max_bytes, deadline)
                        yield Response(raw.status_code, raw.headers, chunks)
                        return
                _check_deadline(deadline)
                url = _call_with_redacted_errors(urljoin, raw.url, raw.headers["Location"])
                options.pop("params", None)
        raise SourceError("The service redirected too many times.")

    def is_allowed_url(self, url: str) -> bool:
        # Use the connection's own URL parser, so that both see the same host.
        target = _call_with_redacted_errors(parse_url, url)
        if self.service.override_url:
            base = parse_url(self.service.override_url)
            return (target.scheme, target.netloc, target.auth) == (base.scheme, base.netloc, None)
        in_domain = f".{target.host}".endswith(tuple(f".{name}" for name in self.service.domains))
        is_plain_https = target.scheme == "https" and target.port in (None, 443) and not target.auth
        return in_domain and is_plain_https


def _read_chunks(response: requests.Response, max_bytes: int, deadline: float) -> Iterator[bytes]:
    size = 0
    # read1 returns partial data, so the deadline also applies to a slow response.
    while chunk := _call_with_redacted_errors(response.raw.read1, 256 * 1024, decode_content=True):
        size += len(chunk)
        if size > max_bytes:
            raise ResponseTooLargeError(f"The reply is over the limit of {max_bytes / 1e6:g} MB.")
        _check_deadline(deadline)
        yield chunk


def _check_deadline(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise SourceError("The service timed out.")


def _call_with_redacted_errors(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call `function`, replacing its errors, whose URL or headers may contain a key."""
    try:
        return function(*args, **kwargs)
    except requests.Timeout, Urllib3Timeout:
        message = "The service timed out."
    except (OSError, HTTPError, ValueError) as error:
        message = f"The service could not be reached ({type(error).__name__})."
    # Raised outside the except block so that the original error is not chained.
    raise SourceError(message)
