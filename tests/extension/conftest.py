import pytest

from tests.extension.chromium import launch_chromium
from tests.extension.stub_server import run_stub_server


@pytest.fixture(scope="module")
def shared_browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def server():
    with run_stub_server() as server:
        yield server


@pytest.fixture
def browser(shared_browser, server):
    """Reset the extension's state and point it at `server`."""
    shared_browser.reset_state(server.url)
    yield shared_browser
    assert shared_browser.errors == []
