"""Heuristics that flag an answer for review."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ml.scale import LEVELS, TOPICS, get_rating_rank, is_stricter
from ratings.answers.decision import decide_answer, decide_episode_answer
from ratings.answers.types import Answer
from ratings.domain.labels import map_label_to_certificate
from ratings.models import Film, Flag, Prediction

MAX_CHILD_LIMIT = "PG-13"
MIN_CONFIDENCE = 0.6
MIN_DISAGREEMENT = 2  # in certificate ranks or topic levels


class FlagReason(NamedTuple):
    kind: str
    # Deduplication key, stored as Flag.facts: a dismissed flag recurs only if this changes.
    facts: str
    detail: str


def hash_plot_text(text: str) -> str:
    """Return the same digest as the databases' MD5 function."""
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def find_flag_reasons(film: Film, history: Sequence[Prediction]) -> Iterator[FlagReason]:
    """Yield reasons to flag `film`. `history` is oldest first and excludes rejected scripts."""
    answer = decide_answer(film)
    if not answer.is_within_limit(MAX_CHILD_LIMIT):
        return
    yield from _check_ceiling_drop(film, answer, history)
    for rating, reason in find_overridden_ratings(film, answer):
        if is_stricter(rating, answer.ceiling):
            yield reason
    if answer.status == "reviewed":
        yield from _check_verdict(film, answer, history)
    current = next((row for row in history if row.pk == film.prediction_id), None)
    if current and answer.status == "predicted":
        key_prefix = f"{current.script_id} {current.rating} {current.ceiling}"
        reasons = [*_check_guide(film, current)]
        # Without dialogue a spread of probabilities is normal, and the ceiling allows for it.
        if "dialogue" in current.basis_list:
            reasons += [
                *_check_confidence(current),
                *_check_script_agreement(history),
                *_check_label(film, current),
                *_check_horror(film, current),
            ]
        for reason in reasons:
            yield reason._replace(facts=f"{key_prefix} {reason.facts}")


def find_overridden_ratings(film: Film, answer: Answer) -> Iterator[tuple[str, FlagReason]]:
    """Yield the rating and flag reason of each certificate or label that the verdict overrides."""
    if film.verdict and film.verdict.sets_aside_certificate and film.certificate:
        detail = f"Its certificate is now {film.certificate}, and an earlier dispute hides it."
        facts = f"certificate {film.certificate}"
        yield film.certificate, FlagReason(Flag.Kind.ABOVE_VERDICT, facts, detail)
    if answer.status == "reviewed" and (mapped := map_label_to_certificate(film.label)):
        detail = f"It is now labelled {film.label}, above the {answer.rating} verdict."
        yield mapped, FlagReason(Flag.Kind.ABOVE_VERDICT, f"label {mapped}", detail)


def _list_script_ratings(history: Sequence[Prediction]) -> list[Prediction]:
    """Return each script's latest prediction, unless the script itself could not be rated."""
    latest = {row.script_id: row for row in history if row.script_id}
    return [row for row in latest.values() if "dialogue" in row.basis_list]


def _check_confidence(current: Prediction) -> Iterator[FlagReason]:
    probability = (current.probabilities or {}).get(current.rating, 1)  # type: ignore[attr-defined]
    if probability < MIN_CONFIDENCE:
        detail = f"The model gives {current.rating} only a {probability:.0%} chance."
        yield FlagReason(Flag.Kind.LOW_CONFIDENCE, "", detail)


def _check_script_agreement(history: Sequence[Prediction]) -> Iterator[FlagReason]:
    ratings_by_episode = defaultdict(set)
    for row in _list_script_ratings(history):
        ratings_by_episode[vars(row)["episode_id"]].add(row.rating)
    for distinct in ratings_by_episode.values():
        if len(ratings := sorted(distinct, key=get_rating_rank)) > 1:
            detail = f"Its scripts were rated {' and '.join(ratings)}. One may be of another title."
            yield FlagReason(Flag.Kind.SCRIPTS_DISAGREE, " ".join(ratings), detail)


def _check_label(film: Film, current: Prediction) -> Iterator[FlagReason]:
    mapped = map_label_to_certificate(film.label)
    if mapped and (
        is_stricter(mapped, current.ceiling)
        or abs(get_rating_rank(mapped) - get_rating_rank(current.rating)) >= MIN_DISAGREEMENT
    ):
        detail = f"It is labelled {film.label}, close to {mapped}, but reads as {current.rating}."
        yield FlagReason(Flag.Kind.FAR_FROM_LABEL, mapped, detail)


def _check_guide(film: Film, current: Prediction) -> Iterator[FlagReason]:
    guide, predicted = film.guide_levels or {}, current.topics or {}
    if "dialogue" not in current.basis_list:
        # The guide's levels replace those from a plot, so only a severe one is a risk.
        guide = {topic: level for topic, level in guide.items() if LEVELS[level] == "severe"}
    # A topic that the model did not predict defaults to level 1 (mild).
    mismatches = [
        f"{topic} {LEVELS[guide[topic]]}"
        for topic in TOPICS
        if topic in guide and abs(guide[topic] - predicted.get(topic, 1)) >= MIN_DISAGREEMENT
    ]
    if mismatches:
        detail = f"The Parents Guide has {', '.join(mismatches)}, far from the prediction."
        yield FlagReason(Flag.Kind.FAR_FROM_GUIDE, ", ".join(mismatches), detail)


def _check_horror(film: Film, current: Prediction) -> Iterator[FlagReason]:
    if "horror" in (genre.strip().casefold() for genre in film.genre_list):
        detail = f"It reads as {current.rating}, but horror is mostly seen rather than spoken."
        yield FlagReason(Flag.Kind.MILD_HORROR, "", detail)


def _check_verdict(
    film: Film, answer: Answer, history: Sequence[Prediction]
) -> Iterator[FlagReason]:
    """Flag stricter scripts that the verdict did not consider, since it overrides them."""
    for row in _list_script_ratings(history):
        stored_at = row.script_stored_at  # type: ignore[attr-defined]
        is_new = film.verdict and (film.verdict.imported or stored_at > film.verdict.created_at)
        if is_new and is_stricter(row.rating, answer.ceiling):
            detail = (
                f"A script that the {answer.rating} verdict did not weigh reads as {row.rating}."
            )
            yield FlagReason(Flag.Kind.ABOVE_VERDICT, f"{row.script_id} {row.rating}", detail)


def _check_ceiling_drop(
    film: Film, answer: Answer, history: Sequence[Prediction]
) -> Iterator[FlagReason]:
    """Compare with every earlier model, so that a third model cannot clear the flag."""
    latest = {row.script_id: row for row in history}
    # Dialogue that lowers the ceiling from a plot is expected, so only scripts are compared.
    from_scripts = [row for row in history if "dialogue" in row.basis_list and row.script_id]
    if not (earlier := [row for row in from_scripts if row != latest[row.script_id]]):
        return
    strictest = max(earlier, key=lambda row: [*map(get_rating_rank, (row.ceiling, row.rating))])
    old, new = decide_episode_answer(film, strictest).ceiling, answer.ceiling
    if is_stricter(old, new):
        detail = f"The ceiling was {old} with model {strictest.model}, and is now {new}."
        yield FlagReason(Flag.Kind.CEILING_DROPPED, f"{strictest.model} {old} {new}", detail)
