from collections import Counter

import pytest
from django.core.management import CommandError
from django.utils import timezone

from ml.manifest import read_manifest
from ratings.models import Prediction
from ratings.predictions.evidence import PlotText, store_certificates, store_plots
from ratings.predictions.scripts import store_script
from ratings.retraining.manifests import assign_split, find_manifest
from tests.factories import (
    make_episode_prediction,
    make_film,
    make_prediction,
    make_script,
    make_verdict,
)
from tests.retraining.helpers import run_models_command


def make_film_with_script(**fields):
    film = make_film(**fields)
    make_script(film)
    return film


def build_and_read_manifest(*options, name="ours"):
    run_models_command("build", "--name", name, *options)
    return read_manifest(find_manifest(name))


def test_only_certificates_and_verdicts_become_labels():
    certified = make_film_with_script(certificate="PG", genres="Drama|War", guide_levels={"sex": 2})
    reviewed, corrected, set_aside = (
        make_film_with_script(),
        make_film_with_script(certificate="G"),
        make_film_with_script(certificate="G"),
    )
    make_verdict(reviewed, "R")
    make_verdict(corrected, "PG-13", sets_aside_certificate=True)
    make_verdict(set_aside, "", sets_aside_certificate=True)
    make_prediction(set_aside, "PG")
    make_prediction(make_film(), "PG")
    make_film_with_script(label="TV-MA")
    make_film_with_script(certificate="R", kind="series")
    make_film(certificate="R")

    rows = {row.imdb_id: row for row in build_and_read_manifest()}

    labels = {imdb_id: row.mpaa for imdb_id, row in rows.items()}
    assert labels == {certified.pk: "PG", reviewed.pk: "R", corrected.pk: "PG-13"}
    row = rows[certified.pk]
    assert (row.year, row.genres, row.topics) == (2015, ("Drama", "War"), {"sex": 2})
    assert row.path.read_bytes() == certified.scripts.get().content
    assert rows[reviewed.pk].year == timezone.now().year


def test_a_film_gives_one_script_and_never_a_rejected_or_unreadable_one():
    film = make_film_with_script(certificate="R")
    good, rejected, unreadable = (make_script(film) for _ in range(3))
    film.scripts.filter(pk=rejected.pk).update(rejected=True)
    make_prediction(film, script=unreadable)
    Prediction.objects.update(status="error", basis="")
    make_prediction(film, script=make_script(film))
    Prediction.objects.filter(status="rated").update(basis="plot")

    assert [row.path.read_bytes() for row in build_and_read_manifest()] == [good.content]


def test_adding_films_moves_none_to_another_split():
    for _ in range(20):
        make_film_with_script(certificate="PG")
    before = {row.imdb_id: row.split for row in build_and_read_manifest()}
    for number in range(20):
        make_film_with_script(certificate="R", imdb_id=f"tt{number:07}")

    after = {row.imdb_id: row.split for row in build_and_read_manifest(name="larger")}
    assert before.items() < after.items()


def test_splits_are_eighty_ten_ten_and_the_same_in_every_release():
    sizes = Counter(assign_split(f"tt{number:07}") for number in range(5000))

    assert sizes == {"dev": 518, "test": 512, "train": 3970}


def test_a_film_in_both_keeps_the_stored_rating_and_the_joined_split(manifest):
    joined_rows = read_manifest(manifest)
    duplicate = next(row for row in joined_rows if row.split == "test" != assign_split(row.imdb_id))
    make_verdict(make_film_with_script(imdb_id=duplicate.imdb_id), "NC-17")
    make_film_with_script(certificate="PG")

    rows = build_and_read_manifest("--join", manifest, "--join", manifest)

    assert len(rows) == len(joined_rows) + 1 and all(row.path.is_file() for row in rows)
    assert [(row.mpaa, row.split) for row in rows if row.imdb_id == duplicate.imdb_id] == [
        ("NC-17", "test")
    ]


