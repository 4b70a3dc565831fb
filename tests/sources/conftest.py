import pytest
from django.utils.module_loading import import_string

from ratings.sources.services import SERVICES
from tests.sources.fakes import CREDENTIALS, run_fake_services


@pytest.fixture
def services(monkeypatch):
    """Run a fake server for each external service, and configure Matinee to use them."""
    with run_fake_services() as fakes:
        for name, url in fakes.environment.items():
            monkeypatch.setenv(name, url)
        yield fakes


@pytest.fixture
def make_client(services):
    """Return a factory for source clients that use no database."""

    def build_client(name, **credentials):
        service = SERVICES[name]
        return import_string(service.client_path)(
            service, CREDENTIALS[name] | credentials, {}, lambda _: None
        )

    return build_client
