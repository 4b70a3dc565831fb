"""Tells a signed-out user that a submitted form was discarded."""

from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

EXPIRED_MESSAGE = "Your sign-in had expired, so nothing was changed. Sign in, then send it again."


class ExpiredSessionMiddleware(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code != 302 or request.method != "POST":
            return response
        location = urlsplit(response["Location"])
        login_paths = reverse("login"), reverse("admin:login")
        is_login_redirect = location.query and location.path in login_paths
        if not is_login_redirect or request.user.is_authenticated:
            return response
        messages.warning(request, EXPIRED_MESSAGE)
        # Return to the form's page, since the posted URL may not accept GET.
        referrer = request.headers.get("Referer", "")
        is_local = url_has_allowed_host_and_scheme(referrer, request.get_host())
        return redirect_to_login(referrer if is_local else request.path)
