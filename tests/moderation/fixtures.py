import pytest

from ratings.models import Film
from ratings.moderation.log import ActionRequest, ReviewSnapshot
from tests.users import make_signed_in_client, make_user


@pytest.fixture
def moderator(db):
    return make_user("mona", "Moderator")


@pytest.fixture
def moderator_client(moderator):
    return make_signed_in_client(moderator)


@pytest.fixture
def make_action_request(moderator):
    """Return a factory of action requests with a fresh snapshot of the film."""

    def factory(film, reason="", user=moderator):
        return ActionRequest(
            film.pk,
            user,
            ReviewSnapshot.from_film(Film.objects.with_answers().get(pk=film.pk)),
            reason,
        )

    return factory
