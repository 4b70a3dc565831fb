"""Per-client counters for rate limits and quotas, shared through Redis where it is configured.

Each process remembers the last value that it saw. It continues from that value while Redis is
unavailable, and writes it back if Redis has lost the key.
"""

import ipaddress
import logging
import threading
import time
from functools import lru_cache
from typing import NamedTuple

from django.conf import settings
from django.core.cache import cache
from django.utils.crypto import salted_hmac
lazy from redis import Redis, RedisError
lazy from redis.backoff import NoBackoff
lazy from redis.retry import Retry

logger = logging.getLogger(__name__)

REDIS_TIMEOUT_SECONDS = 1
REDIS_RETRY_INTERVAL_SECONDS = 5
_REDIS_OUTAGE_KEY = "redis-outage"
_lock = threading.RLock()


class Counter(NamedTuple):
    value: int
    expires_at: float  # Unix time


def get_client_network(address: str) -> str:
    """Return the first address of an IPv6 `address`'s /64, since one user controls all of it."""
    if ":" not in address:
        return address
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Address(int(parsed) >> 64 << 64))


def claim_units(key: str, count: int, limit: int, ttl_seconds: float) -> int:
    """Add up to `count` to the counter `key` without exceeding `limit`; return the number added."""
    with _lock:
        total = increment_counter(key, count, ttl_seconds).value
        excess = min(max(total - limit, 0), count)
        if excess:
            increment_counter(key, -excess, ttl_seconds)
    return count - excess


def increment_counter(key: str, delta: int, ttl_seconds: float) -> Counter:
    """Atomically add `delta` to the counter `key`, which expires `ttl_seconds` after creation."""
    # Keys contain client addresses, which must not be readable from Redis.
    key = f"counter:{salted_hmac(__name__, key, algorithm='sha256').hexdigest()[:32]}"
    with _lock:
        now = time.time()
        previous = cache.get(key) or Counter(0, now + ttl_seconds)
        counter = _increment_in_redis(key, delta, previous) or Counter(
            previous.value + delta, previous.expires_at
        )
        cache.set(key, counter, counter.expires_at - now)
    return counter


def _increment_in_redis(key: str, delta: int, previous: Counter) -> Counter | None:
    """Return the new shared value, or None if Redis is not configured or is unavailable."""
    if not settings.REDIS_URL or cache.get(_REDIS_OUTAGE_KEY):
        return None
    now = time.time()
    pipeline = _get_redis_client(settings.REDIS_URL).pipeline()
    pipeline.set(key, previous.value, nx=True, px=max(int((previous.expires_at - now) * 1000), 1))
    pipeline.incrby(key, delta)
    pipeline.pttl(key)
    try:
        _, value, ttl_ms = pipeline.execute()
    except RedisError as error:
        logger.warning("Redis is unavailable, so rate limits are counted per process: %s", error)
        cache.set(_REDIS_OUTAGE_KEY, True, REDIS_RETRY_INTERVAL_SECONDS)
        return None
    return Counter(value, now + ttl_ms / 1000)


@lru_cache(maxsize=1)
def _get_redis_client(url: str) -> Redis:
    return Redis.from_url(
        url,
        socket_timeout=REDIS_TIMEOUT_SECONDS,
        socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
        retry=Retry(NoBackoff(), 0),
    )
