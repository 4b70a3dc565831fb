import json
from itertools import product

import pytest

from ml.scale import RATINGS, TOPICS, get_rating_rank
from ratings.answers.decision import decide_answer
from ratings.models import Film, Prediction, Verdict
from ratings.predictions.evidence import PlotText, store_plots
from tests.factories import (
    PRIVATE_SCRIPT_LINE,
    make_episode_prediction,
    make_film,
    make_prediction,
    make_verdict,
)

IMDB_ID = "tt0000101"
HEADER = {"format": "matinee-answers", "version": 2}


def build_prediction(rating, ceiling=None, level=1):
    levels = dict.fromkeys(TOPICS, level)
    probabilities = dict.fromkeys(RATINGS, 0.25)
    fields = {"model": "theirs", "rating": rating, "ceiling": ceiling or rating}
    return {**fields, "probabilities": probabilities, "topics": levels, "topic_ceilings": levels}


def build_record(prediction=None, verdict=None, imdb_id=IMDB_ID):
    verdict = verdict and {"rating": verdict, "ceiling": verdict}
    return {"imdb_id": imdb_id, "prediction": prediction, "verdict": verdict}


def get_answer(imdb_id=IMDB_ID):
    return decide_answer(Film.objects.with_answers().get(pk=imdb_id))


@pytest.fixture
def import_records(run_command, tmp_path):
    def import_lines(*records, header=HEADER):
        lines = [item if isinstance(item, str) else json.dumps(item) for item in (header, *records)]
        (tmp_path / "theirs.jsonl").write_text("\n".join(lines))
        return run_command("import_answers", tmp_path / "theirs.jsonl")

    return import_lines


def test_answers_round_trip_without_text_or_catalogue_data(run_command, tmp_path):
    make_prediction(make_film("Salt Marsh", imdb_id=IMDB_ID, genres="Drama"), "PG-13", "R")
    make_verdict(make_film(imdb_id="tt0000102"), "R", reason=PRIVATE_SCRIPT_LINE)
    file = tmp_path / "ours.jsonl"
    assert not run_command("export", file).failed
    assert not any(
        text in file.read_text() for text in (PRIVATE_SCRIPT_LINE, "Salt Marsh", "Drama")
    )

    Film.objects.all().delete()
    make_film(imdb_id=IMDB_ID), make_film(imdb_id="tt0000102")
    assert "Films updated: 2" in run_command("import_answers", file).output
    assert "Films left as they were: 2" in run_command("import_answers", file).output
    assert (get_answer().status, get_answer().rating, get_answer().ceiling) == (
        "predicted",
        "PG-13",
        "R",
    )
    assert get_answer("tt0000102").status == "reviewed"
    assert Prediction.objects.get().script is None
    assert Prediction.objects.get().assessment.evidence == []
    assert Verdict.objects.get().imported
    assert run_command("export").output.splitlines() == [json.dumps(HEADER)], "only our own work"


def test_an_overridden_prediction_or_verdict_is_not_exported(run_command):
    make_prediction(make_film(certificate="R"), "PG")
    make_prediction(make_film(label="TV-MA"), "PG")
    make_verdict(make_film(certificate="R"), "PG")
    raised = make_film(imdb_id=IMDB_ID)
    make_prediction(raised, "PG")
    make_verdict(raised, "R")
    lines = run_command("export").output.splitlines()
    assert [json.loads(line) for line in lines[1:]] == [build_record(verdict="R")]


def test_export_never_overwrites_a_file(run_command, tmp_path):
    (tmp_path / "existing").write_text("kept")
    assert run_command("export", tmp_path / "existing").failed
    assert (tmp_path / "existing").read_text() == "kept"


def test_no_import_lowers_any_answer(import_records):
    metadata_cases = [
        {},
        {"certificate": "R"},
        {"label": "TV-14"},
        {"certificate": "PG", "year": 1975},
    ]
    predictions = [None, ("PG", "R"), ("PG-13", "PG-13")]
    records, before = [], {}
    for fields, local, imported, verdict in product(
        metadata_cases, predictions, [*predictions, ("G", "G"), ("R", "R")], [None, "PG"]
    ):
        film = make_film(**fields)
        if local:
            make_prediction(film, *local)
        before[film.pk] = decide_answer(film)
        records.append(build_record(imported and build_prediction(*imported), verdict, film.pk))
    assert not import_records(*records).failed
    for film in Film.objects.with_answers():
        old, new = before[film.pk], decide_answer(film)
        if old.rating:
            assert get_rating_rank(new.rating) >= get_rating_rank(old.rating)
            assert get_rating_rank(new.ceiling) >= get_rating_rank(old.ceiling)
    assert "updated" not in import_records(*records).output


def test_a_stricter_prediction_raises_the_answer_and_lowers_no_topic(import_records):
    make_prediction(make_film(imdb_id=IMDB_ID), "PG", level=2)
    import_records(build_record(build_prediction("R", level=0)))
    assert (get_answer().rating, get_answer().topic_ceilings) == ("R", dict.fromkeys(TOPICS, 2))


