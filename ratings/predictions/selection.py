"""Selects the prediction that a film, an episode or a series shows."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import filterfalse

from django.db import connection, transaction
from django.db.models import F

from ml.scale import get_highest_levels, get_rating_rank
from ratings.models import Episode, Film, Prediction
from ratings.predictions.series import summarize_series

Origin = Prediction.Origin
# bulk_update builds a CASE expression, which takes longer than rating the titles, and psycopg2's
# executemany makes a round trip for each row. The parameter is {imdb_id: [prediction_id]}.
_UPDATE_SQL = """
UPDATE ratings_film SET prediction_id = CAST(item.value ->> 0 AS BIGINT)
FROM json_each(%s) item WHERE imdb_id = item."key"
"""


def select_prediction(imdb_id: str) -> None:
    """Update Film.prediction. Call after the title's predictions or scripts change."""
    select_predictions([imdb_id])


@transaction.atomic(savepoint=False)
def select_predictions(
    imdb_ids: Collection[str], metadata_predictions: Sequence[Prediction] | None = None
) -> None:
    """Update Film.prediction, after replacing the titles' `metadata_predictions` if given.

    Uses each script's latest prediction, so that the answer remains available while a newly
    activated model re-rates the scripts.
    """
    # Lock the rows: two workers may finish predictions of one title concurrently.
    films = Film.objects.filter(pk__in=imdb_ids).order_by("pk").select_for_update(no_key=True)
    states = list(films.values_list("pk", "kind", "prediction"))
    if metadata_predictions is not None:
        Prediction.objects.filter(film__in=imdb_ids, origin=Origin.METADATA).delete()
        Prediction.objects.bulk_create(metadata_predictions)
    candidates = _load_candidates(imdb_ids)
    changes = {}
    for imdb_id, kind, current_id in states:
        if kind == Film.Kind.SERIES:
            selected = _select_for_series(imdb_id, candidates[imdb_id])
        else:
            selected = _select_strictest([*filterfalse(_is_for_series, candidates[imdb_id])])
        selected_id = selected.pk if selected else None
        if selected_id != current_id or metadata_predictions is not None:
            changes[imdb_id] = [selected_id]
    if changes:
        with connection.cursor() as cursor:
            cursor.execute(_UPDATE_SQL, [json.dumps(changes)])


def _load_candidates(imdb_ids: Collection[str]) -> dict[str, list[Prediction]]:
    """Return, by title, the latest prediction of each script or other origin, if rated."""
    history = (
        Prediction.objects.filter(film__in=imdb_ids)
        .exclude(script__rejected=True)
        .defer("details")
        .annotate(
            episode_id=F("script__episode"),
            own_topics=F("details__topics"),
            own_topic_ceilings=F("details__topic_ceilings"),
        )
    )
    latest = {
        (row.film_id, row.script_id or (row.origin, row.model)): row
        for row in history.order_by("made_at")
    }
    candidates: dict[str, list[Prediction]] = defaultdict(list)
    for row in latest.values():
        if row.rating:
            candidates[row.film_id].append(row)
    return candidates


def _is_for_series(prediction: Prediction) -> bool:
    return bool(vars(prediction)["episode_id"] or prediction.coverage)


def _select_strictest(predictions: list[Prediction]) -> Prediction | None:
    # A prediction from dialogue has read the plot and certificates too, and is the better informed.
    from_dialogue = [row for row in predictions if "dialogue" in row.basis]
    local = [row for row in predictions if row.origin != Origin.IMPORTED]
    predictions = from_dialogue or local or predictions
    if not predictions:
        return None
    selected = max(
        predictions, key=lambda row: [*map(get_rating_rank, (row.ceiling, row.rating, row.floor))]
    )
    for name in ("topics", "topic_ceilings"):
        # A script with a milder rating may still have the higher level for one topic.
        own_levels = [vars(row)[f"own_{name}"] for row in (selected, *predictions)]
        levels = own_levels[0]
        if levels and len(predictions) > 1:
            levels = get_highest_levels(own_levels)
        if levels != getattr(selected, name):
            setattr(selected, name, levels)
            Prediction.objects.filter(pk=selected.pk).update(**{name: levels})
    return selected


def _select_for_series(imdb_id: str, predictions: list[Prediction]) -> Prediction | None:
    by_episode = defaultdict(list)
    for prediction in predictions:
        by_episode[vars(prediction)["episode_id"]].append(prediction)
    episodes = list(Episode.objects.filter(series=imdb_id))
    for episode in episodes:
        selected = _select_strictest(by_episode[episode.pk])
        is_changed = (selected.pk if selected else None) != episode.prediction_id
        episode.prediction = selected
        if is_changed:
            episode.save(update_fields=["prediction"])
    imported = [row for row in by_episode[None] if row.origin == Origin.IMPORTED and row.coverage]
    return summarize_series(imdb_id, episodes) or _select_strictest(imported)
