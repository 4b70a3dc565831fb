import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import time_machine
from django.core.cache import cache
from rest_framework.throttling import ScopedRateThrottle

from ratings import limits
from ratings.limits import claim_units, get_client_network
from ratings.uploads.rating import worker
from ratings.uploads.worker_process import QueueFullError
from tests.servers import ROOT, Redis

CLAIM_CODE = """
import sys
from django.conf import settings
settings.configure(SECRET_KEY=sys.argv[1], REDIS_URL=sys.argv[2])
from ratings import limits
limits.REDIS_TIMEOUT_SECONDS = 60
print(sum(limits.claim_units("192.0.2.1", 1, 150, 600) for _ in range(100)))
"""


@pytest.fixture
def redis_server(settings, monkeypatch):
    monkeypatch.setattr(limits, "REDIS_TIMEOUT_SECONDS", 60)
    monkeypatch.setattr(limits, "REDIS_RETRY_INTERVAL_SECONDS", 0)
    server = Redis()
    server.start()
    settings.REDIS_URL = server.url
    yield server
    server.stop()


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("192.0.2.1", "192.0.2.1"),
        ("::ffff:192.0.2.1", "192.0.2.1"),
        ("2001:db8:1:2:3:4:5:6", "2001:db8:1:2::"),
        ("not:an:address", "not:an:address"),
    ],
)
def test_client_network(address, expected):
    assert get_client_network(address) == expected


def test_claims_stop_at_the_limit_until_the_counter_expires():
    assert [claim_units("key", 4, 10, 60) for _ in range(4)] == [4, 4, 2, 0]
    assert claim_units("key", 4, 11, 60) == 1
    with time_machine.travel(time.time() + 61):
        assert claim_units("key", 20, 10, 60) == 10


@pytest.mark.service
def test_processes_share_one_limit_and_redis_holds_no_address(redis_server, settings):
    command = [sys.executable, "-c", CLAIM_CODE, f"k{settings.SECRET_KEY}", redis_server.url]
    with ThreadPoolExecutor() as pool:
        outputs = pool.map(lambda _: subprocess.check_output(command, cwd=ROOT), range(2))
    assert sum(map(int, outputs)) == 150
    [key] = redis_server.client.keys()
    assert b"192.0.2.1" not in key and redis_server.client.ttl(key) > 0


@pytest.mark.service
def test_a_limit_holds_during_and_after_a_redis_outage(redis_server):
    assert claim_units("key", 4, 10, 600) == 4
    redis_server.stop()
    assert claim_units("key", 4, 10, 600) == 4
    redis_server.start()
    assert claim_units("key", 1, 10, 600) == 1
    cache.clear()  # as another process, which has seen nothing
    assert claim_units("key", 4, 10, 600) == 1


@pytest.mark.django_db
def test_addresses_of_one_ipv6_network_share_a_rate_limit(client, monkeypatch):
    monkeypatch.setitem(ScopedRateThrottle.THROTTLE_RATES, "read", "1/hour")
    responses = [
        client.get("/api/v1/films", {"q": "harbour"}, REMOTE_ADDR=address)
        for address in ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1")
    ]
    assert [response.status_code for response in responses] == [200, 429, 200]
    assert 0 < int(responses[1]["Retry-After"]) <= 3600


@pytest.mark.django_db
@pytest.mark.parametrize("path", ["/api/v1/rate", "/rate/"])
@pytest.mark.parametrize("cause", ["full queue", "unreadable model"])
def test_uploads_refused_with_503_are_not_counted(client, monkeypatch, path, cause):
    def raise_queue_full():
        raise QueueFullError

    monkeypatch.setitem(ScopedRateThrottle.THROTTLE_RATES, "rate", "1/hour")
    with monkeypatch.context() as patch:
        if cause == "full queue":
            patch.setattr(worker, "acquire_slot", raise_queue_full)
        else:
            patch.setattr("ratings.models.ModelVersion.path", ROOT / "missing")
        assert [client.post(path, {"text": "Hello."}).status_code for _ in range(3)] == [503] * 3
    assert [client.post(path, {"text": ""}).status_code for _ in range(2)] == [400, 429]
