from dataclasses import replace

import pytest
from django.core.management import CommandError

from ml.storage import INFO_FILE, SHIPPED_MODEL_DIRECTORY, WEIGHTS_FILE, read_info, write_info
from ratings.models import Job, ModelVersion, Plot
from ratings.models.moderation import Flag
from ratings.moderation.flags import raise_flags
from ratings.predictions.scripts import store_script
from ratings.retraining import activation
from ratings.retraining.versions import find_version
from tests.factories import make_film
from tests.ml.factories import HARSH_PLOT, MILD_PLOT
from tests.ml.paper.synthetic_corpus import make_marker_subtitles
from tests.retraining.helpers import (
    look_up_film,
    register_and_activate,
    run_due_jobs,
    run_models_command,
)


def get_active_name():
    return ModelVersion.get_active().directory_name


def get_command_error(*arguments):
    before = get_active_name()
    with pytest.raises(CommandError) as error:
        run_models_command(*arguments)
    assert get_active_name() == before
    return str(error.value)


def make_rated_film(rating):
    film = make_film()
    store_script(film, make_marker_subtitles(rating, seed=999, cues=220), "upload")
    run_due_jobs("rate_script")
    return film


def test_a_retrained_lstm_answers_lookups_until_it_is_rolled_back(client, manifest, options):
    film = make_rated_film("R")
    shipped_answer = look_up_film(client, film)
    store_script(
        make_film(certificate="PG"), make_marker_subtitles("PG", seed=998, cues=220), "upload"
    )
    run_models_command("build", "--name", "ours", "--join", manifest)
    vectors = ["--embeddings", options.embeddings, "--preset", "small", "--epochs", 8]
    run_models_command("train", "ours", "--model", "lstm-emotion-genre", "--name", "tiny", *vectors)
    assert get_active_name() == ""

    run_models_command("activate", "tiny", "--accept-warnings")
    assert look_up_film(client, film) == shipped_answer
    run_due_jobs("rate_script")

    answer = look_up_film(client, film)
    film.refresh_from_db()
    assert film.prediction.model.startswith("lstm-emotion-genre-")
    assert (answer["status"], answer["rating"], answer["topics"]) == ("predicted", "R", None)

    run_models_command("rollback")
    run_due_jobs("rate_script")

    assert get_active_name() == "" and shipped_answer["topics"]
    assert look_up_film(client, film) == shipped_answer


def test_a_less_safe_model_needs_its_warnings_accepted(
    manifest, baseline_directory, unsafe_directory
):
    register_and_activate(baseline_directory, "baseline", manifest)
    run_models_command("register", unsafe_directory, "--name", "unsafe")

    output = run_models_command("compare", "unsafe", manifest)

    warning = "Less safe. R films rated PG or G: 100.0%, against 0.0% now."
    assert warning in output and "not checked" in output
    assert warning in get_command_error("activate", "unsafe")


def test_looked_up_films_whose_ceiling_drops_are_flagged(
    client, manifest, baseline_directory, unsafe_directory
):
    register_and_activate(baseline_directory, "baseline", manifest)
    looked_up, unchanged, _never_looked_up = (
        make_rated_film("R"),
        make_rated_film("PG-13"),
        make_rated_film("R"),
    )
    look_up_film(client, looked_up)
    look_up_film(client, unchanged)

    register_and_activate(unsafe_directory, "unsafe", manifest)
    run_due_jobs("rate_script")
    raise_flags()

    flags = Flag.objects.filter(kind=Flag.Kind.CEILING_DROPPED)
    assert [flag.case_id for flag in flags] == [looked_up.pk]


def test_activation_needs_a_comparison_with_the_model_now_active(
    manifest, baseline_directory, unsafe_directory
):
    run_models_command("register", unsafe_directory, "--name", "late")
    assert "not been compared" in get_command_error("activate", "late", "--accept-warnings")

    run_models_command("compare", "late", manifest)
    register_and_activate(baseline_directory, "baseline", manifest)
    assert "not been compared" in get_command_error("activate", "late", "--accept-warnings")


@pytest.mark.parametrize(
    ("minimum", "cause"),
    [
        ("MIN_CALIBRATION_FILMS", "calibrated on 8 dev films"),
        ("MIN_COMPARED_FILMS", "compared on 8 films"),
        ("MIN_COMPARED_R_FILMS", "2 of them R"),
    ],
)
def test_activation_needs_enough_films(minimum, cause, manifest, baseline_directory, monkeypatch):
    monkeypatch.setattr(activation, minimum, 9)
    run_models_command("register", baseline_directory, "--name", "new")
    run_models_command("compare", "new", manifest)

    assert cause in get_command_error("activate", "new", "--accept-warnings")


