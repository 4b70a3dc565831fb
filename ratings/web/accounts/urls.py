from django.contrib.auth import views
from django.urls import path

from ratings.web.accounts.first_admin import create_first_admin
from ratings.web.accounts.views import LoginView, PasswordChangeView

urlpatterns = [
    path("login/", LoginView.as_view(), name="login"),
    path("logout/", views.LogoutView.as_view(), name="logout"),
    path("password/", PasswordChangeView.as_view(), name="password"),
    path("first-admin/<token>/", create_first_admin, name="first-admin"),
]
