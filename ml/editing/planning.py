"""Builds an EditPlan: the cuts, what prevents the target, and a summary for the writer."""

from collections import Counter
from collections.abc import Collection

from ml.editing.candidates import GRAPHIC_WEIGHTS, Candidates
from ml.editing.search import MAX_F_WORDS, CutSearch, VerifiedEdit, compute_exceedance, meets_target
from ml.editing.types import Cut, EditPlan
from ml.rating import assess
from ml.scale import LEVELS, TOPIC_PHRASES, TOPICS, is_stricter
from ml.scripts.script import Script
from ml.scripts.writing import SUFFIX_BY_KIND
from ml.types import Assessment, Facts, Model

MAX_ACTION_LINES = 15

_MODERATE, _SEVERE = LEVELS.index("moderate"), LEVELS.index("severe")


def lines_to_cut(model: Model, script: Script, facts: Facts, target: str) -> list[Cut] | None:
    """Return the sentences to cut: [] if `target` is met, None if no small edit reaches it.

    Removing the whole lines that contain them reaches `target` too.
    """
    return plan_edit(model, script, facts, target).cuts


def plan_edit(model: Model, script: Script, facts: Facts, target: str) -> EditPlan:
    """Plan cuts that bring `script` to `target` with the margin of ml.editing.search."""
    before = assess(model, script, facts)
    if before.rating is None:
        return EditPlan(None, "The script has no rating, so no cuts can be planned.")
    no_cuts_summary = f"Nothing needs cutting: it is likely {before.rating} already."
    if target not in MAX_F_WORDS:
        return EditPlan([], no_cuts_summary)

    candidates = Candidates(model, script, facts)
    search = CutSearch(model, facts, target, candidates)
    # The rating gives action lines little weight, so a severe topic's graphic ones are always cut.
    severe_topics = [topic for topic in GRAPHIC_WEIGHTS if _get_level(before, topic) == _SEVERE]
    graphic = set(candidates.find_graphic_action(severe_topics))
    if not graphic and meets_target(before, target):
        return EditPlan([], no_cuts_summary, action_lines=_list_action_lines(candidates, ()))

    edit = search.find_edit({*graphic, *candidates.find_sexual_f_words()})
    without_language = search.assess_without(candidates.find_language())
    # With too little text left to rate, nothing shows that another topic matters.
    is_language_enough = without_language.rating is None or meets_target(without_language, target)
    if is_language_enough:
        obstacles = _rank_cut_topics(candidates, graphic) or ["profanity"]
    elif edit:
        obstacles = _rank_cut_topics(candidates, edit.indices)
    else:
        obstacles = _rank_strong_topics(without_language)
    action_lines = _list_action_lines(candidates, edit.indices if edit else ())
    if edit is None:
        summary = _format_failure(search, before, without_language, obstacles)
        is_reached = not graphic and not is_stricter(before.rating, target)
        has_excess_f_words = candidates.f_word_counts.sum() > MAX_F_WORDS[target]
        cuts: list[Cut] | None = [] if is_reached and not has_excess_f_words else None
        return EditPlan(cuts, summary, obstacles, action_lines)
    return EditPlan(
        candidates.build_cuts(edit.indices),
        _format_success(edit, target, obstacles),
        obstacles,
        action_lines,
        edit.result,
        edit.text,
        SUFFIX_BY_KIND[script.kind],
    )


def _get_level(assessment: Assessment, topic: str) -> int:
    return (assessment.topics or {}).get(topic, 0)


def _rank_cut_topics(candidates: Candidates, indices: Collection[int]) -> list[str]:
    """Return the topics other than language of the sentences at `indices`, most frequent first."""
    topics = Counter(map(candidates.get_topic, sorted(indices)))
    return [topic for topic, _ in topics.most_common() if topic != "profanity"]


def _rank_strong_topics(assessment: Assessment) -> list[str]:
    """Return the topics other than language that are at least moderate, highest level first."""
    topics = [t for t in TOPICS if t != "profanity" and _get_level(assessment, t) >= _MODERATE]
    return sorted(topics, key=lambda topic: -_get_level(assessment, topic))


def _list_action_lines(candidates: Candidates, cut_indices: Collection[int]) -> list[Cut]:
    remaining = [index for index in candidates.find_graphic_action() if index not in cut_indices]
    return candidates.build_cuts(remaining[:MAX_ACTION_LINES])


def _format_success(edit: VerifiedEdit, target: str, obstacles: list[str]) -> str:
    count = len(edit.indices)
    summary = (
        f"Cut {'this sentence' if count == 1 else f'these {count} sentences'}. The edited script "
        f"is likely {edit.result.rating}, with {_format_risk(edit.result, target)}."
    )
    if topics := _format_topics(obstacles):
        summary += f" Cutting language alone is not enough, because of {topics}."
    severe = [topic for topic in GRAPHIC_WEIGHTS if _get_level(edit.result, topic) == _SEVERE]
    if topics := _format_topics(severe):
        summary += f" Still severe after the cuts: {topics}. How that is filmed may decide it."
    return summary


def _format_failure(
    search: CutSearch, before: Assessment, without_language: Assessment, obstacles: list[str]
) -> str:
    target = search.target
    opening = f"No small edit will reach {target}."
    if not is_stricter(before.rating, target):
        opening = (
            f"It is likely {before.rating}, with {_format_risk(before, target)}, "
            f"and no small edit will make {target} safe."
        )
    if obstacles == ["profanity"]:
        count = len(search.candidates.find_language())
        return f"{opening} The language stands in the way: it is in {count:,} sentences."
    cause = _format_topics(obstacles) or "the overall subject and tone"
    summary = f"{opening} What stands in the way is not just the language, but {cause}."
    if without_language.rating and not meets_target(without_language, target):
        risk = _format_risk(without_language, target)
        summary += f" With every coarse word cut, there is still {risk}."
    return summary


def _format_risk(assessment: Assessment, target: str) -> str:
    percent = min(max(round(100 * compute_exceedance(assessment, target)), 1), 99)
    article = "an" if percent in (8, 11, 18) or percent // 10 == 8 else "a"
    return f"{article} {percent}% chance of {'R' if target == 'PG-13' else 'a stricter rating'}"


def _format_topics(topics: list[str]) -> str:
    phrases = [TOPIC_PHRASES[topic] for topic in topics if topic != "profanity"]
    return ", and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))
