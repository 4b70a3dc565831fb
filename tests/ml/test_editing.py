import csv
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.editing import lines_to_cut, locate_evidence, plan_edit, remove_lines
from ml.editing.sentences import MAX_SENTENCE_LENGTH, remove_sentences, split_sentences
from ml.model import load_model
from ml.rating import STRONG_LANGUAGE, assess, assess_bytes
from ml.samples import MILD
from ml.scripts import Script, read_file, read_script
from ml.types import Facts
from tests.ml.factories import NEUTRAL_LINES, StubModel, insert_lines, make_timed_script
from tests.ml.screenplays import build_screenplay_text

MILD_MODEL = StubModel()
F_WORD_LINE = "Oh, fuck."
GORE = "Vince tortures Tom, stabbing the mutilated body until the head is severed."


@pytest.fixture(scope="module")
def model():
    return load_model()


def make_screenplay(speeches=(), action_lines=()):
    text = build_screenplay_text(read_file(MILD.path).lines, speeches, action_lines)
    return read_script(text.encode())


def get_cut_lines(script, target, model=MILD_MODEL):
    return [cut.line for cut in lines_to_cut(model, script, Facts(), target)]


def get_marked_words(cut):
    return [cut.text[start:end] for start, end in cut.words]


def test_cuts_are_the_fewest_that_reach_the_target():
    script = insert_lines(
        make_timed_script(), ["Fuck, fuck, fuck, fuck.", *[F_WORD_LINE] * 4, "Shit."], at=100
    )
    assert get_cut_lines(script, "PG-13") == [100, 101, 102, 103]
    assert get_cut_lines(script, "PG") == [*range(100, 105)]
    assert get_cut_lines(script, "R") == []


def test_a_script_that_is_already_pg13_still_keeps_only_one_f_word():
    script = insert_lines(make_timed_script(), [F_WORD_LINE] * 2)
    assert assess(MILD_MODEL, script).rating == "PG-13"
    assert len(get_cut_lines(script, "PG-13")) == 1


def test_the_f_word_that_is_kept_is_not_sexual():
    script = insert_lines(make_timed_script(), [F_WORD_LINE, "Did you fuck her?"])
    assert get_cut_lines(script, "PG-13") == [1]


@pytest.mark.parametrize(
    ("model", "script", "expected_summary"),
    [
        (
            MILD_MODEL,
            insert_lines(make_timed_script(), [F_WORD_LINE] * 200),
            "The language stands in the way: it is in 200 sentences",
        ),
        (StubModel((0, 0, 0, 1)), make_timed_script(), "the overall subject and tone"),
        (MILD_MODEL, make_timed_script([F_WORD_LINE] * 10 + NEUTRAL_LINES), "No small edit"),
    ],
    ids=["too many lines", "no weighted line", "too little left"],
)
def test_no_cuts_are_offered_when_no_small_edit_reaches_the_target(model, script, expected_summary):
    plan = plan_edit(model, script, Facts(), "PG-13")
    assert plan.cuts is plan.edited_text is None
    assert expected_summary in plan.summary


def test_a_target_without_a_margin_is_not_called_reached():
    model = StubModel((0, 0, 0.6, 0.4))
    assert (
        lines_to_cut(model, insert_lines(make_timed_script(), [F_WORD_LINE] * 10), Facts(), "PG-13")
        is None
    )
    plan = plan_edit(model, make_timed_script(), Facts(), "PG-13")
    assert plan.cuts == []
    assert "a 40% chance of R, and no small edit will make PG-13 safe" in plan.summary


def test_cutting_keeps_track_of_action_lines():
    script = Script(["a", "b", "c"], [1, 1, 2], "screenplay", frozenset({0, 2}))
    assert remove_lines(script, {0}) == Script(["b", "c"], [1, 2], "screenplay", frozenset({1}))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('Ask Mr. Lee. "Why?" No... not him!', ["Ask Mr. Lee.", '"Why?"', "No... not him!"]),
        ("(Quiet. Cold.) Go. Now.", ["(Quiet. Cold.) Go.", "Now."]),
    ],
)
def test_lines_split_into_sentences(line, expected):
    script = Script([line], [0])
    assert [sentence.get_text(script) for sentence in split_sentences(script)] == expected


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(["Go.", "on,", "(a", "b)", "Mr.", "--", "x" * 90, "y" * 450]), min_size=1
    ),
    st.data(),
)
def test_sentences_are_short_and_partition_the_line(words, data):
    script = Script([" ".join(words), "The end."], [0, 1])
    sentences = split_sentences(script)
    texts = [sentence.get_text(script) for sentence in sentences]
    assert all(0 < len(text) <= MAX_SENTENCE_LENGTH for text in texts)
    assert "".join(texts).replace(" ", "") == "".join(script.lines).replace(" ", "")
    removed = data.draw(st.sets(st.sampled_from(sentences)))
    assert all(line == line.strip() != "" for line in remove_sentences(script, removed).lines)


