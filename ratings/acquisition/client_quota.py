"""Per-client daily quotas, which web processes share. No IP address is stored."""

from collections.abc import Mapping

from django.utils import timezone

from ratings.limits import claim_units, get_client_network
from ratings.models import Source
from ratings.sources.services import get_providers

# Daily limit per client and category: (fraction of the total download quota, minimum).
CLIENT_LIMITS = {"common": (0.25, 5), "reserved": (0.15, 1), "unknown titles": (0, 200)}
COUNTER_TTL_SECONDS = 24 * 3600


def claim_client_quota(
    client: str, category: str, count: int, sources: Mapping[str, Source]
) -> int:
    """Claim up to `count` units of the daily quota of `client`; return the number granted."""
    providers = get_providers("subtitles")
    daily_limit = sum(sources[name].daily_limit or 0 for name in providers if name in sources)
    fraction, minimum = CLIENT_LIMITS[category]
    limit = max(int(daily_limit * fraction), minimum)
    key = f"claims:{timezone.now().date()}:{category}:{get_client_network(client)}"
    return claim_units(key, count, limit, COUNTER_TTL_SECONDS)
