import gc
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from django.core.cache import cache
from django.db import connection

pytest_plugins = ["tests.command_fixtures", "tests.moderation.fixtures"]

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        uses_database = {"db", "transactional_db", "live_server"} & {*item.fixturenames}
        if uses_database or item.get_closest_marker("django_db"):
            item.add_marker("database")


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    yield
    # Connections left by other threads would stop PostgreSQL dropping the test database.
    if connection.vendor == "postgresql":
        with django_db_blocker.unblock(), connection.cursor() as cursor:
            cursor.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                " WHERE datname = %s AND pid <> pg_backend_pid() AND datname LIKE 'test%%'",
                [connection.settings_dict["NAME"]],
            )


@pytest.fixture(autouse=True)
def _reset_throttles_and_use_fast_hasher(settings):
    cache.clear()
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not SHARED.is_dir():
        pytest.skip("../shared is absent")
    if item.get_closest_marker("browser") and not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI runs every test, and this one was skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    return SHARED


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """Return MATINEE_TEST_CORPUS if set; otherwise unpack the corpus to a temporary directory."""
    if unpacked := os.environ.get("MATINEE_TEST_CORPUS"):
        return Path(unpacked)
    directory = tmp_path_factory.mktemp("corpus")
    subprocess.run(["bash", SHARED / "corpus" / "unpack", directory], check=True)
    return directory


def pytest_unconfigure():
    # Loading a model freezes the collector's objects, which triton would report as leaks at exit.
    gc.unfreeze()
