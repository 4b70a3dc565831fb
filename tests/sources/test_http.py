import gzip
import itertools
import traceback

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ratings.sources.errors import RateLimitError, ResponseTooLargeError, SourceError
from ratings.sources.http import HttpClient, RequestLimits
from ratings.sources.services import SERVICES
from tests.sources.fakes import KEY, FakeResponse, FakeServer


@pytest.fixture
def send_get(services):
    http = HttpClient(SERVICES["omdb"], lambda url: None)
    return lambda **limits: http.send_request(
        "GET", services.omdb.url, RequestLimits(**limits), params={"apikey": KEY}
    )


def test_a_redirect_within_the_service_is_followed(services, send_get):
    services.omdb.queue_response(FakeResponse(301, headers={"Location": "/moved?page=2"}))
    services.omdb.queue_response(FakeResponse(200, b"here"), path="/moved")
    assert send_get().body == b"here"
    assert services.omdb.requests[1].query == {"page": "2"}


def test_a_redirect_to_another_host_is_not_followed(services, send_get):
    with FakeServer() as foreign:
        services.omdb.queue_response(FakeResponse(302, headers={"Location": foreign.url}))
        with pytest.raises(SourceError, match="own hosts"):
            send_get()
        assert foreign.requests == []


def test_a_redirect_loop_is_an_error(services, send_get):
    services.omdb.queue_response(FakeResponse(302, headers={"Location": "/"}), times=50)
    with pytest.raises(SourceError, match="too many"):
        send_get()


def test_the_body_of_a_redirect_is_never_read(services, send_get):
    services.omdb.queue_response(
        FakeResponse(302, itertools.repeat(b"x" * 9999), {"Location": "/moved"})
    )
    services.omdb.queue_response(FakeResponse(200, b"here"), path="/moved")
    assert send_get().body == b"here"


@pytest.mark.parametrize(
    ("url", "is_allowed"),
    [
        ("https://dl.subdl.com/a.zip", True),
        ("https://SUBDL.com:443/a.zip", True),
        ("http://dl.subdl.com/a.zip", False),
        ("https://dl.subdl.com:8443/a.zip", False),
        ("https://notsubdl.com/a.zip", False),
        ("https://subdl.com.example/a.zip", False),
        ("https://subdl.com@files.example/a.zip", False),
        ("https://files.example\\@subdl.com/a.zip", False),
        ("file:///subdl.com", False),
        ("", False),
    ],
)
def test_only_the_providers_https_hosts_are_allowed(url, is_allowed, monkeypatch):
    monkeypatch.delenv("MATINEE_SUBDL_URL", raising=False)
    assert HttpClient(SERVICES["subdl"], lambda url: None).is_allowed_url(url) == is_allowed


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text("ab.:@/\\?#%[] "))
def test_no_url_outside_the_domain_is_allowed(text):
    try:
        assert not HttpClient(SERVICES["subdl"], lambda url: None).is_allowed_url(f"https://{text}")
    except SourceError as error:
        assert "could not be reached" in str(error)


@pytest.mark.parametrize(
    "response",
    [
        FakeResponse(200, itertools.repeat(b"x" * 9999)),
        FakeResponse(200, gzip.compress(bytes(5_000_000)), {"Content-Encoding": "gzip"}),
    ],
    ids=["endless", "compressed"],
)
def test_a_response_over_max_bytes_is_rejected(services, send_get, response):
    services.omdb.queue_response(response)
    with pytest.raises(ResponseTooLargeError, match=r"limit of 0\.1 MB"):
        send_get(max_bytes=100_000)


def test_a_slow_response_times_out(services, send_get):
    slow_chunks = iter(lambda: None if services.omdb.closing.wait(0.02) else b"x", None)
    services.omdb.queue_response(FakeResponse(200, slow_chunks))
    with pytest.raises(SourceError, match="timed out"):
        send_get(total_timeout_seconds=0.2)


def test_a_truncated_response_is_an_error(services, send_get):
    services.omdb.queue_response(FakeResponse(200, iter([b"half"]), {"Content-Length": "100"}))
    with pytest.raises(SourceError):
        send_get()


@pytest.mark.parametrize("fault", ["timeout", "invalid status", "bad redirect"])
def test_an_error_carries_no_key_even_in_its_chain(services, send_get, fault):
    responses = {
        "timeout": services.omdb.hang,
        "invalid status": FakeResponse(7),
        "bad redirect": FakeResponse(302, headers={"Location": f"http://[{KEY}"}),
    }
    services.omdb.queue_response(responses[fault])
    with pytest.raises(SourceError) as exc_info:
        send_get(read_timeout_seconds=0.2)
    assert exc_info.value.__context__ is None
    assert KEY not in "".join(traceback.format_exception(exc_info.value))


@pytest.mark.parametrize(("header", "seconds"), [("7", 7), ("soon", 60), ("9" * 12, 6 * 3600)])
def test_retry_after_is_parsed_and_clamped(services, send_get, header, seconds):
    services.omdb.queue_response(FakeResponse(429, headers={"Retry-After": header}))
    response = send_get()
    assert response.get_retry_after() == seconds
    with pytest.raises(RateLimitError):
        response.require_success()
