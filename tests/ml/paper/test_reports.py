import re
from collections import Counter

import numpy as np
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from benchmarks.paper import main as benchmark
from ml.commands.analyse import command
from ml.paper.analysis import aggregation
from ml.paper.analysis.aggregation import FilmAnalysis
from ml.training import train_model


@pytest.fixture(scope="module")
def models_directory(rows, options, tmp_path_factory):
    directory = tmp_path_factory.mktemp("models")
    for name in ("lstm", "svm"):
        train_model(name, rows, directory / name, options)
    return directory


def run_analyse(manifest, model, output_path, *extra_arguments):
    arguments = [manifest, "--model", model, "--out", output_path, *extra_arguments]
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def test_the_report_contains_every_analysis_and_is_self_contained(
    manifest, models_directory, options, tmp_path
):
    run_analyse(
        manifest,
        models_directory / "lstm",
        tmp_path / "report.html",
        "--bad-words",
        options.bad_words,
    )

    page = BeautifulSoup((tmp_path / "report.html").read_bytes(), "html.parser")
    assert len(page("figure")) == 6 and len(page("img")) == 16
    assert all(image["src"].startswith("data:") for image in page("img"))
    assert not page(["script", "link"])
    assert [caption.text for caption in page("caption")][:2] == ["True positives", "Errors"]
    assert "damn" in page("table")[-1].find("th", string="PG-13").find_next("td").text
    assert "8 films of the test split" in page.text and "under 18" in page.text


def test_the_report_omits_genres_and_attention_when_unavailable(rows, models_directory, tmp_path):
    manifest = tmp_path / "<b>bare.csv"
    manifest.write_text(f"path,mpaa\n{rows[0].path},G\n")

    assert run_analyse(manifest, models_directory / "svm", tmp_path / "report.html").exit_code == 0

    text = BeautifulSoup((tmp_path / "report.html").read_bytes(), "html.parser").text
    assert "no attention" in text and "no genres" in text and "<b>bare.csv" in text


def test_an_empty_split_is_named(manifest, models_directory, tmp_path):
    result = run_analyse(
        manifest, models_directory / "svm", tmp_path / "report.html", "--split", "later"
    )

    assert result.exit_code == 1 and "'later'" in result.output


def test_statistics_separate_correct_and_incorrect_predictions():
    def make_analysis(actual, predicted, word, emotion):
        words, attention = Counter({word: 1, "the": 3}), Counter({word: 0.9, "the": 0.1})
        return FilmAnalysis(("Drama",), actual, predicted, words, np.array([emotion]), attention)

    analyses = [
        make_analysis(3, 3, "kill", 2.0),
        make_analysis(3, 3, "kill", 4.0),
        make_analysis(3, 0, "hug", 7.0),
    ]

    assert aggregation.compute_mean_emotions(analyses)[:, 3, 0].tolist() == [3, 7]
    assert aggregation.get_top_attention_words(analyses) == {
        "right": [[], [], [], ["kill", "the"]],
        "wrong": [["hug", "the"], [], [], []],
    }
    assert aggregation.compute_f1_by_genre(analyses) == {"Drama (3)": 80}
    top, percentages = aggregation.summarize_bad_words(analyses, {"kill"}.__contains__)
    assert top[3] == ["kill"] and percentages == {"R": pytest.approx(100 * 2 / 12)}


def test_the_benchmark_table_lists_measured_and_published_f1(manifest, models_directory):
    result = CliRunner().invoke(
        benchmark, [str(manifest), str(models_directory)], catch_exceptions=False
    )

    assert re.search(r"\| `svm` \| 100\.0 \(100\.0–100\.0\) \|.*\| 71\.93 \|", result.stdout)
    assert "Shipped, with the year" in result.stdout and "`cnn`" not in result.stdout
