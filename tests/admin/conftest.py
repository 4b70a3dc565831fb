import pytest

from tests.sources.conftest import services  # noqa: F401
from tests.users import make_signed_in_client, make_user


@pytest.fixture
def staff_client(db):
    """Return a client signed in as a member of the Admin group who is not a superuser."""
    return make_signed_in_client(make_user("ada", "Admin"))
