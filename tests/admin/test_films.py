import pytest
from django.urls import reverse

from ratings.admin import base
from ratings.catalogue.metadata import record_aliases, record_metadata
from ratings.models import Film, Job, Plot, StaleTitle, Verdict
from ratings.models.catalogue import Alias
from ratings.models.sources import Demand
from tests.admin.helpers import extract_form_data, get_admin_url, post_bulk_action
from tests.factories import make_film, make_prediction, make_verdict

IMPORTED_METADATA = {"title": "Harbour Lights", "year": 2015, "certificate": "PG"}


@pytest.fixture
def film(db):
    return record_metadata("tt0000001", "file:films.csv", **IMPORTED_METADATA)


def edit_film(staff_client, film, fields=None, **changes):
    url = get_admin_url(Film, "change", film.pk)
    response = staff_client.post(
        url, (fields or extract_form_data(staff_client.get(url))) | changes
    )
    film.refresh_from_db()
    return response


def test_an_import_never_overwrites_an_edit_and_still_fills_the_rest(staff_client, film):
    edit_film(staff_client, film, title="Harbor Lights", certificate="", guide_violence="3")
    record_metadata(
        film, "file:films.csv", **IMPORTED_METADATA | {"year": 2016, "certificate": "G"}
    )

    assert (film.title, film.certificate, film.year) == ("Harbor Lights", "", 2016)
    assert film.guide_levels == {"violence": 3}

    post_bulk_action(staff_client, Film, "reset_edits", [film])
    assert Film.objects.values_list("title", "certificate").get() == ("Harbour Lights", "G")


def test_saving_a_stale_form_keeps_concurrent_changes(staff_client, film):
    stale_data = extract_form_data(staff_client.get(get_admin_url(Film, "change", film.pk)))
    record_metadata(film, "omdb", certificate="R", guide_levels={"sex": 2})
    verdict = make_verdict(film, "NC-17")
    edit_film(staff_client, film, stale_data, year="2014")

    assert (film.certificate, film.guide_levels, film.verdict) == ("R", {"sex": 2}, verdict)
    assert film.edited_fields == ["year"]


def test_a_manually_added_film_is_searchable_and_not_overwritten(staff_client):
    fields = extract_form_data(staff_client.get(get_admin_url(Film, "add")))
    staff_client.post(
        get_admin_url(Film, "add"), fields | {"imdb_id": "tt0000002", "title": "Amélie's Quay"}
    )
    record_metadata("tt0000002", "imdb_datasets", title="Something Else")
    make_film("Harbour Lights")

    found = staff_client.get(get_admin_url(Film), {"q": "amelie"}).context["cl"].result_list
    assert [film.title for film in found] == ["Amélie's Quay"]


def test_films_are_chosen_by_search_and_never_from_a_full_list(staff_client, film):
    assert film.title not in staff_client.get(get_admin_url(Alias, "add")).text
    query = {"app_label": "ratings", "model_name": "alias", "field_name": "film", "term": "harb"}
    [found] = staff_client.get(reverse("admin:autocomplete"), query).json()["results"]
    assert found["id"] == film.pk


def test_an_imported_alias_can_be_rejected_but_not_rewritten_or_repeated(staff_client, film):
    record_aliases("file:aliases.csv", [(film.pk, "Port Lights")])
    edit_film(staff_client, film, **{"aliases-0-title": "Rewritten", "aliases-0-rejected": "on"})
    assert Alias.objects.values_list("title", "rejected").get() == ("Port Lights", True)

    duplicate = {"aliases-TOTAL_FORMS": 2, "aliases-1-title": "Port Lights"}
    assert "already exists" in edit_film(staff_client, film, **duplicate).text
    response = staff_client.post(
        get_admin_url(Alias, "add"), {"film": film.pk, "title": "Port Lights"}
    )
    assert "already exists" in response.text


def test_bulk_refetch_and_repredict_queue_work(staff_client, film):
    script = make_prediction(film).script
    Job.objects.all().delete()
    post_bulk_action(staff_client, Film, "refetch_selected", [film])
    post_bulk_action(staff_client, Film, "repredict_selected", [film])

    assert Demand.objects.get().is_script_requested
    assert Job.objects.values_list("kind", "key").get() == ("rate_script", str(script.pk))


def test_an_action_on_too_many_films_is_refused(staff_client, film, monkeypatch):
    monkeypatch.setattr(base, "MAX_BULK_ACTION_ROWS", 1)
    make_film()
    response = post_bulk_action(
        staff_client, Film, "refetch_selected", [film], select_across="1", index="0"
    )
    assert "at most 1 " in response.text
    assert not Demand.objects.exists()


def test_a_verdict_is_deleted_only_by_cascade(staff_client, film):
    verdict = make_verdict(film)
    assert (
        staff_client.post(get_admin_url(Verdict, "delete", verdict.pk), {"post": "yes"}).status_code
        == 403
    )
    staff_client.post(get_admin_url(Film, "delete", film.pk), {"post": "yes"})
    assert not Film.objects.exists()


def test_a_renamed_film_keeps_its_old_title_as_an_alias(staff_client, film):
    edit_film(staff_client, film, title="Ada Quill's Harbour Lights")
    assert film.aliases.get().title == "Harbour Lights"


def test_a_film_turned_into_a_series_keeps_its_strictest_rating(staff_client, film):
    record_metadata(film, "file:films.csv", certificate="R", label="TV-PG")
    edit_film(staff_client, film, kind="series")
    assert film.label == "R"


def test_a_new_running_time_rates_the_scripts_again(staff_client, film):
    make_prediction(film)
    Job.objects.update(state=Job.State.DONE)
    edit_film(staff_client, film, runtime_minutes="170")
    assert Job.objects.due().exists()


def test_a_changed_certificate_drops_its_reason(staff_client, film):
    record_metadata(film, "omdb", certificate="R", certificate_reason="Rated R for language")
    edit_film(staff_client, film, certificate="PG")
    assert (film.certificate, film.certificate_reason) == ("PG", "")

    edit_film(staff_client, film, certificate="PG-13", certificate_reason="For peril")
    assert film.certificate_reason == "For peril"


def test_an_added_film_keeps_its_kind_and_old_title_and_has_no_edits_to_forget(staff_client):
    fields = extract_form_data(staff_client.get(get_admin_url(Film, "add")))
    staff_client.post(
        get_admin_url(Film, "add"), fields | {"imdb_id": "tt0000002", "title": "Quay"}
    )
    film = Film.objects.get()
    edit_film(staff_client, film, title="The Old Quay")
    assert film.aliases.get().title == "Quay"

    response = post_bulk_action(staff_client, Film, "reset_edits", [film])
    assert [message.level_tag for message in response.context["messages"]][-1] == "warning"
    assert "Nothing changed for The Old Quay" in response.text
    assert record_metadata(film, "imdb_datasets", kind="series").kind == "film"


def test_predicting_again_queues_a_plot_or_says_that_there_is_no_evidence(staff_client, film):
    response = post_bulk_action(staff_client, Film, "repredict_selected", [film])
    assert "Nothing was queued" in response.text
    Plot.objects.create(film=film, text="A ship arrives.")
    post_bulk_action(staff_client, Film, "repredict_selected", [film])
    assert StaleTitle.objects.get().film == film
