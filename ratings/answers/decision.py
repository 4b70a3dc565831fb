"""Decides the answer shown to parents. No other module does."""

from collections.abc import Sequence

from msgspec.structs import replace

from ml.scale import get_highest_levels, get_strictest_rating, is_stricter
from ratings.answers.topics import get_topic_levels
from ratings.answers.types import Answer
from ratings.domain.labels import RETIRED_PG_LABELS, map_label_to_certificate
from ratings.models import Film, Prediction

# PG-13 began in July 1984. Only the year is known, so all of 1984 counts as before it.
LAST_YEAR_WITHOUT_PG13 = 1984


def decide_answer(film: Film) -> Answer:
    """Return the answer from the certificate, verdict, prediction or label, in that precedence.

    Runs no query if `film` was loaded with `Film.objects.with_answers()`.
    """
    return _decide_with_prediction(film, film.effective_prediction)


def decide_episode_answer(series: Film, prediction: Prediction | None) -> Answer:
    """Return the answer for an episode with this `prediction`, or else the series' answer."""
    return _decide_with_prediction(series, prediction) if prediction else decide_answer(series)


def _decide_with_prediction(film: Film, prediction: Prediction | None) -> Answer:
    verdict = film.verdict
    verdict_ceiling = get_strictest_rating([verdict.rating, verdict.ceiling]) if verdict else None
    label_rating = map_label_to_certificate(film.label) if film.label else None
    # A US rating from before PG-13 that the catalogue stores as a label.
    has_old_label = film.label in ("G", "PG", *RETIRED_PG_LABELS) and predates_pg13(film)
    if has_old_label and film.label != "G":
        label_rating = "PG"
    today = reason = None
    ceiling: str | None

    if film.effective_certificate:
        status, rating = "official", film.certificate
        ceiling = rating
        if predates_pg13(film) and rating in ("G", "PG"):
            ceiling, today, reason = _reassess_old_rating(rating, prediction)
        if is_stricter(label_rating, ceiling):
            ceiling = label_rating
            reason = f"Its {film.label} label is stricter than its certificate."
    elif verdict and verdict.rating:
        status, rating, ceiling = "reviewed", verdict.rating, verdict_ceiling
    elif label_rating and has_old_label:
        status = "predicted" if prediction else "labelled"
        rating = prediction.rating if prediction else label_rating
        ceiling, _, reason = _reassess_old_rating(label_rating, prediction)
    elif label_rating:
        status, rating, ceiling, reason = _reconcile_label(film.label, label_rating, prediction)
    elif prediction and not _is_inconclusive_sample(prediction):
        status, rating, ceiling = "predicted", prediction.rating, prediction.ceiling
    elif prediction:
        reason = "Too few of its episodes have been read to call the series mild."
        return Answer("unknown", film, reason=reason, coverage=prediction.coverage)
    else:
        return Answer("unknown", film)

    if is_stricter(verdict_ceiling, ceiling):
        ceiling = verdict_ceiling
        reason = f"A moderator judged that it may reach {ceiling}."
    topics, topic_ceilings = get_topic_levels(film, prediction, ceiling)
    floors = [prediction.floor, label_rating, verdict_ceiling] if prediction else []
    return Answer(
        status,
        film,
        rating,
        ceiling,
        topics,
        topic_ceilings,
        today,
        reason=reason,
        floor=get_strictest_rating(floors) if status == "predicted" else None,
        basis=prediction.basis_list if prediction else (),
        coverage=prediction.coverage if prediction else None,
    )


def _reassess_old_rating(
    rating: str, prediction: Prediction | None
) -> tuple[str | None, str | None, str | None]:
    """Return the ceiling, today's stricter rating and the reason, for a pre-1985 G or PG."""
    preamble = "Rated before PG-13 existed"
    if prediction is None:
        return "PG-13", None, f"{preamble}, and not yet checked by today's standard."
    ceiling = get_strictest_rating([rating, prediction.ceiling])
    # Without dialogue most ceilings are R, and that doubt must not take away a PG-13 answer.
    if ceiling == "R" and "dialogue" not in prediction.basis and prediction.rating != "R":
        ceiling = "PG-13"
    if is_stricter(prediction.rating, rating):
        reason = f"{preamble}; by today's standard it is likely {prediction.rating}."
        return ceiling, prediction.rating, reason
    reason = f"{preamble}; by today's standard it may reach {ceiling}."
    return ceiling, None, reason if ceiling != rating else None


def _reconcile_label(
    label: str, label_rating: str, prediction: Prediction | None
) -> tuple[str, str, str | None, str | None]:
    """Return the status, rating, ceiling and reason of a title that has a label."""
    if prediction is None:
        return "labelled", label_rating, label_rating, None
    # Hardly any title is G by today's standard, so a predicted PG does not discredit a G label.
    if is_stricter(prediction.floor, get_strictest_rating([label_rating, "PG"])):
        reason = f"The evidence points to stricter content than its {label} label."
        return "predicted", prediction.rating, prediction.ceiling, reason
    ceiling = get_strictest_rating([label_rating, prediction.floor])
    is_series_answer = prediction.coverage and not is_stricter(prediction.floor, label_rating)
    if is_series_answer or is_stricter(prediction.rating, ceiling):
        return "labelled", label_rating, ceiling, None
    reason = ""
    if is_stricter(label_rating, prediction.ceiling):
        reason = f"Its {label} label is stricter than the prediction."
    elif ceiling != prediction.ceiling:
        reason = f"The prediction is unsure, so its {label} label sets the ceiling."
    return "predicted", prediction.rating, ceiling, reason or None


def _is_inconclusive_sample(prediction: Prediction) -> bool:
    """Return True for a series whose few episodes show nothing strong."""
    if not prediction.coverage or prediction.coverage["is_representative"]:
        return False
    return not (prediction.ceiling == "R" and is_stricter(prediction.rating, "PG"))


def predates_pg13(film: Film) -> bool:
    return film.kind == Film.Kind.FILM and bool(film.year and film.year <= LAST_YEAR_WITHOUT_PG13)


def decide_match_answer(films: Sequence[Film], edition: str | None, uncertain: bool) -> Answer:
    """Return the answer for a title that matched `films`, which may be empty or ambiguous."""
    if not films:
        return Answer("unknown", reason="This title is not in the catalogue.")
    answer = decide_answer(films[0]) if len(films) == 1 else _build_ambiguous_answer(films)
    if not edition and not uncertain:
        return answer
    reason = "Matched by name alone, so this may be another title of the same name."
    if edition:
        reason = f"The {edition} version may be stronger than the film that was rated."
    return replace(
        answer,
        edition=edition,
        uncertain=uncertain,
        ceiling=None,
        topic_ceilings=None,
        reason=reason if answer.rating else answer.reason,
    )


def _build_ambiguous_answer(films: Sequence[Film]) -> Answer:
    candidates = [decide_answer(film) for film in films]
    ceilings = [candidate.ceiling for candidate in candidates]
    levels = [candidate.topic_ceilings for candidate in candidates]
    return Answer(
        "ambiguous",
        ceiling=get_strictest_rating(ceilings) if all(ceilings) else None,
        topic_ceilings=get_highest_levels(levels) if all(levels) else None,
        candidates=candidates,
        reason="Several titles have this name.",
    )
