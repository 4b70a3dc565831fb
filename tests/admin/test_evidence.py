import pytest

from ratings.models import CountryCertificate, Episode, Job, Plot, Season, StaleTitle
from tests.admin.helpers import get_admin_url, post_bulk_action
from tests.factories import make_episode_prediction, make_film, make_prediction
from tests.moderation.helpers import get_answer_summary


def pop_stale_count():
    return StaleTitle.objects.all().delete()[0]


@pytest.mark.parametrize(
    ("model", "fields", "changes"),
    [
        (Plot, {"text": "A ship arrives."}, {"text": "A ship sinks."}),
        (CountryCertificate, {"country": "gb", "label": "12A"}, {"label": "15"}),
    ],
)
def test_each_write_of_evidence_queues_a_prediction(staff_client, model, fields, changes):
    film = make_film()
    staff_client.post(get_admin_url(model, "add"), {"film": film.pk, **fields})
    row = model.objects.get()
    assert (row.source, pop_stale_count()) == ("admin", 1)

    staff_client.post(get_admin_url(model, "change", row.pk), fields | changes)
    assert (model.objects.values(*changes).get(), pop_stale_count()) == (changes, 1)

    make_prediction(film, basis=["plot"])
    post_bulk_action(staff_client, model, "delete_selected", [row], post="yes")
    assert (model.objects.count(), pop_stale_count()) == (0, 1)


@pytest.mark.parametrize(
    ("kind", "country", "message"),
    [
        ("film", "US", "A US rating"),
        ("film", "G1", "two-letter"),
        ("film", "gb", "already exists"),
        ("series", "FR", "is a series"),
    ],
)
def test_an_invalid_certificate_is_refused(staff_client, kind, country, message):
    film = make_film(kind=kind)
    CountryCertificate.objects.create(film=film, country="GB", label="15")
    fields = {"film": film.pk, "country": country, "label": "15"}
    assert message in staff_client.post(get_admin_url(CountryCertificate, "add"), fields).text


def test_seasons_and_episodes_update_the_series_answer(staff_client):
    series = make_film(kind="series")
    make_episode_prediction(series, 1, 1, "PG")
    harsh_episode = make_episode_prediction(series, 1, 2, "R").script.episode
    Job.objects.all().delete()
    fields = {"season": 1, "number": 2, "runtime_minutes": 22}
    staff_client.post(get_admin_url(Episode, "change", harsh_episode.pk), fields)
    assert Job.objects.get().key == str(harsh_episode.scripts.get().pk)

    staff_client.post(get_admin_url(Episode, "delete", harsh_episode.pk), {"post": "yes"})
    assert get_answer_summary(series) == ("unknown", None, None)
    fields = {"series": series.pk, "number": 1, "episode_count": 1}
    staff_client.post(get_admin_url(Season, "add"), fields)
    assert get_answer_summary(series) == ("predicted", "PG", "PG")
