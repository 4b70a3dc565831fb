"""The API's rate limits, per client network and `throttle_scope`."""

import time

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from rest_framework.request import Request
from rest_framework.throttling import ScopedRateThrottle
lazy from rest_framework.views import APIView

from ratings.limits import claim_units, get_client_network, increment_counter

# The key in `request.META` of the throttles that have counted the request.
_THROTTLES_KEY = "matinee.throttles"


class SharedRateThrottle(ScopedRateThrottle):
    """Uses atomic counters. DRF's own get-then-set would lose concurrent requests."""

    def allow_request(self, request: Request, view: APIView) -> bool:
        self.scope = getattr(view, self.scope_attr, None)
        limit, duration = self.parse_rate(self.get_rate()) if self.scope else (None, None)
        if limit is None or duration is None:
            return True
        self.counter_key = f"{self.scope}:{get_client_network(request.META['REMOTE_ADDR'])}"
        self.window_seconds = duration
        if not claim_units(self.counter_key, 1, limit, duration):
            return False
        request.META.setdefault(_THROTTLES_KEY, []).append(self)
        return True

    def wait(self) -> float:
        counter = increment_counter(self.counter_key, 0, self.window_seconds)
        return max(counter.expires_at - time.time(), 1)

    def refund_request(self) -> None:
        # The window may have ended since the request was counted.
        if increment_counter(self.counter_key, -1, self.window_seconds).value < 0:
            increment_counter(self.counter_key, 1, self.window_seconds)


class ThrottleRefundMiddleware(MiddlewareMixin):
    """Excludes requests answered with 503 from rate limits, since the client is told to retry."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code == 503:
            for throttle in request.META.get(_THROTTLES_KEY, ()):
                throttle.refund_request()
        return response
