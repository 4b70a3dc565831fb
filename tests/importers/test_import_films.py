import gzip
import lzma
from itertools import permutations

import pytest

from ratings.answers.decision import decide_answer, decide_match_answer
from ratings.catalogue.matching import match_titles
from ratings.catalogue.metadata import record_metadata, release_edits
from ratings.catalogue.query import Query
from ratings.importers import csv_files
from ratings.models import Alias, Film, FinishedImport
from tests.factories import make_prediction, make_verdict

IMDB_ID = "tt0000101"
FULL_CSV = (
    "imdb_id,title,year,mpaa,other_certificate,genres,directors,runtime_minutes,imdb_votes",
    f"{IMDB_ID},Salt Marsh,2011,PG-13,TV-14,Drama|Mystery,Ada Quill,101,5400",
)


def get_stored_values(*fields):
    return Film.objects.values_list(*fields).get(pk=IMDB_ID)


def test_every_column_is_stored_with_its_source(import_csv):
    assert not import_csv(*FULL_CSV).failed
    assert get_stored_values(
        "title", "year", "kind", "certificate", "label", "genres", "votes"
    ) == (("Salt Marsh", 2011, "film", "PG-13", "TV-14", "Drama|Mystery", 5400))
    assert Film.objects.get().provenance["certificate"].startswith("file:films.csv#")


@pytest.mark.parametrize("opener", [gzip.open, lzma.open])
def test_a_compressed_file_needs_only_ids_and_titles(run_command, tmp_path, opener):
    with opener(tmp_path / "list", "wt") as file:
        file.write(f"imdb_id,title\n{IMDB_ID},None\ntt0000102,NA\n")
    assert not run_command("import_films", tmp_path / "list").failed
    assert [str(film) for film in Film.objects.order_by("pk")] == ["None", "NA"]


def test_spreadsheet_formatting_gives_the_same_metadata(import_csv):
    result = import_csv(
        "My films",
        "IMDb ID;Title;Year;MPAA;Other certificate;Kind;IMDb votes;Runtime minutes;Seen",
        f"https://www.imdb.com/title/{IMDB_ID}/;"
        " Salt  Marsh ;2011.0;pg13;tv ma;Movie;5.400;N/A;yes",
    )
    assert not result.failed
    assert "Columns not read: seen" in result.output
    assert get_stored_values(
        "title", "year", "certificate", "label", "votes", "runtime_minutes"
    ) == (("Salt Marsh", 2011, "PG-13", "TV-MA", 5400, None))


def test_a_series_may_give_its_years_and_put_its_label_under_mpaa(import_csv):
    import_csv("imdb_id,title,year,kind,mpaa", f"{IMDB_ID},Salt Marsh,2011–2014,TV Series,TV-MA")
    assert get_stored_values("year", "end_year", "certificate", "label") == (
        2011,
        2014,
        "",
        "TV-MA",
    )


def test_importing_again_changes_nothing(import_csv):
    import_csv(*FULL_CSV)
    before = list(Film.objects.values())
    assert "new: 0" in import_csv(*FULL_CSV).output
    assert list(Film.objects.values()) == before


@pytest.mark.parametrize("name", ["films.csv", "other.csv"])
def test_an_empty_cell_erases_nothing(import_csv, name):
    import_csv(FULL_CSV[0] + ",kind", FULL_CSV[1] + ",series")
    fields = ("year", "kind", "certificate", "label", "genres", "directors", "votes")
    before = get_stored_values(*fields)
    import_csv(FULL_CSV[0] + ",kind", f"{IMDB_ID},Salt Marsh,,,,,,,,", name=name)
    assert get_stored_values(*fields) == before


@pytest.mark.parametrize(
    "row",
    [
        "101,No Prefix,2011,R,",
        "tt0000102,,2011,R,",
        "tt0000102,Soon,next year,R,",
        "tt0000102,Far Off,99999,R,",
        "tt0000102,Scored,2011,7,",
        "tt0000102,Odd,2011,R,podcast",
        "tt0000102,One, Two,2011,R,film",
        'tt0000102,"Unclosed,2011,R,',
        f"tt0000102,{'long' * 100},2011,R,",
    ],
)
def test_an_invalid_row_is_reported_and_other_rows_are_imported(import_csv, row):
    result = import_csv(
        "imdb_id,title,year,mpaa,kind", f"{IMDB_ID},First,2011,R,", row, "tt0000103,Last,2012,G,"
    )
    assert result.failed
    assert "line 3" in result.output
    assert sorted(Film.objects.values_list("title", flat=True)) == ["First", "Last"]


def test_rows_before_file_corruption_are_kept(import_csv):
    result = import_csv(
        "imdb_id,title", *(f"tt{n:07},Film {n}" for n in range(1, 61)), "x" * 200_000
    )
    assert result.failed
    assert "What came before is kept" in result.output
    assert Film.objects.count() == 60


def test_a_missing_file_or_header_is_reported(run_command, import_csv, tmp_path):
    assert "nowhere.csv" in run_command("import_films", tmp_path / "nowhere.csv").output
    assert "imdb_id, title" in import_csv("id,name", "1,Salt Marsh").output


