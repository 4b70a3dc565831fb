import pytest
from django.contrib.auth.models import Group, User

from tests.users import make_signed_in_client, make_user

pytestmark = pytest.mark.django_db


def build_request(change, user):
    """Return the path and form of a change that takes the admin role from `user`."""
    group = Group.objects.get(name="Admin")
    form = {"username": user.username, "groups": group.pk, "is_staff": "on", "is_active": "on"}
    if change in form:
        del form[change]
        return f"/admin/auth/user/{user.pk}/change/", form
    bulk_form = {"action": "delete_selected", "_selected_action": user.pk, "post": "yes"}
    return {
        "delete": (f"/admin/auth/user/{user.pk}/delete/", {"post": "yes"}),
        "bulk delete": ("/admin/auth/user/", bulk_form),
        "empty the group": (f"/admin/auth/group/{group.pk}/change/", {"name": "Admin"}),
        "delete the group": (f"/admin/auth/group/{group.pk}/delete/", {"post": "yes"}),
    }[change]


def is_admin(username):
    user = User.objects.filter(username=username, is_staff=True).first()
    return bool(user and user.has_perm("auth.change_user"))


@pytest.mark.parametrize(
    "change",
    [
        "is_staff",
        "is_active",
        "groups",
        "delete",
        "bulk delete",
        "empty the group",
        "delete the group",
    ],
)
def test_the_last_admin_cannot_be_removed(change):
    owner = make_user("owner", "Admin")
    client = make_signed_in_client(owner)
    page = client.post(*build_request(change, owner), follow=True).text
    assert "no admin left" in page and "success" not in page.lower()
    assert is_admin("owner")

    User.objects.create_superuser("second")
    assert client.post(*build_request(change, owner)).status_code == 302
    assert not is_admin("owner")
