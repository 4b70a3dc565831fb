"""Builds the model's inputs from a stored title. A new kind of evidence is added here."""

from django.db.models import QuerySet

from ml.types import Facts
from ratings.models import Episode, Film

# A title of at most this running time is a short.
MAX_SHORT_MINUTES = 54
# A series' running time may be a broadcast slot with adverts or, above this, all of its episodes.
MAX_EPISODE_MINUTES = 65
SLOT_CONTENT_FRACTION = 0.8


def with_evidence(films: QuerySet[Film]) -> QuerySet[Film]:
    """Load everything that `build_facts` reads, in two queries."""
    return films.select_related("plot", "verdict").prefetch_related("certificates").defer("claims")


def get_model_kind(film: Film) -> str:
    """Return the member of ml.scale.KINDS that a script of `film` is rated as."""
    if film.kind == Film.Kind.SERIES:
        return "episode"
    if film.runtime_minutes:
        return "short" if film.runtime_minutes <= MAX_SHORT_MINUTES else "film"
    return "short" if "Short" in film.genre_list else "film"


def get_expected_minutes(film: Film) -> int | None:
    """Return the running time of `film` or, for a series, a low estimate of one episode's."""
    minutes = film.runtime_minutes
    if not minutes or film.kind == Film.Kind.FILM:
        return minutes
    return round(minutes * SLOT_CONTENT_FRACTION) if minutes <= MAX_EPISODE_MINUTES else None


def build_facts(film: Film, episode: Episode | None = None) -> Facts:
    if film.kind == Film.Kind.SERIES:
        return Facts(
            film.genre_list,
            runtime_minutes=episode.runtime_minutes if episode else None,
            min_runtime_minutes=get_expected_minutes(film),
            year=film.year,
            kind="episode",
        )
    return Facts(
        genres=film.genre_list,
        directors=film.director_list,
        runtime_minutes=film.runtime_minutes,
        year=film.year,
        kind=get_model_kind(film),
        plot=film.plot.text if hasattr(film, "plot") else "",
        certificates=tuple((row.country, row.label) for row in film.certificates.all()),
        mpaa=film.effective_certificate or None,
        rating_reason=film.certificate_reason if film.effective_certificate else "",
    )
