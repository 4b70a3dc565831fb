"""The shipped model on plots, certificates, old films and episodes."""

import itertools
from dataclasses import replace

import pytest

from ml.model import load_model
from ml.rater.lexicon import IDENTITY_TERMS
from ml.rating import assess, assess_metadata
from ml.samples import MILD, MODERATE
from ml.scripts import read_file
from ml.types import Facts
from tests.ml.factories import HARSH_PLOT, MILD_PLOT, NEUTRAL_LINES, insert_lines, make_timed_script

FAMILY = Facts(("Animation", "Family"), year=2015)
MILD_EVIDENCE = replace(FAMILY, plot=MILD_PLOT, certificates=(("GB", "U"), ("DE", "0")))


@pytest.fixture(scope="module")
def model():
    return load_model()


def assess_plot(model, plot, facts=FAMILY):
    return assess(model, None, replace(facts, plot=plot))


def test_a_plot_alone_proves_a_film_mild_or_strong(model):
    mild, harsh = assess_plot(model, MILD_PLOT), assess_plot(model, HARSH_PLOT)
    assert mild.ceiling in ("G", "PG") and mild.basis == ["plot"]
    assert harsh.ceiling == "R" and harsh.topics["violence"] >= 2 > mild.topics["violence"]
    assert harsh.plot_evidence and all(quote.text in HARSH_PLOT for quote in harsh.plot_evidence)
    assert harsh.evidence == []


@pytest.mark.parametrize(
    "plot",
    [
        "",
        "A rabbit bakes a cake.",
        "The rabbit bakes a cake. " * 200,
        "Une jeune lapine vit avec sa famille dans un terrier près de la boulangerie du coin, et "
        "rêve de gagner le concours de pâtisserie du printemps avec son meilleur ami, un caneton.",
    ],
    ids=["missing", "stub", "filler", "foreign"],
)
def test_genres_and_year_give_no_answer_without_a_usable_plot(model, plot):
    assert assess_plot(model, plot).status == "abstained"


def test_actors_names_and_identity_words_change_nothing(model):
    def assess_variant(words):
        return assess_plot(model, MILD_PLOT.replace("A young rabbit", words)).probabilities

    assert assess_variant("A young rabbit (Robert De Niro)") == assess_variant("A young rabbit")
    assert assess_variant("A rabbit, Samuel L. Jackson,") == assess_variant(
        "A rabbit, Julie Andrews,"
    )
    assert assess_variant("A gay Muslim rabbit") == assess_variant("A straight Christian rabbit")
    assert not IDENTITY_TERMS & set(model.metadata.vocabulary.words)


def test_certificates_count_in_any_spelling_and_unknown_ones_are_ignored(model):
    def assess_certificates(*certificates):
        return assess(model, None, replace(FAMILY, certificates=certificates))

    strict = assess_certificates(("DE", "18"))
    assert (strict.basis, strict.ceiling) == (["certificates"], "R")
    assert assess_certificates(("de", "FSK-18"), ("GB", "Z9"), ("US", "G")) == strict
    assert assess_certificates(("GB", "Z9")).status == "abstained"
    assert assess_certificates(("GB", "U")).ceiling in ("G", "PG")


def test_a_batch_gives_the_same_results_as_single_titles(model):
    titles = [MILD_EVIDENCE, Facts(), Facts(plot=HARSH_PLOT, year=1950)]
    for facts, batched in zip(titles, assess_metadata(model, titles), strict=True):
        single = assess(model, None, facts)
        assert (batched.ceiling, batched.topics) == (single.ceiling, single.topics)
        assert batched.probabilities == pytest.approx(single.probabilities, abs=0.001)


@pytest.mark.parametrize("minutes", [90, 20], ids=["whole", "partial"])
def test_no_evidence_lowers_the_floor_of_coarse_words(model, minutes):
    script = insert_lines(make_timed_script(minutes=minutes), ["Oh, fuck."] * 5)
    assert assess(model, script, MILD_EVIDENCE).rating == "R"


def test_a_partial_script_leaves_the_plot_to_decide(model):
    assessment = assess(model, make_timed_script(NEUTRAL_LINES), MILD_EVIDENCE)
    assert assessment.ceiling in ("G", "PG") and assessment.basis == ["plot", "certificates"]
    assert "Too little text" in assessment.reason


def test_a_harsh_plot_raises_the_ceiling_of_mild_dialogue(model):
    script = read_file(MILD.path)
    alone, fused = assess(model, script), assess(model, script, Facts(plot=HARSH_PLOT))
    assert fused.basis == ["dialogue", "plot"]
    assert fused.probabilities["R"] > 3 * alone.probabilities["R"]


def test_the_official_certificate_informs_topics_but_not_the_rating(model):
    facts = Facts(plot=MILD_PLOT)
    reason = "Rated R for strong bloody violence."
    plain, rated = (
        assess(model, None, facts),
        assess(model, None, replace(facts, mpaa="R", rating_reason=reason)),
    )
    assert rated.probabilities == plain.probabilities
    assert rated.topic_ceilings["violence"] > plain.topic_ceilings["violence"]


def test_a_classic_is_less_likely_r_but_no_likelier_pg(model):
    script = make_timed_script([*read_file(MILD.path).lines, *["He shot the man dead."] * 20])
    classic, modern = (
        assess(model, script, Facts(("Crime",), year=year)).probabilities for year in (1945, 2015)
    )
    assert classic["R"] < modern["R"]
    assert (classic["G"], classic["PG"]) == (modern["G"], modern["PG"])


def test_no_script_length_makes_the_probabilities_jump(model):
    lines = read_file(MODERATE.path).lines
    padding = read_file(MILD.path).lines * 12
    probabilities = [
        assess(
            model, make_timed_script([*lines, *padding[:count]], kind="screenplay")
        ).probabilities["R"]
        for count in range(1000, len(padding), 60)
    ]
    assert max(abs(a - b) for a, b in itertools.pairwise(probabilities)) < 0.05


def test_an_episode_gets_a_tv_rating_and_half_of_one_does_not(model):
    lines = read_file(MILD.path).lines
    facts = Facts(("Animation", "Family"), runtime_minutes=23, kind="episode")
    whole = assess(model, make_timed_script(lines, minutes=22), facts)
    assert whole.tv_rating in ("TV-G", "TV-PG") and whole.ceiling in ("G", "PG")
    assert (
        assess(model, make_timed_script(lines[: len(lines) // 2], minutes=11), facts).status
        == "abstained"
    )
    strong = assess(model, make_timed_script([*lines, *["Oh, fuck."] * 6], minutes=22), facts)
    assert (strong.tv_rating, strong.ceiling) == ("TV-MA", "R")