def test_aliases_are_stored_once_and_only_for_known_titles(run_command, import_csv, tmp_path):
    import_csv(*FULL_CSV)
    (tmp_path / "aka.csv").write_text(f"imdb_id,title\n{IMDB_ID},Marais salant\ntt0000999,Stray\n")
    for _ in range(2):
        result = run_command(
            "import_films", tmp_path / "films.csv", "--aliases", tmp_path / "aka.csv"
        )
    assert "not in the catalogue: 1" in result.output
    assert [str(alias) for alias in Alias.objects.all()] == ["Marais salant"]


@pytest.mark.parametrize("order", list(permutations(["PG", "R", "G"])))
def test_the_strictest_certificate_wins_in_any_order(import_csv, order):
    for certificate in order:
        row = f"{IMDB_ID},Salt Marsh,{certificate},Rated {certificate} for mud."
        import_csv("imdb_id,title,mpaa,rating_reason", row, name=f"{certificate}.csv")
    assert get_stored_values("certificate", "certificate_reason") == ("R", "Rated R for mud.")


@pytest.mark.parametrize("buffer_rows", [1, 1000])
@pytest.mark.parametrize("order", list(permutations(["PG,TV-MA", "R,TV-G"])))
def test_an_id_listed_twice_gets_its_strictest_ratings(import_csv, monkeypatch, order, buffer_rows):
    monkeypatch.setattr(csv_files, "SORT_BUFFER_ROWS", buffer_rows)
    import_csv(
        "imdb_id,title,mpaa,other_certificate",
        *(f"{IMDB_ID},Salt Marsh,{cells}" for cells in order),
    )
    assert get_stored_values("certificate", "label") == ("R", "TV-MA")


def test_a_file_can_correct_itself(import_csv):
    import_csv("imdb_id,title,mpaa", f"{IMDB_ID},Slat Marsh,R")
    import_csv("imdb_id,title,mpaa", f"{IMDB_ID},Salt Marsh,PG")
    assert get_stored_values("title", "certificate") == ("Salt Marsh", "PG")
    assert match_titles([Query("Salt Marsh")])[0].films


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "film, rating", [("Salt Marsh,2011,R", "R"), ("Salt Marsh,1998,", None), ("Ooze,2011,", None)]
)
def test_a_film_does_not_get_the_label_of_a_series_with_its_id(import_csv, step, film, rating):
    files = {
        "films.csv": (
            "imdb_id,title,year,mpaa",
            f"{IMDB_ID},{film}",
            "tt0000102,Salt Marsh,1960,G",
        ),
        "tv.csv": (
            "imdb_id,title,year,kind,other_certificate",
            f"{IMDB_ID},Salt Marsh,2011,series,TV-Y",
        ),
    }
    for name in list(files)[::step]:
        import_csv(*files[name], name=name)
    assert get_stored_values("kind", "label") == ("film", "")
    assert decide_answer(Film.objects.get(pk=IMDB_ID)).rating == rating

    FinishedImport("imdb", 1).save()
    [match] = match_titles([Query("Salt Marsh")])
    assert decide_match_answer(match.films, match.edition, match.uncertain).ceiling is None


@pytest.mark.parametrize("order", list(permutations(["omdb", "file:a.csv"])))
def test_a_services_kind_overrides_a_files(db, order):
    metadata_by_source = {
        "omdb": {"kind": "series", "label": "TV-PG"},
        "file:a.csv": {"certificate": "R"},
    }
    for source in order:
        film = record_metadata(IMDB_ID, source, title="Salt Marsh", **metadata_by_source[source])
    assert (film.kind, decide_answer(film).ceiling) == ("series", "R")


def test_a_series_that_a_service_confirms_is_no_longer_uncertain(db):
    record_metadata(IMDB_ID, "file:a.csv", title="Salt Marsh", year=2011, certificate="PG")
    record_metadata(IMDB_ID, "file:b.csv", title="Salt Marsh", year=2011, kind="series")
    assert match_titles([Query("Salt Marsh", 2011)])[0].uncertain
    record_metadata(IMDB_ID, "omdb", kind="series")
    assert not match_titles([Query("Salt Marsh", 2011)])[0].uncertain


def test_admin_edits_override_imports_until_released(import_csv):
    import_csv(*FULL_CSV)
    film = Film.objects.get()
    film.title, film.certificate = "The Salt Marsh Affair", ""
    film.save(update_fields=["title", "certificate"])
    film.mark_edited(["title", "certificate"])

    import_csv("imdb_id,title,mpaa,year", f"{IMDB_ID},Salt Marsh,R,2012")
    record_metadata(film, "omdb", certificate="R", title="Saltmarsh")
    assert (film.title, film.certificate, film.year) == ("The Salt Marsh Affair", "", 2012)
    assert sorted(film.edited_fields) == ["certificate", "title"]
    assert match_titles([Query("Salt Marsh Affair")])[0].films == [film]

    release_edits(film)
    assert (film.title, film.certificate, film.edited_fields) == ("Saltmarsh", "R", [])


def test_predictions_and_verdicts_survive_an_import(import_csv):
    film = record_metadata(IMDB_ID, "omdb", title="Salt Marsh")
    prediction, verdict = make_prediction(film), make_verdict(film)
    import_csv(*FULL_CSV)
    assert get_stored_values("prediction", "verdict", "votes") == (prediction.pk, verdict.pk, 5400)