def test_a_local_verdict_is_never_replaced(import_records):
    verdict = make_verdict(make_film(imdb_id=IMDB_ID), "PG")
    import_records(build_record(verdict="R"))
    assert get_answer().film.verdict == verdict


def test_a_withdrawn_verdict_is_not_reimported(import_records):
    make_film(imdb_id=IMDB_ID)
    import_records(build_record(verdict="PG"))
    Film.objects.update(verdict=None)
    import_records(build_record(verdict="PG"))
    assert get_answer().status == "unknown"


@pytest.mark.parametrize(
    "line",
    [
        '{"imdb_id": "tt00',
        "[]",
        "null",
        build_record(verdict="TV-Y"),
        build_record(build_prediction("PG") | {"floor": "R"}),
        build_record(build_prediction("PG") | {"basis": []}),
        build_record(build_prediction("PG")) | {"kind": "series"},
        build_record(build_prediction("R", "G")),
        build_record(build_prediction("R", level=9)),
        build_record(build_prediction("R") | {"topics": {"sex": 1}}),
        build_record(
            build_prediction("R") | {"probabilities": dict.fromkeys(RATINGS, float("nan"))}
        ),
    ],
)
def test_an_invalid_line_is_reported_and_other_lines_are_imported(import_records, line):
    make_film(imdb_id=IMDB_ID)
    result = import_records(
        line,
        build_record(build_prediction("PG")),
        build_record(build_prediction("PG"), imdb_id="tt0000404"),
    )
    assert result.failed
    assert "line 2" in result.output
    assert "not in the catalogue: 1" in result.output
    assert get_answer().rating == "PG"


@pytest.mark.parametrize(
    "header, message", [("imdb_id,title", "matinee export"), (HEADER | {"version": 3}, "newer")]
)
def test_other_files_and_versions_are_rejected(import_records, header, message):
    assert message in import_records(header=header).output


def test_a_prediction_without_topics_keeps_the_local_topic_ceilings(import_records):
    make_prediction(
        make_film(imdb_id=IMDB_ID, guide_levels=dict.fromkeys(TOPICS, 0)), "PG", level=2
    )
    import_records(
        build_record(build_prediction("PG-13") | {"topics": None, "topic_ceilings": None})
    )
    assert (get_answer().rating, get_answer().topic_ceilings) == ("PG-13", dict.fromkeys(TOPICS, 2))


def test_basis_floor_and_coverage_round_trip_without_the_plot(run_command, tmp_path):
    film = make_film(imdb_id=IMDB_ID)
    store_plots([PlotText(IMDB_ID, "An owl finds a hat.")], "wikipedia", is_trusted=True)
    make_prediction(film, "PG-13", "R", basis=["plot", "certificates"], floor="PG")
    make_episode_prediction(make_film(imdb_id="tt0000102", kind="series"), 2, 1, "R")
    coverage = get_answer("tt0000102").coverage
    run_command("export", tmp_path / "ours.jsonl")
    assert "owl" not in (tmp_path / "ours.jsonl").read_text()

    Film.objects.all().delete()
    make_film(imdb_id=IMDB_ID), make_film(imdb_id="tt0000102", kind="series")
    assert "Films updated: 2" in run_command("import_answers", tmp_path / "ours.jsonl").output
    assert get_answer().basis == ["plot", "certificates"]
    assert get_answer().film.prediction.floor == "PG"
    assert (get_answer("tt0000102").ceiling, get_answer("tt0000102").coverage) == ("R", coverage)


def test_a_version_1_prediction_is_from_dialogue(import_records):
    make_film(imdb_id=IMDB_ID)
    import_records(build_record(build_prediction("PG-13", "R")), header=HEADER | {"version": 1})
    assert (get_answer().basis, get_answer().film.prediction.floor) == (["dialogue"], "PG-13")


@pytest.mark.parametrize("local_basis", [["dialogue"], ["plot"]])
@pytest.mark.parametrize("rating", ["G", "R"])
def test_a_prediction_from_a_plot_never_displaces_a_local_one(import_records, local_basis, rating):
    local = make_prediction(make_film(imdb_id=IMDB_ID), "PG", basis=local_basis)
    import_records(build_record(build_prediction(rating) | {"basis": ["plot"]}))
    assert get_answer().film.prediction == local


def test_a_series_does_not_get_a_films_answer(import_records):
    make_film(imdb_id=IMDB_ID, kind="series")
    import_records(build_record(build_prediction("G"), "G"))
    assert get_answer().status == "unknown"


def test_a_film_listed_twice_gets_its_strictest_answer(import_records):
    make_film(imdb_id=IMDB_ID)
    import_records(*(build_record(build_prediction(name), name) for name in ("PG", "R", "G")))
    assert (get_answer().rating, get_answer().film.prediction.rating) == ("R", "R")
