"""Signed-in staff for tests."""

from django.contrib.auth.models import Group, User
from django.test import Client

from ratings.web.accounts.groups import create_groups

BACKEND = "django.contrib.auth.backends.ModelBackend"


def make_user(name, group):
    if not Group.objects.exists():  # A live-server test flushes every table.
        create_groups()
    user = User.objects.create(username=name, is_staff=group == "Admin")
    user.groups.add(Group.objects.get(name=group))
    return user


def make_signed_in_client(user, **options):
    client = Client(**options)
    client.force_login(user, BACKEND)
    return client


def sign_in(page, base_url, user):
    """Copy the user's session cookie to `page`, which skips the slow password hash."""
    [cookie] = make_signed_in_client(user).cookies.values()
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": base_url}])
