"""Trains a miniature model on every kind of evidence."""

import csv
import random

import pytest
from click.testing import CliRunner

from ml.commands import train
from ml.manifest import read_manifest
from ml.model import load_model
from ml.rating import assess
from ml.scripts import read_file
from ml.training.joining import join_evidence
from ml.types import Facts
from tests.ml.factories import HARSH_PLOT, MILD_PLOT, NEUTRAL_LINES, format_srt, make_timed_script

EVIDENCE = {
    "PG": ("The puppy found a rainbow.", MILD_PLOT, "U", "TV-G"),
    "R": ("The gangster buried another damn witness.", HARSH_PLOT, "15", "TV-MA"),
}


def write_table(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory, rng = tmp_path_factory.mktemp("evidence"), random.Random(0)
    films, episodes, plots, certificates, catalogue = [], [], [], [], []
    for index in range(60):
        rating, imdb_id = ("PG", "R")[index % 2], f"tt{9_000_000 + index}"
        line, plot, label, tv_rating = EVIDENCE[rating]
        plots.append((imdb_id, plot, "test" if index < 2 else "train"))
        certificates.append((imdb_id, "GB", label))
        catalogue.append((imdb_id, f"Film {index}", 2010, rating))
        if index < 26:
            lines = rng.choices([*NEUTRAL_LINES, line], k=250)
            for name, minutes in ((f"{index}.srt", 90), (f"e{index}.srt", 22)):
                (directory / name).write_text(format_srt(make_timed_script(lines, minutes)))
            films.append((f"{index}.srt", imdb_id, rating))
            episodes.append((f"e{index}.srt", f"Series {index}", tv_rating))
    write_table(directory / "films.csv", "path,imdb_id,mpaa", films)
    write_table(directory / "episodes.csv", "path,series,tv_rating", episodes)
    write_table(directory / "plots.csv", "imdb_id,plot,split", plots)
    write_table(directory / "certificates.csv", "imdb_id,country,label", certificates)
    write_table(directory / "catalogue.csv", "imdb_id,title,year,mpaa", catalogue)
    return directory


def train_and_load(directory, *table_names):
    arguments = [directory / "films.csv", directory / "episodes.csv", "--epochs", 3]
    for name in ("catalogue", *table_names):
        arguments += [f"--{name}", directory / f"{name}.csv"]
    output_directory = directory / "-".join(table_names)
    result = CliRunner().invoke(
        train.command,
        [*map(str, arguments), "--out", str(output_directory)],
        catch_exceptions=False,
    )
    assert result.exit_code == 0, result.output
    return load_model(output_directory)


def test_one_command_trains_every_kind_of_evidence(directory):
    model = train_and_load(directory, "plots", "certificates")
    assert model.info.config["evidence"] == ["episodes", "plot", "certificates"]
    # The two films whose plots are in the test split are left out of the dialogue too.
    assert model.info.calibrated_on == 24
    assert model.info.figures["bases"]["Plot summary"]["films"] == 58
    for index, (rating, (_, plot, label, tv_rating)) in enumerate(EVIDENCE.items()):
        assert assess(model, None, Facts(plot=plot)).rating == rating
        assert assess(model, None, Facts(certificates=(("GB", label),))).rating == rating
        episode = read_file(directory / f"e{index}.srt")
        assert assess(model, episode, Facts(kind="episode")).tv_rating == tv_rating


def test_a_model_trained_without_plots_ignores_them(directory):
    model = train_and_load(directory, "certificates")
    assert assess(model, None, Facts(plot=MILD_PLOT)).status == "abstained"
    assert assess(model, None, Facts(certificates=(("GB", "15"),))).basis == ["certificates"]


def test_us_labels_are_never_joined_as_inputs(directory, tmp_path):
    table = write_table(tmp_path / "us.csv", "imdb_id,country,label", [("tt9000003", "us", "R")])
    rows = join_evidence(read_manifest(directory / "films.csv"), None, table, None)
    assert not any(row.certificates for row in rows)
