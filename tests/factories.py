"""Creates database rows for tests, without a model or a worker."""

import itertools

from ml.scale import RATINGS, TOPICS
from ml.types import Assessment, Evidence
from ratings.models import Film, Prediction, Verdict
from ratings.predictions.episodes import get_or_create_episode
from ratings.predictions.scripts import store_script
from ratings.predictions.selection import select_prediction

PRIVATE_SCRIPT_LINE = "The lighthouse keeper hid the purple accordion."
_id_sequence = itertools.count(9_000_001)


def make_film(title="Harbour Lights", **fields):
    fields.setdefault("imdb_id", f"tt{next(_id_sequence)}")
    fields.setdefault("year", 2015)
    return Film.objects.create(title=title, **fields)


def make_script(film, episode=None):
    cue = f"{next(_id_sequence)}\n00:00:01,000 --> 00:00:03,000\n{PRIVATE_SCRIPT_LINE}\n"
    return store_script(film, cue.encode(), "upload", "film.srt", episode)


def make_prediction(
    film,
    rating="PG",
    ceiling=None,
    script=None,
    model="test-model",
    level=1,
    basis=("dialogue",),
    floor=None,
):
    """Store a prediction as a worker would, and reload `film`."""
    levels = dict.fromkeys(TOPICS, level)
    assessment = Assessment(
        "rated",
        rating,
        ceiling or rating,
        {name: 0.85 if name == rating else 0.05 for name in RATINGS},
        levels,
        [Evidence("00:00:01", PRIVATE_SCRIPT_LINE, "violence", 0)],
        model=model,
        topic_ceilings=levels,
        basis=list(basis),
        floor=floor or rating,
    )
    prediction = Prediction.from_assessment(
        assessment,
        film=film,
        script=(script or make_script(film)) if "dialogue" in basis else None,
        origin="script" if "dialogue" in basis else "metadata",
    )
    prediction.save()
    select_prediction(film.pk)
    film.refresh_from_db()
    return prediction


def make_episode_prediction(series, season, number, rating="PG", **fields):
    script = make_script(series, get_or_create_episode(series, season, number))
    return make_prediction(series, rating, script=script, **fields)


def make_verdict(film, rating="R", **fields):
    film.verdict = Verdict.objects.create(film=film, rating=rating, **fields)
    film.save(update_fields=["verdict"])
    return film.verdict
