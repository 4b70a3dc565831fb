import csv
import io
import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from ml.commands.rate import command
from ml.rating import assess_metadata
from ml.samples import MILD, MODERATE, STRONG
from ml.scripts import read_file
from ml.storage import SHIPPED_MODEL_DIRECTORY
from ml.types import DIALOGUE_DISCLAIMER, format_disclaimer
from tests.ml.factories import HARSH_PLOT
from tests.ml.scripts.writers import build_zip, write_srt, write_video


def invoke_rate(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def invoke_rate_json(*arguments):
    return [json.loads(line) for line in invoke_rate(*arguments, "--json").stdout.splitlines()]


def test_the_report_says_likely_masks_profanity_and_states_the_limitation():
    result = invoke_rate(STRONG.path)
    assert result.exit_code == 0
    assert f"{STRONG.path}: Likely R\n" in result.stdout
    assert DIALOGUE_DISCLAIMER in result.stdout
    assert "f***" in result.stdout
    assert "fuck" not in result.stdout.lower()


def test_json_has_the_documented_fields():
    [result] = invoke_rate_json(STRONG.path, "--genre", "Crime")
    assert (result["path"], result["status"]) == (str(STRONG.path), "rated")
    assert (result["rating"], result["ceiling"], result["reason"]) == ("R", "R", None)
    assert list(result["probabilities"]) == ["G", "PG", "PG-13", "R"]
    assert result["topics"]["profanity"] >= 2
    assert result["evidence"][0].keys() >= {"at", "text", "topic"}
    assert result["model"].startswith("matinee-")


def test_an_unreadable_file_does_not_stop_the_rest_but_sets_the_exit_status(tmp_path):
    short = tmp_path / "short.srt"
    short.write_text(write_srt([(1, "Good morning to you.")]))
    paths = [tmp_path / "missing.srt", short, MILD.path]
    results = invoke_rate_json(*paths)
    assert [result["status"] for result in results] == ["error", "abstained", "rated"]
    assert all(result["reason"] and result["rating"] is None for result in results[:2])
    assert [invoke_rate(*paths).exit_code, invoke_rate(*paths[1:]).exit_code] == [1, 0]


def test_a_target_lists_the_lines_to_cut(tmp_path):
    script = read_file(MILD.path)
    cues = list(zip(script.positions, script.lines, strict=True))
    cues[5] = (cues[5][0], "Fuck the pie.")
    (path := tmp_path / "film.srt").write_text(write_srt(cues))
    [result] = invoke_rate_json(path, "--target", "pg")
    assert "Fuck the pie." in [line["text"] for line in result["lines_to_cut"]]
    assert "Lines to cut or soften" in invoke_rate(path, "--target", "PG").stdout


def test_a_manifest_is_rated_in_order_by_today_s_standard_unless_as_issued(tmp_path):
    shutil.copy(MODERATE.path, tmp_path / "a.srt")
    (manifest := tmp_path / "films.csv").write_text("path,year\na.srt,1975\n./a.srt,\n")
    dated, undated = invoke_rate_json("--manifest", manifest)
    assert (dated["path"], undated["path"]) == ("a.srt", "./a.srt")
    assert dated["probabilities"] == undated["probabilities"]
    as_issued, _ = invoke_rate_json("--manifest", manifest, "--as-issued")
    assert as_issued["probabilities"] != dated["probabilities"]


def test_a_directory_gives_a_row_for_each_film_from_its_sidecar_or_its_own_track(tmp_path):
    strong = read_file(STRONG.path)
    track = ("eng", False, list(zip(strong.positions, strong.lines, strict=True)))
    write_video(tmp_path / "a.mkv", [track])
    (tmp_path / "a.srt").touch()
    (tmp_path / "b.mkv").touch()
    shutil.copy(MILD.path, tmp_path / "b.en.srt")
    rows = list(csv.DictReader(io.StringIO(invoke_rate(tmp_path, "--csv").stdout)))
    assert [row["path"] for row in rows] == [str(tmp_path / n) for n in ("a.mkv", "b.en.srt")]
    assert [row["rating"] for row in rows] == ["R", invoke_rate_json(MILD.path)[0]["rating"]]


def test_an_empty_directory_is_an_error(tmp_path):
    result = invoke_rate(tmp_path)
    assert result.exit_code == 1
    assert "holds no films" in result.stdout


def test_file_names_cannot_inject_terminal_escapes_or_formulas():
    assert "\x1b" not in invoke_rate("\x1b[2J.srt").stdout
    assert invoke_rate("=1+1", "--csv").stdout.splitlines()[1].startswith("'=1+1,error")


def test_another_model_directory_is_used_and_an_invalid_one_is_reported(tmp_path):
    model_directory = shutil.copytree(SHIPPED_MODEL_DIRECTORY, tmp_path / "model")
    assert invoke_rate_json(MILD.path, "--model", model_directory) == invoke_rate_json(MILD.path)
    result = invoke_rate(MILD.path, "--model", tmp_path)
    assert result.exit_code == 1
    assert "not a readable model folder" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [(), ("a", "--manifest", "b"), ("a", "--as-issued"), ("a", "--csv", "--json")],
)
def test_incompatible_options_are_a_usage_error(arguments):
    assert invoke_rate(*arguments).exit_code == 2