@pytest.mark.slow
def test_a_cut_is_one_sentence_with_its_scene_speaker_and_words(model):
    speech = "I told you about the boat. " * 25 + "Get the f**k off my goddamn pier. Go home."
    script = make_screenplay([speech] * 10)
    plan = plan_edit(model, script, Facts(), "PG-13")
    cut = plan.cuts[0]
    assert (cut.scene, cut.speaker, cut.is_action) == ("INT. BOATHOUSE - NIGHT", "VINCE", False)
    assert cut.text == script.lines[cut.line][cut.start :].removesuffix(" Go home.")
    assert get_marked_words(cut) == ["f**k", "goddamn"]
    assert plan.obstacles == ["profanity"]
    assert plan.edited_text.count("Go home.") == 10
    assert assess_bytes(model, plan.edited_text.encode()) == plan.result

    located = locate_evidence(model, script, Facts(), assess(model, script).evidence)
    assert cut.text in [sentence.text for sentence in located]
    assert all(sentence.text in script.lines[sentence.line] for sentence in located)


@pytest.mark.slow
def test_violence_and_nudity_in_action_lines_are_reported(model):
    action_lines = [GORE, "Ann lies naked on the deck.", "Blood sprays as he is disemboweled."]
    script = make_screenplay([F_WORD_LINE] * 10, action_lines)
    plan = plan_edit(model, script, Facts(), "PG-13")
    reported = [cut for cut in [*plan.cuts, *plan.action_lines] if cut.is_action]
    marked_words = {word for cut in reported for word in get_marked_words(cut)}
    assert marked_words >= {"severed", "naked", "Blood sprays", "disemboweled"}


class SevereViolenceModel:
    """Reports severe violence, with the wrapped model's other outputs."""

    def __init__(self, model):
        self.model, self.info = model, model.info

    def estimate(self, script, facts):
        estimate = self.model.estimate(script, facts)
        return replace(estimate, topics={**estimate.topics, "violence": 3})


@pytest.mark.slow
@pytest.mark.parametrize(("line_count", "is_reachable"), [(3, True), (300, False)])
def test_the_summary_says_when_violence_prevents_the_target(model, line_count, is_reachable):
    script = make_screenplay([F_WORD_LINE] * 10, [GORE] * line_count)
    plan = plan_edit(SevereViolenceModel(model), script, Facts(), "PG-13")
    assert plan.obstacles[0] == "violence"
    if is_reachable:
        assert "language alone is not enough, because of violence" in plan.summary
        assert GORE not in plan.edited_text
    else:
        assert plan.cuts is None
        assert "not just the language, but violence" in plan.summary
        assert plan.action_lines[0].text == GORE


@pytest.mark.shared
@pytest.mark.slow
def test_edited_r_screenplays_rate_pg13_with_a_margin(model, corpus):
    with (corpus / "screenplays.csv").open(encoding="utf-8") as file:
        rows = [
            row for row in csv.DictReader(file) if row["mpaa"] == "R" and row["split"] != "test"
        ]
    edited_count = 0
    for row in random.Random(0).sample(rows, 12):
        plan = plan_edit(model, read_file(corpus / row["path"]), Facts(), "PG-13")
        if plan.cuts:
            edited_count += 1
            afresh = assess_bytes(model, plan.edited_text.encode())
            assert afresh.rating == "PG-13", row["title"]
            assert afresh.probabilities["R"] < 0.3, row["title"]
            assert afresh.counts.get(STRONG_LANGUAGE, 0) <= 1, row["title"]
    assert edited_count >= 2
