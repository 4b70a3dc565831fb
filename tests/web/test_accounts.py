import pytest
from django.contrib.auth.models import Group, Permission, User

from ratings.web.accounts import first_admin
from ratings.web.accounts.lockout import MAX_FAILURES_PER_NETWORK
from tests.users import make_signed_in_client, make_user

pytestmark = pytest.mark.django_db
PASSWORD = "a-long-unusual-phrase"
FORM = {"username": "owner", "password1": PASSWORD, "password2": PASSWORD}


def test_the_link_creates_one_admin(client):
    link = first_admin.create_first_admin_path()
    assert client.get(link).status_code == 200
    assert client.post(link, FORM, follow=True).status_code == 200
    assert client.post(link, FORM | {"username": "second"}).status_code == 404
    assert User.objects.values_list("username", "is_superuser").get() == ("owner", True)
    assert first_admin.create_first_admin_path() is None


def test_a_forged_or_expired_link_creates_no_user(client, monkeypatch):
    link = first_admin.create_first_admin_path()
    assert client.post(link[:-3] + "/", FORM).status_code == 404
    monkeypatch.setattr(first_admin, "LINK_MAX_AGE", -1)
    assert client.post(link, FORM).status_code == 404
    assert not User.objects.exists()


def test_a_weak_password_is_refused(client):
    weak = FORM | {"password1": "password", "password2": "password"}
    assert "too common" in client.post(first_admin.create_first_admin_path(), weak).text
    assert not User.objects.exists()


def test_built_in_groups_exist():
    moderator, admin = (Group.objects.get(name=name) for name in ("Moderator", "Admin"))
    assert [permission.codename for permission in moderator.permissions.all()] == ["moderate"]
    assert admin.permissions.count() == Permission.objects.count()


def test_guessing_passwords_locks_the_username_out_at_that_address(client):
    User.objects.create_superuser("owner", password=PASSWORD)
    for _ in range(5):
        client.post("/accounts/login/", {"username": "owner", "password": "guess"})
    valid_credentials = {"username": "owner", "password": PASSWORD}
    assert client.post("/accounts/login/", valid_credentials).status_code == 429
    client.post("/admin/login/", valid_credentials)
    assert "_auth_user_id" not in client.session
    assert (
        client.post("/accounts/login/", valid_credentials, REMOTE_ADDR="127.0.0.2").status_code
        == 302
    )


def post_login(client, username, password=PASSWORD, address="127.0.0.1"):
    credentials = {"username": username, "password": password}
    return client.post("/accounts/login/", credentials, REMOTE_ADDR=address).status_code


def test_a_lockout_covers_an_ipv6_network_but_not_other_users(client):
    for name in ("owner", "helper"):
        User.objects.create_user(name, password=PASSWORD)
    for index in range(5):
        post_login(client, "helper", "guess", f"2001:db8::{index + 1}")
    assert post_login(client, "helper", address="2001:db8::99") == 429
    assert post_login(client, "owner", address="2001:db8::1") == 302
    assert post_login(client, "helper", address="2001:db8::1") == 429


def test_signing_in_resets_the_failure_count(client):
    User.objects.create_user("owner", password=PASSWORD)
    for _ in range(3):
        assert [post_login(client, "owner", "guess") for _ in range(4)] == [200] * 4
        assert post_login(client, "owner") == 302


def test_guessing_across_usernames_is_limited(client):
    User.objects.create_user("owner", password=PASSWORD)
    for index in range(MAX_FAILURES_PER_NETWORK):
        post_login(client, f"user{index}", "guess")
    assert post_login(client, "owner") == 429
    assert post_login(client, "owner", address="127.0.0.2") == 302


def test_the_sign_in_page_says_where_the_first_admin_link_is(client):
    assert "no admin yet" in client.get("/accounts/login/").text
    make_user("owner", "Admin")
    assert "no admin yet" not in client.get("/accounts/login/").text


def test_a_password_change_is_confirmed():
    client = make_signed_in_client(User.objects.create_user("owner", password="old"))
    form = {"old_password": "old", "new_password1": PASSWORD, "new_password2": PASSWORD}
    assert "password has been changed" in client.post("/accounts/password/", form, follow=True).text


def test_a_forbidden_page_offers_another_sign_in():
    response = make_signed_in_client(User.objects.create_user("guest")).get("/moderation/")
    assert response.status_code == 403
    assert "signed in as guest" in response.text
    assert 'href="/accounts/login/?next=%2Fmoderation%2F"' in response.text
