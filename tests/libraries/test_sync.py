"""The rules that do not depend on the adapter."""

import pytest
from django.core.management import CommandError

from ratings.answers.decision import decide_answer
from ratings.libraries.syncing import open_session
from ratings.models import Alias, Demand, Film, Job, Script, Season
from ratings.models.libraries import Library
from ratings.predictions.evidence import PlotText, store_plots
from ratings.predictions.scripts import store_script
from tests.acquisition.subtitles import SPANISH, build_srt
from tests.factories import make_film, make_verdict
from tests.libraries.helpers import (
    HARSH,
    MIDDLING,
    MILD,
    build_subtitles,
    get_own_tags,
    run_library,
    sync_library,
)


def test_a_catalogue_title_gets_the_same_answer_as_on_the_dashboard(directory):
    film = make_film("Night Ferry")
    directory.add(film.title, subtitles=HARSH)
    assert sync_library()[film.title]["imdb_id"] == film.pk
    assert decide_answer(Film.objects.get()).ceiling == "R"
    assert Script.objects.get().content == HARSH
    assert not Job.objects.exists()


def test_catalogue_evidence_is_rated_without_a_worker(directory):
    certified = make_film("Certified", certificate="R")
    summarized, imported, unknown = map(make_film, ("Summarized", "Imported", "Unknown"))
    store_plots([PlotText(summarized.pk, "There is a massacre.")], "test", is_trusted=True)
    store_script(imported, MIDDLING, "import")
    item = directory.add(certified.title, imdb_id=certified.pk, subtitles=MILD)
    for film in (summarized, imported, unknown):
        directory.add(film.title, imdb_id=film.pk)
    rows = sync_library("--apply")
    assert {title: (row["proposed"], row["basis"]) for title, row in rows.items()} == {
        "Certified": ("R", ["certificate"]),
        "Summarized": ("R", ["plot"]),
        "Imported": ("PG-13", ["dialogue"]),
        "Unknown": (None, []),
    }
    assert get_own_tags(directory.get(item)) == {"matinee-age-17"}
    assert list(Demand.objects.values_list("film", flat=True)) == [unknown.pk]


@pytest.mark.parametrize(
    "fields",
    [
        {"title": "Another Film"},
        {"title": "Night Ferry 2"},
        {"year": 1999},
        {"kind": "series", "label": "TV-G"},
        {"runtime_minutes": 30},
    ],
)
def test_an_id_of_another_title_is_ignored(directory, fields):
    film = make_film(**{"title": "Night Ferry", "certificate": "G"} | fields)
    directory.add("Night Ferry", imdb_id=film.pk, subtitles=HARSH, runtime_minutes=95)
    row = sync_library()["Night Ferry"]
    assert (row["proposed"], row["imdb_id"]) == ("R", None)
    assert film.title in row["note"]
    assert not Script.objects.exists()


@pytest.mark.parametrize("name", ["Nachtfähre", "The Night Ferry", "Night Ferry: The Crossing"])
def test_an_id_is_accepted_under_another_name_of_its_title(directory, name):
    film = make_film("Night Ferry", certificate="R")
    Alias.objects.create(film=film, title="Nachtfähre")
    directory.add(name, imdb_id=film.pk)
    assert sync_library()[name]["proposed"] == "R"


def test_namesakes_give_no_rating(directory):
    for certificate in ("G", "R"):
        make_film("Fog", certificate=certificate, votes=50_000)
    directory.add("Fog")
    assert sync_library()["Fog"]["action"] == "unrated"


@pytest.mark.parametrize(
    ("subtitles", "expected"), [(None, None), (MILD, "PG-13"), (HARSH, "R")], ids=range(3)
)
def test_the_certificate_is_only_a_floor_for_an_unrated_cut(directory, subtitles, expected):
    film = make_film("Night Ferry", certificate="PG-13")
    directory.add("Night Ferry (Unrated)", imdb_id=film.pk, subtitles=subtitles)
    assert sync_library()["Night Ferry (Unrated)"]["proposed"] == expected
    assert not Script.objects.exists()