def test_a_joined_file_without_an_id_is_recognised_by_its_content(tmp_path):
    (tmp_path / "a.srt").write_bytes(b"the same file")
    (tmp_path / "other.csv").write_text("path,mpaa,split\na.srt,PG,dev\n")
    store_script(film := make_film(certificate="R"), b"the same file", "upload")

    rows = build_and_read_manifest("--join", tmp_path / "other.csv")

    assert [(row.imdb_id, row.mpaa, row.split) for row in rows] == [(film.pk, "R", "dev")]


def test_a_title_cannot_become_a_spreadsheet_formula():
    make_film_with_script(title='=HYPERLINK("x"), too', certificate="PG")

    assert build_and_read_manifest()[0].title == '\'=HYPERLINK("x"), too'


def test_errors_name_their_cause_and_write_no_manifest(tmp_path):
    (tmp_path / "other.csv").write_text("path,mpaa\ngone.srt,PG\n")
    for options, cause in [
        ([], "No stored film"),
        (["--join", tmp_path / "other.csv"], "gone.srt"),
        (["--join", tmp_path / "none.csv"], "no manifest"),
        (["--name", "../outside"], "cannot be a name"),
    ]:
        with pytest.raises(CommandError, match=cause):
            run_models_command("build", *options)

    assert "Manifests: none" in run_models_command("list")


def test_an_existing_name_is_refused():
    make_film_with_script(certificate="PG")
    rows = build_and_read_manifest()
    make_film_with_script(certificate="R")
    with pytest.raises(CommandError, match="already a manifest"):
        build_and_read_manifest(name="OURS")
    assert read_manifest(find_manifest("ours")) == rows


def test_plots_certificates_and_guide_levels_are_written():
    film, unrated = make_film(certificate="PG", guide_levels={"sex": 1}), make_film()
    short = make_film_with_script(certificate="G", runtime_minutes=20)
    text = 'A ship, the "Gull", arrives.\nIt sinks.'
    store_plots([PlotText(film.pk, text), PlotText(unrated.pk, text)], "admin", is_trusted=True)
    store_certificates([(film.pk, "GB", "12A"), (film.pk, "FR", "Tous publics")], "wikidata")

    rows = {row.imdb_id: row for row in build_and_read_manifest()}

    assert rows.keys() == {film.pk, short.pk} and rows[short.pk].kind == "short"
    row = rows[film.pk]
    assert (row.path, row.plot, row.mpaa, row.topics) == (None, text, "PG", {"sex": 1})
    assert set(row.certificates) == {("GB", "12A"), ("FR", "Tous publics")}


def test_a_labelled_series_gives_a_row_per_episode_in_one_split():
    series = make_film(kind="series", label="TV-PG")
    for number in range(1, 4):
        make_episode_prediction(series, 1, number)
    make_episode_prediction(make_film(kind="series"), 1, 1)

    rows = build_and_read_manifest()

    assert sorted((row.season, row.episode) for row in rows) == [(1, 1), (1, 2), (1, 3)]
    assert len({(row.series, row.kind, row.split) for row in rows}) == 1
    assert rows[0].tv_rating == "TV-PG" and rows[0].mpaa is None


def test_joined_rows_keep_their_evidence_and_episodes_split_by_series(tmp_path):
    film = make_film_with_script(certificate="R")
    lines = [
        "path,imdb_id,mpaa,plot,certificates,series,season,episode,tv_rating",
        f",{film.pk},PG,A ship sinks.,GB:15,,,,",
        ",,TV-G,A ship arrives.,,,,,",
    ]
    for number in range(12):
        (tmp_path / f"{number}.srt").write_text(f"Episode {number}")
        lines.append(f"{number}.srt,,,,,Quay,1,{number if number % 2 else ''},TV-14")
    (tmp_path / "other.csv").write_text("\n".join(lines))

    stored, plot_only, *episodes = build_and_read_manifest("--join", tmp_path / "other.csv")

    assert (stored.mpaa, stored.plot, stored.certificates) == (
        "R",
        "A ship sinks.",
        (("GB", "15"),),
    )
    assert stored.path.is_file() and (plot_only.path, plot_only.other_certificate) == (None, "TV-G")
    assert len(episodes) == 12
    assert {(row.tv_rating, row.split) for row in episodes} == {("TV-14", episodes[0].split)}
