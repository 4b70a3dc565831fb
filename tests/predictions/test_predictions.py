import pytest

from ml.samples import SAMPLES
from ratings.answers.decision import decide_answer
from ratings.models import Film, Job, Prediction
from ratings.predictions.scripts import enqueue_rerating, queue_unrated_scripts, store_script
from ratings.predictions.selection import select_prediction
from ratings.tasks import run_jobs
from tests.factories import make_film, make_prediction, make_script

pytestmark = pytest.mark.django_db
R_RATED_SCRIPT = SAMPLES[-1].path.read_bytes()


def get_answer():
    return decide_answer(Film.objects.with_answers().get())


def test_a_stored_script_is_rated_once():
    film = make_film()
    script = store_script(film, R_RATED_SCRIPT, "upload")
    assert store_script(film, R_RATED_SCRIPT, "import") == script
    run_jobs("rate_script")
    enqueue_rerating([script.pk])
    run_jobs("rate_script")
    assert (get_answer().status, get_answer().rating) == ("predicted", "R")
    assert Prediction.objects.get().assessment.evidence


@pytest.mark.parametrize("content", [b"", b"1\n00:00:01,000 --> 00:00:02,000\nHello there.\n"])
def test_an_empty_or_short_script_gives_no_answer(content):
    store_script(make_film(), content, "upload")
    run_jobs("rate_script")
    assert Prediction.objects.get().assessment.reason
    assert (get_answer().status, get_answer().ceiling) == ("unknown", None)


def test_the_strictest_script_is_selected_until_it_is_rejected():
    film = make_film()
    strict_script = make_prediction(film, "R").script
    make_prediction(film, "G", "PG")
    assert get_answer().rating == "R"
    strict_script.rejected = True
    strict_script.save()
    select_prediction(film.pk)
    assert get_answer().rating == "G"


def test_each_topic_takes_the_highest_level_among_the_scripts():
    film = make_film()
    make_prediction(film, "R", level=1)
    high_level_script = make_prediction(film, "PG-13", level=3).script
    assert (
        get_answer().rating,
        get_answer().topics["sex"],
        get_answer().topic_ceilings["sex"],
    ) == ("R", 3, 3)
    high_level_script.delete()
    select_prediction(film.pk)
    assert get_answer().topic_ceilings["sex"] == 1


def test_a_scripts_latest_prediction_replaces_an_earlier_models():
    film = make_film()
    script = make_script(film)
    make_prediction(film, "R", script=script, model="old")
    make_prediction(film, "PG-13", script=script, model="new")
    assert get_answer().rating == "PG-13"


def test_scripts_rated_by_another_model_are_queued_and_keep_their_answer_meanwhile():
    film = make_film()
    make_prediction(film, "PG", script=store_script(film, R_RATED_SCRIPT, "upload"), model="old")
    Job.objects.all().delete()
    queue_unrated_scripts()
    assert get_answer().rating == "PG"
    run_jobs("rate_script")
    assert get_answer().rating == "R"
    queue_unrated_scripts()
    assert not Job.objects.unfinished().exists()
