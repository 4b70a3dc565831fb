"""A source's correction removes all data derived from its earlier claim."""

import pytest

from ratings.answers.decision import decide_answer
from ratings.catalogue.metadata import record_metadata, release_edits
from ratings.models import Alias, Film, Job
from tests.factories import make_script

pytestmark = pytest.mark.django_db

IMDB_ID = "tt0000101"
HEADER = "imdb_id,title,mpaa,rating_reason"


def summarize_answer():
    answer = decide_answer(Film.objects.with_answers().get(pk=IMDB_ID))
    return answer.status, answer.ceiling


@pytest.mark.parametrize(
    "corrected, expected",
    [("TV-MA", ("labelled", "R")), ("Not Rated", ("unknown", None)), ("", ("official", "PG"))],
)
def test_a_file_can_retract_its_certificate(import_csv, corrected, expected):
    import_csv(HEADER, f"{IMDB_ID},Salt Marsh,PG,Rated PG for peril")
    import_csv(HEADER, f"{IMDB_ID},Salt Marsh,{corrected},")
    assert summarize_answer() == expected
    assert bool(Film.objects.get().certificate_reason) == (expected[0] == "official")


@pytest.mark.parametrize("order", [("R", "NR"), ("NR", "R")])
def test_not_rated_retracts_no_other_rows_or_files_certificate(import_csv, order):
    import_csv(HEADER, *(f"{IMDB_ID},Salt Marsh,{mpaa}," for mpaa in order))
    import_csv(HEADER, f"{IMDB_ID},Salt Marsh,NR,", name="other.csv")
    assert summarize_answer() == ("official", "R")


def test_correcting_a_title_deletes_its_alias(import_csv):
    record_metadata(IMDB_ID, "omdb", title="Salt Marsh")
    import_csv(HEADER, f"{IMDB_ID},Night Knives,,")
    assert Alias.objects.get().title == "Night Knives"
    import_csv(HEADER, f"{IMDB_ID},Salt Marsh,,")
    assert not Alias.objects.exists()


@pytest.mark.parametrize(
    "metadata, is_rerated",
    [
        ({"runtime_minutes": 170}, True),
        ({"genres": ["Horror"]}, True),
        ({"year": 1950}, True),
        ({"certificate": "PG"}, True),
        ({"certificate_reason": "Rated PG for peril"}, True),
        ({"kind": "series"}, True),
        ({"votes": 9}, False),
    ],
)
def test_scripts_are_rerated_when_a_model_input_changes(metadata, is_rerated):
    make_script(record_metadata(IMDB_ID, "file:films.csv", title="Salt Marsh"))
    Job.objects.update(state=Job.State.DONE)
    record_metadata(IMDB_ID, "omdb", **metadata)
    assert Job.objects.due().exists() == is_rerated


def test_a_waiting_job_keeps_its_priority():
    make_script(record_metadata(IMDB_ID, "file:films.csv", title="Salt Marsh"))
    Job.objects.update(priority=1)
    record_metadata(IMDB_ID, "omdb", runtime_minutes=170)
    assert Job.objects.get().priority == 1


def test_a_reason_goes_with_its_certificate(import_csv):
    import_csv(HEADER, f"{IMDB_ID},Salt Marsh,R,Rated R for language")
    import_csv(HEADER, f"{IMDB_ID},Salt Marsh,,Rated R for gore", name="reasons.csv")
    result = import_csv(HEADER, f"{IMDB_ID},Salt Marsh,PG,")
    assert "certificate of Salt Marsh (tt0000101) changed from R to PG" in result.output
    assert Film.objects.values_list("certificate", "certificate_reason").get() == ("PG", "")


def test_an_admins_certificate_does_not_get_the_imported_reason():
    film = record_metadata(IMDB_ID, "omdb", certificate="R", certificate_reason="For language")
    film.certificate = "PG"
    film.mark_edited(["certificate"])
    assert record_metadata(film, "omdb", year=2011).certificate_reason == ""
    assert release_edits(film)
    assert (film.certificate, film.certificate_reason) == ("R", "For language")
    assert not release_edits(film)


def test_a_film_that_an_admin_added_keeps_its_kind():
    film = Film.objects.create(imdb_id=IMDB_ID, title="Salt Marsh")
    film.mark_edited(["title"])
    assert not release_edits(film)
    assert record_metadata(film, "omdb", kind="series").kind == "film"
