"""Settings for a server whose throttles would otherwise answer most of a fuzzer's requests."""

from mpaa_site.settings import *  # noqa: F403
from mpaa_site.settings import REST_FRAMEWORK

REST_FRAMEWORK["DEFAULT_THROTTLE_RATES"] = dict.fromkeys(REST_FRAMEWORK["DEFAULT_THROTTLE_RATES"])
