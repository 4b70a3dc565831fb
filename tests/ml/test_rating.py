from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.profanity import PROFANITY_CATEGORIES
from ml.rating import apply_floor, assess, assess_bytes
from ml.scripts import Script
from ml.types import Facts
from tests.ml.factories import NEUTRAL_LINES, StubModel, insert_lines, make_timed_script

MILD_MODEL = StubModel()
F_WORD_LINE = "Oh, fuck."


@pytest.mark.parametrize(
    ("probabilities", "rating", "ceiling"),
    [
        ((0.0, 0.04, 0.71, 0.25), "PG-13", "R"),
        ((0.0, 0.04, 0.88, 0.08), "PG-13", "R"),
        ((0.1, 0.85, 0.04, 0.01), "PG", "PG"),
        ((0.0, 0.4, 0.3, 0.3), "PG-13", "R"),
        ((0.0, 0.3, 0.3, 0.4), "R", "R"),
    ],
)
def test_rating_and_ceiling_follow_the_probabilities(probabilities, rating, ceiling):
    answer = assess(StubModel(probabilities), make_timed_script())
    assert (answer.rating, answer.ceiling) == (rating, ceiling)


@pytest.mark.parametrize("index", [0, 200, 400])
@pytest.mark.parametrize(("count", "rating"), [(1, "PG-13"), (10, "R")])
def test_f_words_raise_any_model_wherever_they_stand(count, rating, index):
    answer = assess(MILD_MODEL, insert_lines(make_timed_script(), [F_WORD_LINE] * count, index))
    assert answer.rating == rating
    assert answer.counts == {"uses of strong language": count}


@pytest.mark.parametrize(
    ("line", "count", "rating"),
    [("[bleep]", 1, "PG"), ("[bleep]", 10, "PG-13"), ("Shit.", 1, "PG"), ("Cunt.", 4, "PG-13")],
)
def test_other_coarse_words_set_a_lower_floor(line, count, rating):
    assert assess(MILD_MODEL, insert_lines(make_timed_script(), [line] * count)).rating == rating


def test_the_floor_is_not_applied_to_the_standard_of_the_seventies():
    script = insert_lines(make_timed_script(), [F_WORD_LINE])
    assert assess(MILD_MODEL, script, Facts(as_issued_in=1976)).rating == "G"
    assert assess(MILD_MODEL, script, Facts(as_issued_in=2001)).rating == "PG-13"


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.floats(0.001, 1), min_size=4, max_size=4),
    st.lists(st.sampled_from([*PROFANITY_CATEGORIES, "bleep"]), max_size=40),
)
def test_one_more_coarse_word_never_moves_probability_down(weights, words):
    estimate = np.array(weights) / sum(weights)
    fewer, more = apply_floor(estimate, Counter(words[1:])), apply_floor(estimate, Counter(words))
    assert more.sum() == pytest.approx(1)
    assert (more.cumsum() <= fewer.cumsum() + 1e-9).all()
    assert (fewer.cumsum() <= estimate.cumsum() + 1e-9).all()


def shift_cues(transform):
    return replace(
        make_timed_script(),
        positions=[transform(position) for position in make_timed_script().positions],
    )


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (Script([], []), "Too little text"),
        (make_timed_script(["♪ ♪"] * 400), "Too little text"),
        (make_timed_script(NEUTRAL_LINES * 5), "Too little text"),
        (make_timed_script(NEUTRAL_LINES * 45, kind="transcript"), "Too little text"),
        (make_timed_script(minutes=45), "end at minute 44"),
        (shift_cues(lambda second: second + 3000), "start at minute 50"),
        (shift_cues(lambda second: second + 3000 * (second > 1200)), "skip from minute 19"),
        (make_timed_script(["Nous partirons demain matin avec ton frère."] * 400), "French"),
    ],
)
def test_what_cannot_prove_a_film_mild_gets_no_rating(script, cause):
    answer = assess(MILD_MODEL, script)
    assert (answer.status, answer.rating, answer.ceiling) == ("abstained", None, None)
    assert cause in answer.reason


def test_one_outlier_cue_neither_completes_a_film_nor_breaks_one():
    def add_outlier_cue(script):
        return Script([*script.lines, "The end."], [*script.positions, 30_000])

    assert assess(MILD_MODEL, add_outlier_cue(make_timed_script())).status == "rated"
    assert assess(MILD_MODEL, add_outlier_cue(make_timed_script(minutes=40))).status == "abstained"


def test_a_known_running_time_decides_whether_subtitles_are_whole():
    assert (
        assess(MILD_MODEL, make_timed_script(minutes=42), Facts(runtime_minutes=45)).status
        == "rated"
    )
    assert (
        "of 180"
        in assess(MILD_MODEL, make_timed_script(minutes=90), Facts(runtime_minutes=180)).reason
    )


def test_little_text_can_prove_a_film_strong_but_clears_no_topic():
    answer = assess(MILD_MODEL, make_timed_script([F_WORD_LINE] * 10))
    assert (answer.rating, answer.topic_ceilings) == ("R", None)
    assert assess(MILD_MODEL, make_timed_script([F_WORD_LINE])).status == "abstained"


def test_an_unreadable_file_is_an_error_with_its_cause():
    answer = assess_bytes(MILD_MODEL, b"")
    assert (answer.status, answer.rating) == ("error", None)
    assert "empty" in answer.reason


@pytest.mark.parametrize(("count", "ceiling"), [(1, "PG-13"), (2, "R")])
def test_the_ceiling_assumes_that_each_hidden_word_is_an_f_word(count, ceiling):
    assessment = assess(MILD_MODEL, insert_lines(make_timed_script(), ["Oh, [bleep] it."] * count))
    assert (assessment.rating, assessment.ceiling) == ("PG", ceiling)


def test_subtitles_that_end_early_clear_no_pg_limit_without_a_running_time():
    script = make_timed_script(minutes=58)
    assert assess(MILD_MODEL, script).ceiling == "PG-13"
    assert assess(MILD_MODEL, script, Facts(runtime_minutes=62)).ceiling == "G"


def test_a_rating_above_every_topic_level_names_its_driver():
    assert (
        "coarse words"
        in assess(MILD_MODEL, insert_lines(make_timed_script(), [F_WORD_LINE])).drivers[0]
    )
    assert assess(MILD_MODEL, make_timed_script()).drivers == []
    many_f_words = insert_lines(make_timed_script(), [F_WORD_LINE] * 12)
    assert "coarse words" in assess(StubModel((0, 0, 0, 1)), many_f_words).drivers[0]
