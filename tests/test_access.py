"""Access to each URL by role. A route that is missing from EXPECTED_STATUSES fails."""

import pytest
from axes.models import AccessAttempt
from django.apps import apps
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.test import Client
from django.urls import get_resolver, resolve

from ratings.models import Film
from ratings.models.libraries import Library
from ratings.retraining.versions import get_shipped_version
from ratings.web.moderation.review_page import create_snapshot_token
from tests.admin.helpers import make_film_with_related_rows
from tests.factories import PRIVATE_SCRIPT_LINE
from tests.sources.conftest import services  # noqa: F401
from tests.users import make_signed_in_client, make_user

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("services")]

ROLES = ("anonymous", "moderator", "admin")
SIGN_IN = "sign in"


def expect_for_all(status):
    return status, status, status


def expect_for_moderators(status):
    return SIGN_IN, status, status


def expect_for_admins(status):
    return SIGN_IN, 403, status


# A GET's status after redirects, for each of ROLES. 405 means that the role may only POST.
EXPECTED_STATUSES = {
    "/": expect_for_all(200),
    "/healthz": expect_for_all(200),
    "/films/{film}/": expect_for_all(200),
    "/films/{film}/check/": expect_for_all(405),
    "/films/{film}/flag/": expect_for_all(405),
    "/rate/": expect_for_all(200),
    "/demo/": expect_for_all(200),
    "/demo/no-such-sample/": expect_for_all(404),
    "/accuracy/": expect_for_all(200),
    "/extension/": expect_for_all(200),
    "/extension/matinee-chrome.zip": expect_for_all(200),
    "/api/docs/": expect_for_all(200),
    "/api/schema/": expect_for_all(200),
    "/api/v1/lookup": expect_for_all(405),
    "/api/v1/films?q=harbour": expect_for_all(200),
    "/api/v1/films/{film}": expect_for_all(200),
    "/api/v1/films/{film}/check": expect_for_all(405),
    "/api/v1/rate": expect_for_all(405),
    "/api/v1/reports": expect_for_all(405),
    "/api/v1/no-such-endpoint": expect_for_all(404),
    "/accounts/login/": expect_for_all(200),
    "/accounts/logout/": expect_for_all(405),
    "/accounts/password/": expect_for_moderators(200),
    "/accounts/first-admin/a-guess/": expect_for_all(404),
    "/moderation/": expect_for_moderators(200),
    "/moderation/log/": expect_for_moderators(200),
    "/moderation/films/{film}/": expect_for_moderators(200),
    "/moderation/films/{film}/fetch/": expect_for_moderators(405),
    "/admin/": expect_for_admins(200),
    "/admin/login/": expect_for_admins(200),
    "/admin/logout/": expect_for_admins(405),
    "/admin/setup/": expect_for_admins(200),
    "/admin/setup/progress/": expect_for_admins(200),
    "/admin/status/": expect_for_admins(200),
    "/admin/password_change/": expect_for_admins(200),
    "/admin/password_change/done/": expect_for_admins(200),
    "/admin/autocomplete/?app_label=ratings&model_name=script&field_name=film": expect_for_admins(
        200
    ),
    "/admin/jsi18n/": expect_for_admins(200),
    "/admin/r/{film_type}/{film}/": expect_for_admins(200),
    "/admin/ratings/": expect_for_admins(200),
    "/admin/no-such-page/": expect_for_admins(404),
    "/admin/auth/user/{user}/password/": expect_for_admins(200),
    "/admin/ratings/library/{library}/preview/": expect_for_admins(200),
    "/admin/ratings/modelversion/build/": expect_for_admins(200),
    "/admin/ratings/modelversion/train/": expect_for_admins(200),
    "/admin/ratings/modelversion/register/": expect_for_admins(200),
    "/admin/ratings/modelversion/{modelversion}/compare/": expect_for_admins(405),
    "/admin/ratings/modelversion/{modelversion}/activate/": expect_for_admins(405),
    "/admin/ratings/modelversion/rollback/": expect_for_admins(405),
}
# The admin's tables, with the status of each one's add and delete page for an admin.
TABLES = {
    "ratings/film": (200, 200),
    "ratings/alias": (200, 200),
    "ratings/serviceid": (200, 200),
    "ratings/script": (200, 200),
    "ratings/plot": (200, 200),
    "ratings/countrycertificate": (200, 200),
    "ratings/season": (200, 200),
    "ratings/episode": (200, 200),
    "ratings/library": (200, 200),
    "ratings/pin": (403, 200),
    "ratings/prediction": (403, 200),
    "ratings/report": (403, 200),
    "ratings/verdict": (403, 403),
    "ratings/check": (403, 403),
    "ratings/download": (403, 403),
    "ratings/job": (403, 403),
    "ratings/modelversion": (403, 403),
    "auth/user": (200, 200),
    "auth/group": (200, 200),
    "axes/accessattempt": (403, 200),
}
for table, (add, delete) in TABLES.items():
    row = "{" + table.split("/")[1] + "}/"
    statuses = dict.fromkeys(["", row, f"{row}change/", f"{row}history/"], 200)
    statuses |= {"add/": add, f"{row}delete/": delete}
    EXPECTED_STATUSES |= {
        f"/admin/{table}/{page}": expect_for_admins(status) for page, status in statuses.items()
    }