def test_unusable_subtitles_are_not_stored_with_a_title_that_has_a_plot(directory):
    film = make_film("Night Ferry")
    store_plots([PlotText(film.pk, "There is a massacre.")], "test", is_trusted=True)
    directory.add(film.title, imdb_id=film.pk, subtitles=build_subtitles(minutes=20))
    assert sync_library()[film.title]["basis"] == ["plot"]
    assert not Script.objects.exists()


def test_partial_or_foreign_subtitles_give_no_rating(directory):
    directory.add("Partial", subtitles=build_subtitles(minutes=70), runtime_minutes=140)
    directory.add("Foreign", subtitles=build_srt(lines=SPANISH))
    rows = sync_library("--apply")
    assert {row["action"] for row in rows.values()} == {"unrated"}
    assert "of 140" in rows["Partial"]["note"] and "Spanish" in rows["Foreign"]["note"]


@pytest.mark.parametrize(
    ("current", "subtitles", "action", "proposed"),
    [
        *((text, MILD, "write", "PG") for text in ("Not Rated", "N/A", "US:NR", "Rated NR")),
        *((text, MILD, "keep", None) for text in ("Rated R", "FSK-16", "Australia:M", "gb/15")),
        ("FR:Tous publics", MILD, "keep", None),
        ("G", MILD, "keep", None),
        ("r", MILD, "write", "R"),
        ("PG-13 (predicted)", MILD, "write", "PG-13"),
        ("Grown-ups only", MILD, "review", "PG"),
        ("PG", HARSH, "review", "R"),
        ("Approved", HARSH, "review", "R"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_existing_ratings(directory, current, subtitles, action, proposed):
    directory.add("Film", rating=current, subtitles=subtitles)
    row = sync_library()["Film"]
    assert (row["action"], row["proposed"]) == (action, proposed)


def test_an_old_pg_is_raised_only_once_accepted_and_never_below_its_own_value(directory):
    film = make_film("Shark Season", year=1975, certificate="PG")
    item = directory.add(film.title, year=1975, imdb_id=film.pk, rating="PG", subtitles=HARSH)
    row = sync_library("--apply")[film.title]
    assert (row["action"], directory.get(item).rating) == ("review", "PG")
    sync_library("--apply", "--accept", row["id"])
    assert directory.get(item).rating == "R"
    assert "matinee-predicted" in get_own_tags(directory.get(item))

    make_verdict(film, "G", sets_aside_certificate=True)
    sync_library("--apply")
    assert (directory.get(item).rating, get_own_tags(directory.get(item))) == ("PG", set())


def test_a_verdict_makes_an_existing_rating_too_mild(directory):
    film = make_film("Night Ferry")
    make_verdict(film, "R")
    directory.add(film.title, imdb_id=film.pk, rating="PG-13")
    assert sync_library()[film.title]["proposed"] == "R"


def test_replaced_subtitles_replace_their_script(directory):
    film = make_film("Harbour Lights")
    item = directory.add(film.title, imdb_id=film.pk, subtitles=HARSH)
    sync_library("--apply")
    directory.edit(item, subtitles=MILD)
    sync_library("--apply")
    assert (directory.get(item).rating, Script.objects.get().content) == ("PG", MILD)


@pytest.mark.parametrize(("subtitles", "expected"), [(MILD, ""), (HARSH, "R")], ids=["PG", "R"])
def test_only_a_mild_rating_is_withdrawn_with_its_evidence(directory, subtitles, expected):
    film = make_film("Harbour Lights")
    item = directory.add(film.title, imdb_id=film.pk, subtitles=subtitles)
    sync_library("--apply")
    Script.objects.update(rejected=True)
    Film.objects.update(prediction=None)
    sync_library("--apply")
    assert directory.get(item).rating == expected


def test_an_episode_is_never_rated_below_the_rating_that_it_inherits(directory):
    series = directory.add("Lantern Bay", kind="series", rating="TV-MA")
    directory.add("Pilot", series, season=1, episode=1, subtitles=MILD)
    row = sync_library()["Pilot"]
    assert (row["proposed"], row["note"]) == ("TV-MA", "Its series is rated TV-MA.")
    assert "matinee-age-17" in row["tags"]


def test_a_series_is_never_rated_below_an_episode(directory):
    series = directory.add("Lantern Bay", kind="series")
    directory.add("Pilot", series, season=1, episode=1, subtitles=MILD, rating="TV-MA")
    assert sync_library()["Lantern Bay"]["proposed"] == "TV-MA"


def test_one_mild_episode_does_not_rate_the_others(directory):
    series = directory.add("Lantern Bay", kind="series")
    directory.add("Pilot", series, season=1, episode=1, subtitles=MILD)
    directory.add("Finale", series, season=1, episode=2)
    proposed = {title: row["proposed"] for title, row in sync_library().items()}
    assert proposed == {"Lantern Bay": None, "Pilot": "TV-PG", "Finale": None}


@pytest.mark.parametrize(("end_year", "season_count"), [(None, 0), (2018, 0), (2016, 2)])
def test_seasons_are_recorded_only_for_a_whole_series(directory, end_year, season_count):
    film = make_film("Lantern Bay", kind="series", end_year=end_year)
    series = directory.add(film.title, kind="series", imdb_id=film.pk)
    for season in (1, 2):
        subtitles = build_subtitles(f"picnic {season}")
        directory.add(
            f"E{season}", series, season=season, episode=1, year=2014 + season, subtitles=subtitles
        )
    assert sync_library()[film.title]["proposed"] == "TV-PG"
    assert Season.objects.count() == season_count
    assert film.episodes.exclude(prediction=None).count() == 2
    assert decide_answer(Film.objects.get()).ceiling == ("PG" if season_count else None)


def test_a_series_gets_its_own_tv_label(directory):
    film = make_film("Lantern Bay", kind="series", label="TV-Y7")
    series = directory.add(film.title, kind="series", imdb_id=film.pk)
    directory.add("Pilot", series, season=1, episode=1)
    assert {row["proposed"] for row in sync_library().values()} == {"TV-Y7"}


def test_rated_items_are_tagged_only_on_request(directory):
    item = directory.add("Quiet Quay", rating="R", subtitles=MILD)
    original = directory.dump()
    for flag, expected in (("--tag-rated", {"matinee-age-17"}), ("--no-tag-rated", set())):
        run_library("change", "home", flag)
        sync_library("--apply")
        assert (directory.get(item).rating, get_own_tags(directory.get(item))) == ("R", expected)
    assert directory.dump() == original


def test_an_excluded_item_stays_excluded(directory):
    item = directory.add("Harbour Lights", subtitles=MILD)
    item_id = sync_library()[item.title]["id"]
    sync_library("--exclude", item_id)
    assert "excluded" in run_library("sync", "home", "--apply").stdout
    assert directory.get(item).rating == ""
    sync_library("--include", item_id, "--apply")
    assert directory.get(item).rating == "PG"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sync", "attic"], "no library named"),
        (["sync", "home", "--accept", "nothing"], "no item with the id"),
        (["add", "home", "--type", "directory", "--path", "."], "already exists"),
        (["add", "new", "--type", "directory"], "takes --path"),
        (["add", "new", "--type", "plex", "--path", "."], "takes --url"),
        (["add", "new", "--type", "plex", "--url", "localhost"], "http://"),
        (["change", "home", "--every", "-1"], "greater than or equal to 0"),
    ],
)
def test_invalid_arguments(directory, arguments, message):
    with pytest.raises(CommandError, match=message):
        run_library(*arguments)


def test_concurrent_syncs_are_refused(directory):
    with open_session(Library.objects.get(), print), pytest.raises(CommandError, match="running"):
        sync_library()
