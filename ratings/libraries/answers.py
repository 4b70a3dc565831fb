"""Builds the inputs of `decide_answer` for library items."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from ml.scale import get_highest_levels, get_rating_rank, get_strictest_rating
from ml.types import Assessment
from ratings.answers.decision import (
    decide_answer,
    decide_episode_answer,
    predates_pg13,
)
from ratings.answers.types import Answer
from ratings.libraries.matching import LibraryEntry
from ratings.models import Episode, Film, Prediction
from ratings.predictions.series import build_series_prediction


class Subject(NamedTuple):
    """A catalogue title, or an unsaved one, with the prediction of one of its episodes."""

    film: Film
    episode_prediction: Prediction | None = None
    is_episode: bool = False

    def decide_answer(self) -> Answer:
        if self.is_episode:
            return decide_episode_answer(self.film, self.episode_prediction)
        return decide_answer(self.film)

    def decide_ceiling_with(self, rating: str) -> str | None:
        """Return the ceiling if the catalogue knew of the library's `rating` for this title."""
        film = copy(self.film)
        if predates_pg13(film) and rating in ("G", "PG"):
            film.certificate = film.certificate or rating
        elif self.is_episode or not film.label:
            film.label = rating
        ceiling = self._replace(film=film).decide_answer().ceiling
        # Hardly any title is predicted G, so a predicted PG is no evidence against a G.
        is_predicted = not (film.certificate or film.verdict)
        return rating if is_predicted and (rating, ceiling) == ("G", "PG") else ceiling


def load_own_assessment(entry: LibraryEntry) -> Assessment | None:
    """Return the assessment of subtitles that are not stored in the catalogue."""
    text = entry.row.assessment_json
    return msgspec.json.decode(text, type=Assessment) if text else None


def build_subject(entry: LibraryEntry) -> Subject:
    """Return the subject of a film, or of an episode that has no series."""
    if entry.item.kind == "episode":
        return Subject(Film(kind=Film.Kind.SERIES), _build_own_prediction(entry), True)
    if entry.film and not entry.edition:
        return Subject(entry.film)
    return Subject(Film(year=entry.item.year, prediction=_build_own_prediction(entry)))


def decide_entry_answer(entry: LibraryEntry, subject: Subject) -> Answer:
    answer = subject.decide_answer()
    if not (entry.film and entry.edition and answer.ceiling):
        return answer
    # The answer for the film is only a floor for another cut of it.
    floor = decide_answer(entry.film)
    levels = answer.topic_ceilings and get_highest_levels([answer.topic_ceilings, floor.topics])
    ceiling = get_strictest_rating([answer.ceiling, floor.ceiling])
    return replace(answer, ceiling=ceiling, topic_ceilings=levels)


def build_series_subjects(series: LibraryEntry, episodes: Sequence[LibraryEntry]) -> list[Subject]:
    """Return the subject of `series`, followed by those of its `episodes`."""
    stored = {}
    if series.film:
        rows = Episode.objects.filter(series=series.film.pk, prediction__isnull=False)
        for row in rows.select_related("prediction").defer("prediction__details"):
            stored[_get_episode_key(row.season, row.number, row.title)] = row.prediction
    predictions = []
    for entry in episodes:
        key = _get_episode_key(entry.item.season, entry.item.episode, entry.item.title)
        candidates = filter(None, [stored.get(key), _build_own_prediction(entry)])
        predictions.append(
            max(candidates, key=lambda row: get_rating_rank(row.ceiling), default=None)
        )

    film = series.film or Film(kind=Film.Kind.SERIES, year=series.item.year)
    if not decide_answer(film).ceiling:
        film = copy(film)
        film.prediction = _summarize_held_episodes(episodes, predictions)
    return [Subject(film), *(Subject(film, prediction, True) for prediction in predictions)]


def _summarize_held_episodes(
    episodes: Sequence[LibraryEntry], predictions: Sequence[Prediction | None]
) -> Prediction | None:
    """Return the prediction of a series item, which stands only for the episodes that it holds."""
    seasons = [entry.item.season or 1 for entry in episodes]
    pairs = zip(seasons, predictions, strict=True)
    held = [Episode(season=season, prediction=prediction) for season, prediction in pairs]
    return build_series_prediction(held, Counter(seasons))


def _get_episode_key(season: int | None, number: int | None, title: str) -> tuple[object, ...]:
    return (season, number, title if season is None or number is None else "")


def _build_own_prediction(entry: LibraryEntry) -> Prediction | None:
    assessment = load_own_assessment(entry)
    return Prediction.from_assessment(assessment) if assessment and assessment.rating else None