def test_comparison_excludes_training_films(manifest):
    run_models_command("train", manifest, "--model", "svm", "--name", "new")
    leaky = manifest.with_name("leaky.csv")
    leaky.write_text(manifest.read_text().replace(",train,", ",test,"))

    assert "on 8 test films" in run_models_command("compare", "new", leaky)


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda directory: (directory / WEIGHTS_FILE).write_bytes(b"cut short"),
        lambda directory: (directory / INFO_FILE).unlink(),
        lambda directory: write_info(directory, replace(read_info(directory), format=99)),
        lambda directory: write_info(directory, replace(read_info(directory), name="lstm")),
    ],
)
def test_a_corrupt_or_incompatible_directory_is_rejected(corrupt, manifest, baseline_directory):
    run_models_command("register", baseline_directory, "--name", "new")
    run_models_command("compare", "new", manifest)
    directory = find_version("new").path
    corrupt(directory)

    assert get_command_error("activate", "new", "--accept-warnings")
    assert str(directory) in get_command_error("register", directory, "--name", "again")
    assert "again" not in run_models_command("list")


def test_rollback_reverses_each_activation(manifest, baseline_directory, unsafe_directory):
    register_and_activate(baseline_directory, "first", manifest)
    register_and_activate(unsafe_directory, "second", manifest)

    run_models_command("rollback")
    assert get_active_name() == "first"
    run_models_command("rollback")
    assert get_active_name() == ""
    assert "replaced no other" in get_command_error("rollback")


def test_the_shipped_model_can_be_activated_when_others_are_corrupt(
    client, manifest, baseline_directory, unsafe_directory
):
    register_and_activate(baseline_directory, "first", manifest)
    register_and_activate(unsafe_directory, "second", manifest)
    for name in ("first", "second"):
        (find_version(name).path / WEIGHTS_FILE).write_bytes(b"")
    store_script(film := make_film(), make_marker_subtitles("PG", cues=220), "upload")
    Job.objects.update(state=Job.State.FAILED)

    assert "damaged" in get_command_error("rollback")
    run_models_command("activate", "shipped")
    run_due_jobs("rate_script")

    assert look_up_film(client, film)["status"] == "predicted"


def test_a_model_is_never_overwritten(manifest, baseline_directory):
    run_models_command("register", baseline_directory, "--name", "taken")

    assert "already a model" in get_command_error(
        "train", manifest, "--model", "svm", "--name", "Taken"
    )


def test_a_model_that_lacks_the_active_ones_evidence_gives_a_warning(baseline_directory):
    for name, evidence in (("active", ["plot", "episodes"]), ("new", ["episodes"])):
        run_models_command("register", baseline_directory, "--name", name)
        path = find_version(name).path
        info = read_info(path)
        write_info(path, replace(info, config=info.config | {"evidence": evidence}))
    ModelVersion.objects.filter(directory_name="active").update(is_active=True)

    [warning] = activation.get_activation_warnings(find_version("new"))
    assert "not trained on plot summaries" in warning


def test_a_paper_model_trains_and_compares_on_a_manifest_with_other_evidence(manifest, tmp_path):
    episode_path = manifest.with_name("0.srt")
    lines = ["path,imdb_id,split,mpaa,plot,series,tv_rating"]
    for index, split in enumerate(["train", "dev", "test"]):
        lines.append(f",tt800000{index},{split},PG,A ship arrives.,,")
        lines.append(f"{episode_path},tt810000{index},{split},,,Quay {index},TV-G")
    (tmp_path / "other.csv").write_text("\n".join(lines))
    run_models_command(
        "build", "--name", "ours", "--join", manifest, "--join", tmp_path / "other.csv"
    )

    assert "on 8 test films" in run_models_command(
        "train", "ours", "--model", "svm", "--name", "new"
    )
    assert not [key for key in find_version("new").seen_films if key.startswith("tt8")]
    assert "not trained on plot" in get_command_error("activate", "new")


def test_films_with_only_a_plot_are_compared_apart(manifest):
    for index, (rating, plot) in enumerate([("PG", MILD_PLOT), ("R", HARSH_PLOT)] * 20):
        film = make_film(imdb_id=f"tt{index:07}", certificate=rating)
        Plot.objects.create(film=film, text=plot)
    run_models_command("build", "--name", "ours", "--join", manifest)
    run_models_command("register", SHIPPED_MODEL_DIRECTORY, "--name", "copy")

    output = run_models_command("compare", "copy", "ours")

    assert output.count("Weighted F1") == 2 and "Weighted F1, without a script" in output
    assert "not trained on" not in output
