"""The built-in Moderator and Admin groups."""

from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission


def create_groups(**_: Any) -> None:
    """Create or update the groups on `post_migrate`, so that Admin gets new models' permissions."""
    for app in apps.get_app_configs():
        create_permissions(app, verbosity=0)
    permissions_by_group = {
        "Moderator": Permission.objects.filter(codename="moderate"),
        "Admin": Permission.objects.all(),
    }
    for name, permissions in permissions_by_group.items():
        Group.objects.get_or_create(name=name)[0].permissions.add(*permissions)
