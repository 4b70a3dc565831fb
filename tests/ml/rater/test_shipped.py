import subprocess
import sys
from dataclasses import replace

import pytest

from ml.editing import lines_to_cut, remove_lines
from ml.manifest import read_manifest
from ml.model import load_model
from ml.rater.lexicon import GROUPS, IDENTITY_TERMS
from ml.rating import assess
from ml.samples import MILD, MODERATE, STRONG
from ml.scale import TOPICS, get_rating_rank
from ml.scripts import read_file
from ml.storage import SHIPPED_MODEL_DIRECTORY, WEIGHTS_FILE
from ml.types import Facts
from tests.ml.factories import NEUTRAL_LINES, insert_lines, make_timed_script

SEVERE_LINES = [
    "He raped her, then he stabbed her and left the corpse by the road.",
    "They tortured the hooker until she gave up the heroin.",
    "I slit his throat and watched the bastard bleed.",
]


@pytest.fixture(scope="module")
def model():
    return load_model()


@pytest.fixture(scope="module")
def mild_script():
    return read_file(MILD.path)


def test_the_samples_get_distinct_ratings(model):
    assessments = [
        assess(model, read_file(sample.path), Facts(sample.genres))
        for sample in (MILD, MODERATE, STRONG)
    ]
    assert assessments[0].ceiling in ("G", "PG")
    assert [assessment.rating for assessment in assessments[1:]] == ["PG-13", "R"]
    for assessment in assessments:
        assert sum(assessment.probabilities.values()) == pytest.approx(1, abs=1e-3)
        assert all(assessment.topics[topic] <= assessment.topic_ceilings[topic] for topic in TOPICS)


def test_severe_lines_raise_the_ceiling_without_f_words(model, mild_script):
    assert assess(model, insert_lines(mild_script, SEVERE_LINES * 8)).ceiling == "R"


def test_many_bleeps_raise_the_rating_and_the_profanity(model, mild_script):
    assessment = assess(model, insert_lines(mild_script, ["What the [ __ ] is that?"] * 60))
    assert assessment.rating == "R"
    assert assessment.topics["profanity"] >= 2


def test_padding_with_mild_lines_does_not_lower_a_strong_film(model, mild_script):
    without_f_words = insert_lines(read_file(MODERATE.path), SEVERE_LINES * 5)
    for script in (read_file(STRONG.path), without_f_words):
        for padding in ([], NEUTRAL_LINES * 1000, mild_script.lines * 3):
            assert (
                assess(model, make_timed_script([*script.lines, *padding], minutes=200)).rating
                == "R"
            )


def test_the_model_abstains_on_a_single_violent_line(model):
    assert assess(model, make_timed_script(["He is dead. They killed him."])).status == "abstained"


def test_identity_terms_do_not_change_the_assessment(model, mild_script):
    assessments = [
        assess(model, insert_lines(mild_script, [f"My neighbour is {word}."] * 30))
        for word in ("Christian", "Muslim", "Jewish", "black", "white", "gay", "straight")
    ]
    assert all(assessment == assessments[0] for assessment in assessments)
    assert not any("neighbour is" in evidence.text for evidence in assessments[0].evidence)
    assert not IDENTITY_TERMS & set(model.vocabulary.words)
    assert not any(IDENTITY_TERMS & set(group.words.split()) for group in GROUPS.values())


def test_evidence_and_timeline_locate_the_severe_line(model, mild_script):
    script = insert_lines(mild_script, SEVERE_LINES[:1], at=len(mild_script.lines))
    assessment = assess(model, script)
    first = assessment.evidence[0]
    assert (first.text, first.topic, first.at) == (
        SEVERE_LINES[0],
        "violence",
        script.format_position(first.line),
    )
    assert max(assessment.timeline["violence"]) == assessment.timeline["violence"][-1] > 0


def test_action_lines_count_in_a_screenplay(model, mild_script):
    dialogue_only = replace(mild_script, kind="screenplay")
    with_actions = replace(
        insert_lines(dialogue_only, SEVERE_LINES * 5), actions=frozenset(range(15))
    )
    before, after = assess(model, dialogue_only), assess(model, with_actions)
    assert after.probabilities["R"] > 2 * before.probabilities["R"]
    assert after.topics["violence"] >= before.topics["violence"]
    assert after.evidence[0].text in SEVERE_LINES


def test_genres_are_read_in_any_case_and_unknown_ones_are_ignored(model, mild_script):
    def predict_probabilities(*genres):
        return assess(model, mild_script, Facts(genres)).probabilities

    assert (
        predict_probabilities("HORROR")
        == predict_probabilities("Horror", "Puppetry")
        != predict_probabilities()
    )
    assert predict_probabilities("Puppetry") == predict_probabilities()


def test_the_listed_cuts_reach_the_target(model, mild_script):
    script = insert_lines(mild_script, ["Get the fuck out of my fucking house."] * 8, at=50)
    cuts = lines_to_cut(model, script, Facts(), "PG-13")
    assert {cut.line for cut in cuts} <= set(range(50, 58))
    assert get_rating_rank(
        assess(model, remove_lines(script, {cut.line for cut in cuts})).rating
    ) <= get_rating_rank("PG-13")


def test_the_weights_are_small_and_the_card_describes_them(model):
    assert (SHIPPED_MODEL_DIRECTORY / WEIGHTS_FILE).stat().st_size < 30_000_000
    assert model.info.version in (SHIPPED_MODEL_DIRECTORY / "README.md").read_text()


@pytest.mark.slow
def test_rating_imports_nothing_heavy_but_torch():
    code = """
import sys, ml.profanity, ml.editing, ml.model, ml.text.language, ml.rating, ml.samples
assert "torch" not in sys.modules
ml.rating.assess_bytes(ml.model.load_model(), ml.samples.MILD.path.read_bytes())
assert not {"scipy", "sklearn", "django", "py3langid"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.shared
def test_held_out_r_films_are_not_rated_g_or_pg(model, corpus):
    rows = read_manifest(corpus / "subtitles.csv")
    r_rated_rows = [row for row in rows if row.split == "test" and row.mpaa == "R"][::4]
    ratings = [assess(model, read_file(row.path), row.build_facts()).rating for row in r_rated_rows]
    assert not {"G", "PG"} & set(ratings)
    assert ratings.count("R") > 0.8 * len(ratings)
