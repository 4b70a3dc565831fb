from typing import Any

from django.contrib.auth import views
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin


class LoginView(views.LoginView):
    template_name = "accounts/login.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        has_admin = User.objects.filter(is_staff=True).exists()
        return super().get_context_data(has_admin=has_admin, **kwargs)


class PasswordChangeView(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = "/"
    success_message = "Your password has been changed."