@pytest.mark.slow
def test_many_files_are_rated_in_parallel_in_order_and_without_django():
    paths = [str(MILD.path), "missing.srt", str(STRONG.path)] * 12
    code = "import sys; sys.modules['django'] = None; import mpaa_site.cli as c; c.main()"
    arguments = [sys.executable, "-c", code, "rate", "--json", *paths]
    process = subprocess.run(arguments, capture_output=True, text=True, check=False)
    results = [json.loads(line) for line in process.stdout.splitlines()]
    assert (process.returncode, process.stderr) == (1, "")
    assert [result["path"] for result in results] == paths
    assert [result["rating"] for result in results[2::3]] == ["R"] * 12


def write_episode(sample, minutes=21):
    script = read_file(sample.path)
    scale = minutes * 60 / script.positions[-1]
    return write_srt(zip((int(p * scale) for p in script.positions), script.lines, strict=True))


def test_a_short_file_is_part_of_a_film_unless_its_kind_is_given(tmp_path):
    (path := tmp_path / "kites.srt").write_text(write_episode(MILD))
    [as_film] = invoke_rate_json(path)
    assert as_film["status"] == "abstained"
    assert "--kind episode" in as_film["reason"]
    [as_episode] = invoke_rate_json(path, "--kind", "episode")
    assert as_episode["tv_rating"] in ("TV-G", "TV-PG")
    [as_short] = invoke_rate_json(path, "--kind", "short", "--runtime", 22)
    assert (as_short["status"], as_short["tv_rating"]) == ("rated", None)
    [half] = invoke_rate_json(path, "--kind", "episode", "--runtime", 44)
    assert half["status"] == "abstained"


def test_a_directory_of_series_gives_episode_rows_and_series_summaries(tmp_path):
    (season := tmp_path / "Kites (2018)" / "Season 01").mkdir(parents=True)
    (season / "Kites - S01E01E02 - Gale.srt").write_text(write_episode(MILD, 42))
    (season / "03 - Calm.srt").touch()
    pack = {f"Kites.S02E0{n}.srt": write_episode(s) for n, s in enumerate((MILD, STRONG), 1)}
    (season.parent / "Season 2.zip").write_bytes(build_zip(pack))

    rows = list(csv.DictReader(io.StringIO(invoke_rate(tmp_path, "--csv").stdout)))
    columns = ("series", "season", "episode", "last_episode", "title", "status", "basis")
    assert [[row[column] for column in columns] for row in rows] == [
        ["Kites", "1", "3", "3", "Calm", "error", ""],
        ["Kites", "1", "1", "2", "Gale", "rated", "dialogue"],
        ["Kites", "2", "1", "1", "", "rated", "dialogue"],
        ["Kites", "2", "2", "2", "", "rated", "dialogue"],
    ]
    assert rows[3]["tv_rating"] == "TV-MA"
    assert int(rows[3]["profanity_ceiling"]) >= 2
    [summary] = [row for row in invoke_rate(tmp_path).stdout.splitlines() if "episodes" in row]
    assert summary.split()[:3] == ["Likely", "R", "TV-MA"]
    assert "Kites (2018): 4 of 5 episodes rated, seasons 1, 2; the others may be" in summary


@pytest.mark.parametrize("nfo_name", ["movie.nfo", "Kites.NFO"])
def test_an_nfo_gives_genres_year_and_running_time(tmp_path, nfo_name):
    shutil.copy(MILD.path, tmp_path / "Kites.en.srt")
    nfo = "<movie><title>Kites</title><year>2011</year><genre>Horror</genre><runtime>{}</runtime>"
    (tmp_path / nfo_name).write_text(nfo.format(75))
    (manifest := tmp_path / "films.csv").write_text(
        "path,year,genres,runtime_minutes\nKites.en.srt,2011,Horror,75\n"
    )
    [result], [expected] = invoke_rate_json(tmp_path), invoke_rate_json("--manifest", manifest)
    assert (result["title"], result["probabilities"]) == ("Kites", expected["probabilities"])
    (tmp_path / nfo_name).write_text(nfo.format(140))
    assert "of 140" in invoke_rate_json(tmp_path)[0]["reason"]


def test_movie_nfo_is_ignored_in_a_directory_of_several_films(tmp_path):
    for name in ("a.srt", "b.srt"):
        shutil.copy(MILD.path, tmp_path / name)
    (tmp_path / "movie.nfo").write_text("<movie><title>Kites</title></movie>")
    assert [result["title"] for result in invoke_rate_json(tmp_path)] == [None, None]


def test_manifest_rows_without_a_script_are_batched_and_keep_their_order(tmp_path, monkeypatch):
    batches = []

    def record_batch(model, titles):
        batches.append([facts.plot for facts in titles])
        return assess_metadata(model, titles)

    monkeypatch.setattr("ml.commands.batch.assess_metadata", record_batch)
    (manifest := tmp_path / "films.csv").write_text(
        "title,path,plot\nA,,A kite flies.\nB,missing.srt,A kite falls.\nC,,A kite lands.\n"
    )
    results = invoke_rate_json("--manifest", manifest)
    assert [(row["title"], row["path"], row["status"] == "error") for row in results] == [
        *(("A", None, False), ("B", "missing.srt", True), ("C", None, False))
    ]
    assert batches == [["A kite flies.", "A kite lands."]]


def test_a_plot_only_row_names_its_basis_in_every_format(tmp_path):
    with (manifest := tmp_path / "films.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("title", "year", "plot"), ("Kites", 2011, HARSH_PLOT)])
    [result] = invoke_rate_json("--manifest", manifest, "--target", "PG")
    assert (result["basis"], result["ceiling"], result["lines_to_cut"]) == (["plot"], "R", None)
    table = invoke_rate("--manifest", manifest).stdout
    assert "Kites  (From plot summary.)" in table
    assert format_disclaimer(["plot"]) in table
    assert DIALOGUE_DISCLAIMER not in table
