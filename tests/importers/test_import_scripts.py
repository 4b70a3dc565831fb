import pytest

from ratings.answers.decision import decide_answer
from ratings.catalogue.metadata import record_metadata
from ratings.models import CountryCertificate, Episode, Film, Job, Plot, Script, StaleTitle
from ratings.predictions.inputs import build_facts
from tests.factories import make_prediction

CUES = "".join(f"{n}\n00:0{n}:01,000 --> 00:0{n}:03,000\nMind the tide.\n\n" for n in range(1, 9))
EPISODE_HEADER = "path,series,imdb_id,year,season,episode,tv_rating"


@pytest.fixture
def import_manifest(run_command, tmp_path):
    (tmp_path / "a.srt").write_text(CUES)
    (tmp_path / "b.srt").write_text(CUES.replace("tide", "gap"))
    (tmp_path / "empty.srt").touch()

    def import_rows(*rows, header="path,imdb_id,title,year,genres,mpaa,other_certificate"):
        (tmp_path / "scripts.csv").write_text("\n".join([header, *rows]))
        return run_command("import_scripts", tmp_path / "scripts.csv")

    return import_rows


def test_a_missing_film_is_created_and_its_script_queued_once(import_manifest):
    for _ in range(2):
        assert not import_manifest("a.srt,tt0000101,Salt Marsh,2011,Drama|Crime,R,TV-14").failed
    script = Script.objects.get()
    film = script.film
    assert (str(film), film.genres) == ("Salt Marsh (2011)", "Drama|Crime")
    assert (film.certificate, film.label, script.content) == ("R", "TV-14", CUES.encode())
    assert Job.objects.get(kind="rate_script").key == str(script.pk)


def test_a_manifest_sets_only_missing_metadata(import_manifest):
    record_metadata("tt0000101", "file:films.csv", title="Salt Marsh", certificate="R")
    import_manifest("a.srt,tt0000101,salt marsh dvdrip,2011,,PG,")
    film = Film.objects.get()
    assert (film.title, film.year, film.certificate) == ("Salt Marsh", 2011, "R")


def test_a_title_and_year_can_replace_the_id(import_manifest):
    record_metadata("tt0000101", "omdb", title="Salt Marsh", year=2011)
    assert not import_manifest("a.srt,,Salt Marsh,2011,,,").failed
    assert Script.objects.get().film_id == "tt0000101"


@pytest.mark.parametrize(
    "row",
    [
        "gone.srt,tt0000102,Gone,,,,",
        "empty.srt,tt0000102,Empty,,,,",
        ".,tt0000102,Folder,,,,",
        "a.srt,102,Bad Id,,,,",
        "a.srt,,Unheard Of,2011,,,",
        "a.srt,tt0000102,Bad Year,soon,,,",
    ],
)
def test_an_invalid_row_is_reported_and_other_rows_are_imported(import_manifest, row):
    result = import_manifest(row, "a.srt,tt0000101,Salt Marsh,,,,")
    assert result.failed
    assert "line 2" in result.output
    assert Script.objects.get().film == Film.objects.get()


def test_a_script_under_another_films_id_is_left_out(import_manifest):
    record_metadata("tt0000101", "file:films.csv", title="Night Knives", year=2001)
    result = import_manifest("a.srt,tt0000101,Paper Boats,2014,,G,")
    assert result.failed
    assert "line 2: a.srt: tt0000101 is Night Knives (2001), not Paper Boats" in result.output
    assert (Script.objects.count(), Film.objects.get().certificate) == (0, "")


def test_a_row_may_have_a_plot_or_certificates_instead_of_a_path(import_manifest):
    result = import_manifest(
        ",tt0000101,An owl finds a hat.,,short",
        ",tt0000102,,GB:12A|FR:Tous publics,",
        header="path,imdb_id,plot,certificates,kind",
    )
    assert not result.failed
    assert Plot.objects.values_list("film", "text").get() == ("tt0000101", "An owl finds a hat.")
    assert sorted(map(str, CountryCertificate.objects.all())) == ["FR:Tous publics", "GB:12A"]
    assert StaleTitle.objects.count() == 2
    assert build_facts(Film.objects.get(pk="tt0000101")).kind == "short"


def test_episodes_are_stored_under_their_series(import_manifest):
    rows = ["a.srt,Reeds,tt0000101,2010,1,2,TV-14", "b.srt,Reeds,tt0000101,2010,,,TV-PG"]
    for _ in range(2):
        assert not import_manifest(*rows, header=EPISODE_HEADER).failed
    series = Film.objects.get()
    assert (str(series), series.kind, series.label) == ("Reeds (2010)", "series", "TV-14")
    assert [str(script.episode) for script in Script.objects.order_by("pk")] == ["S01E02", "b"]
    assert Episode.objects.count() == 2
    make_prediction(series, "R", script=Script.objects.earliest("pk"))
    assert decide_answer(series).ceiling == "R"


def test_a_series_title_and_year_can_replace_the_id(import_manifest):
    record_metadata("tt0000101", "omdb", title="Reeds", year=2010)
    record_metadata("tt0000102", "omdb", title="Reeds", year=2010, kind="series")
    assert not import_manifest("a.srt,Reeds,,2010,1,2,", header=EPISODE_HEADER).failed
    assert Episode.objects.get().series_id == "tt0000102"


@pytest.mark.parametrize(
    ("kind", "row", "message"),
    [
        ("series", "a.srt,,tt0000101,,,,", "is a series"),
        ("film", "a.srt,Reeds,tt0000101,2010,1,2,TV-Y", "is a film"),
    ],
)
def test_films_and_series_never_get_each_others_scripts(import_manifest, kind, row, message):
    record_metadata("tt0000101", "file:films.csv", title="Reeds", year=2010, kind=kind)
    assert message in import_manifest(row, header=EPISODE_HEADER).output
    assert not Script.objects.exists()
    assert Film.objects.values_list("kind", "label").get() == (kind, "")
