"""No label, old certificate or wrong id lets a harsh title clear a limit."""

import pytest

from ratings.answers.decision import decide_answer
from ratings.catalogue.metadata import record_aliases, record_metadata
from ratings.models import Alias, Film
from tests.factories import make_prediction

IMDB_ID = "tt0000101"
HEADER = "imdb_id,title,year,mpaa,other_certificate"


def get_ceiling(*prediction):
    film = Film.objects.get(pk=IMDB_ID)
    if prediction:
        make_prediction(film, *prediction)
    return decide_answer(film).ceiling


@pytest.mark.parametrize(
    ("label", "ceiling"),
    [
        *((label, "R") for label in ["FSK-18", "DE-18", "VM18", "SE: 15", "M/18", "GB:PG|IN:A"]),
        ("KR:Restricted Screening", "R"),
        ("M", "PG-13"),
        ("FSK-6", "PG"),
        ("FR:Tous publics", "PG"),
    ],
)
def test_a_label_raises_the_ceiling_of_mild_dialogue(import_csv, label, ceiling):
    assert "not recognised" not in import_csv(HEADER, f"{IMDB_ID},Reeds,2015,,{label}").output
    assert get_ceiling("G", "PG") == ceiling


def test_an_unknown_label_gets_one_notice(import_csv):
    result = import_csv(HEADER, f"{IMDB_ID},Reeds,2015,,Spicy", "tt0000102,Mud,2015,,Spicy")
    assert not result.failed
    assert result.output.count("'Spicy' is not recognised") == 1


@pytest.mark.parametrize("ratings", ["G,", "PG,", "GP,", "M,", ",M/PG", "GP,TV-PG"])
def test_an_old_rating_clears_no_pg_limit_until_a_prediction_does(import_csv, ratings):
    import_csv(HEADER, f"{IMDB_ID},Reeds,1970,{ratings}")
    assert get_ceiling() == "PG-13"
    assert get_ceiling("G", "PG") == "PG"
    assert get_ceiling("PG", "PG-13") == "PG-13"


@pytest.mark.parametrize(("ratings", "ceiling"), [("PG,X", "NC-17"), ("M,13+", "PG-13")])
def test_a_stricter_label_raises_an_old_rating(import_csv, ratings, ceiling):
    import_csv(HEADER, f"{IMDB_ID},Reeds,1972,{ratings}")
    assert get_ceiling() == get_ceiling("G", "PG") == ceiling


@pytest.mark.parametrize("is_same_file", [False, True])
def test_a_row_under_another_films_id_is_left_out(import_csv, is_same_file):
    rows = [f"{IMDB_ID},Night Knives,1998,,X", f"{IMDB_ID},Paper Boats,2016,G,"]
    if not is_same_file:
        import_csv(HEADER, rows.pop(0), name="first.csv")
    result = import_csv(HEADER, *rows)
    assert result.failed
    assert f"line {len(rows) + 1}: {IMDB_ID} is Night Knives (1998), not Paper" in result.output
    assert Film.objects.values_list("title", "certificate").get() == ("Night Knives", "")


@pytest.mark.parametrize(
    "row", ["Couteaux,1999", "Night Knives (Extended),2004", "Nachtmesser,2003", "Couteaux,"]
)
def test_a_row_is_taken_if_its_title_or_year_agrees(import_csv, row):
    record_metadata(IMDB_ID, "file:first.csv", title="Night Knives", year=1998)
    record_aliases("omdb", [(IMDB_ID, "Nachtmesser")])
    assert not import_csv(HEADER, f"{IMDB_ID},{row},R,").failed
    assert get_ceiling() == "R"


def test_a_file_can_replace_its_own_title_and_year(import_csv):
    import_csv(HEADER, f"{IMDB_ID},Paper Boats,2016,G,")
    assert not import_csv(HEADER, f"{IMDB_ID},Night Knives,1998,R,").failed
    assert (str(Film.objects.get()), get_ceiling()) == ("Night Knives (1998)", "R")


def test_a_service_reveals_a_wrong_id_that_was_imported_earlier(import_csv):
    import_csv(HEADER, f"{IMDB_ID},Paper Boats,2016,G,")
    record_metadata(IMDB_ID, "imdb_datasets", title="Night Knives", year=1998)
    assert (get_ceiling(), Alias.objects.count()) == (None, 0)


@pytest.mark.parametrize(("ours", "theirs"), [("R,", "PG,"), ("R,", "NR,"), (",TV-MA", ",TV-G")])
def test_a_file_never_lowers_the_rating_from_another_of_its_name(import_csv, ours, theirs):
    import_csv(HEADER, f"{IMDB_ID},Reeds,2009,{ours}", name="ours/films.csv")
    import_csv(HEADER, f"{IMDB_ID},Reeds,2009,{theirs}", name="theirs/films.csv")
    assert get_ceiling() == "R"


def test_a_file_cannot_remove_a_label_by_changing_the_kind(import_csv):
    import_csv(f"{HEADER},kind", f"{IMDB_ID},Reeds,2009,,TV-MA,series", name="series.csv")
    import_csv(HEADER, f"{IMDB_ID},Reeds,2009,G,")
    assert get_ceiling() == "R"
