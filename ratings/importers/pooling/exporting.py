import json
from collections.abc import Iterator
from typing import Any

from django.db.models import Q

from ml.scale import get_strictest_rating, is_stricter
from ratings.answers.decision import decide_answer
from ratings.importers.pooling.format import HEADER
from ratings.models import Film, Prediction


def export_lines() -> Iterator[str]:
    """Yield the header, then a line for each title whose answer was produced on this server."""
    yield json.dumps(HEADER) + "\n"
    films = Film.objects.select_related("prediction", "verdict").defer("claims")
    answered = Q(prediction__gt=0) | Q(verdict__gt=0)  # Unlike isnull, this uses the indexes.
    for film in films.filter(answered).order_by("pk").iterator(500):
        # Certificates and labels are not exported, so a rating that they override would mislead.
        effective_ceiling = decide_answer(film).ceiling
        prediction = _serialize_prediction(film, effective_ceiling)
        verdict = _serialize_verdict(film, effective_ceiling)
        if prediction or verdict:
            kind = {"kind": film.kind} if film.kind == Film.Kind.SERIES else {}
            record = {"imdb_id": film.pk, "prediction": prediction, "verdict": verdict, **kind}
            yield json.dumps(record) + "\n"


def _serialize_prediction(film: Film, effective_ceiling: str | None) -> dict[str, Any] | None:
    prediction = film.effective_prediction
    if not prediction or prediction.origin == Prediction.Origin.IMPORTED:
        return None
    if is_stricter(effective_ceiling, prediction.ceiling):
        return None
    return {
        "model": prediction.model,
        "rating": prediction.rating,
        "ceiling": prediction.ceiling,
        "probabilities": prediction.details["probabilities"],
        "topics": prediction.topics,
        "topic_ceilings": prediction.topic_ceilings,
        "basis": prediction.basis_list,
        "floor": prediction.floor,
        "coverage": prediction.coverage,
    }


def _serialize_verdict(film: Film, effective_ceiling: str | None) -> dict[str, Any] | None:
    if film.verdict is None or film.verdict.imported:
        return None
    ceiling = get_strictest_rating([film.verdict.rating, film.verdict.ceiling])
    if ceiling and not is_stricter(effective_ceiling, ceiling):
        return {"rating": film.verdict.rating or None, "ceiling": ceiling}
    return None