# Anonymous users write only reports, check requests and failed logins.
ANONYMOUS_WRITABLE_TABLES = {"case", "report", "demand", "check", "accessattempt", "session"}


@pytest.fixture
def users():
    return {
        "moderator": make_user("mona", "Moderator"),
        "admin": make_user("ada", "Admin"),
    }


@pytest.fixture
def pages(users, tmp_path):
    Library.objects.create(name="Home", type="directory", location=str(tmp_path))
    make_film_with_related_rows(users["moderator"])
    get_shipped_version()
    AccessAttempt.objects.create(failures_since_start=1)
    rows = {name.split("/")[1]: apps.get_model(*name.split("/")).objects for name in TABLES}
    ids = {name: objects.earliest("pk").pk for name, objects in rows.items()}
    film_type = ContentType.objects.get_for_model(Film).pk
    return {
        path.format(film_type=film_type, **ids): expected
        for path, expected in EXPECTED_STATUSES.items()
    }


def iter_routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        if hasattr(pattern, "url_patterns"):
            yield from iter_routes(pattern.url_patterns, route)
        else:
            yield route.replace("^", "")


def get_final_status(response):
    redirected_to_login = response.redirect_chain and response.resolver_match.url_name == "login"
    return SIGN_IN if redirected_to_login else response.status_code


def dump_tables(exclude=()):
    return {
        model._meta.model_name: list(model._base_manager.order_by("pk").values_list())
        for model in apps.get_models(include_auto_created=True)
        if model._meta.model_name not in exclude
    }


def post_to_paths(client, paths, **headers):
    """POST to each of `paths` the fields that the site's forms and the extension send."""
    film = Film.objects.with_answers().get()
    fields = {
        **{"action": "rate", "rating": "G", "reason": "Mild", "seen": create_snapshot_token(film)},
        **{"imdb_id": film.pk, "title": "Changed", "kind": "too_high", "post": "yes"},
        **{"username": "eve", "password1": "a quiet quay", "password2": "a quiet quay"},
        "source": "wikidata",
    }
    json = {"imdb_id": film.pk, "kind": "too_high", "titles": [{"title": "Unheard Of"}]}
    return {
        path: client.post(path, json, "application/json", headers=headers)
        if path.startswith("/api/")
        else client.post(path, fields, headers=headers)
        for path in paths
    }


def test_expected_statuses_cover_every_route(pages):
    listed = {resolve(path.split("?")[0]).route.replace("^", "") for path in pages}
    assert set(iter_routes(get_resolver().url_patterns)) - listed == set()


@pytest.mark.parametrize("role", ROLES)
def test_each_role_reaches_only_its_own_pages(pages, users, role):
    client = make_signed_in_client(users[role]) if role in users else Client()
    before = dump_tables(exclude={"session"})
    responses = {path: client.get(path, follow=True) for path in pages}

    assert {path: get_final_status(response) for path, response in responses.items()} == {
        path: expected[ROLES.index(role)] for path, expected in pages.items()
    }
    paths_with_script_text = [
        path
        for path, response in responses.items()
        if PRIVATE_SCRIPT_LINE.encode() in response.getvalue()
    ]
    assert paths_with_script_text == (
        [] if role == "anonymous" else [f"/moderation/films/{Film.objects.get().pk}/"]
    )
    # Another site can make a browser GET anything.
    assert dump_tables(exclude={"session"}) == before


def test_an_anonymous_user_changes_no_answer_and_creates_no_admin(pages):
    assert not User.objects.filter(is_superuser=True).exists()
    before = dump_tables(ANONYMOUS_WRITABLE_TABLES)
    for response in post_to_paths(Client(), pages).values():
        assert PRIVATE_SCRIPT_LINE.encode() not in response.getvalue()
    assert dump_tables(ANONYMOUS_WRITABLE_TABLES) == before


def test_a_moderator_changes_answers_but_nothing_through_the_admin(pages, users):
    User.objects.update(is_staff=True)  # As if an admin had ticked it by mistake.
    client = make_signed_in_client(users["moderator"])
    before = dump_tables({"session"})
    tables = [path for path in pages if path.startswith("/admin/") and "logout" not in path]
    post_to_paths(client, tables)
    assert dump_tables({"session"}) == before

    post_to_paths(client, [path for path in pages if path.startswith("/moderation/")])
    assert Film.objects.get().verdict.rating == "G"


def test_cross_site_posts_with_an_admin_session_change_nothing(pages, users):
    client = make_signed_in_client(users["admin"], enforce_csrf_checks=True)
    client.get("/admin/setup/")
    before = dump_tables()
    responses = post_to_paths(client, pages, Origin="https://elsewhere.example")
    assert {path for path, response in responses.items() if response.status_code < 400} == set()
    assert dump_tables() == before
