"""Computes the remaining work for a film, for both the workers and the pending reasons."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from ratings.answers.decision import predates_pg13
from ratings.domain.claims import ADMIN_SOURCE
from ratings.domain.labels import map_label_to_certificate
from ratings.models import Check, Demand, Film, Source
from ratings.models.sql import IN_LIST, adapt_datetime, convert_datetime, encode_list, fetch_rows
from ratings.sources.services import SERVICES, Capability, get_providers

# get_usable_sources, or a cached version of it.
type SourceLoader = Callable[[], dict[str, Source]]

# Within a priority band, films are ordered by lookup count.
PRIORITY_BAND_SIZE = 1_000_000
# The priority of a rating that a user waits for. Bulk imports use 0.
LOOKUP_PRIORITY = 1
PLOT_TTL = timedelta(days=30)


class DemandSnapshot(NamedTuple):
    expected_at: datetime | None
    lookups: int
    is_prioritized: bool
    is_script_requested: bool
    quota_tier: int
    was_requested: bool


class StoredPlot(NamedTuple):
    # False for an admin's text, and for one that is not from Wikipedia.
    is_refetchable: bool
    is_expired: bool


class StoredScript(NamedTuple):
    """A non-rejected script, with the status of one of its predictions, if any."""

    id: int
    source: str
    status: str | None


@dataclass
class FilmProgress:
    film: Film
    demand: DemandSnapshot | None = None
    # The outcome of each unexpired check, by source.
    outcomes: dict[str, str] = field(default_factory=dict)
    scripts: list[StoredScript] = field(default_factory=list)
    plot: StoredPlot | None = None
    # Its plot or certificates are waiting to be rated.
    is_stale: bool = False

    def get_open_steps(self, usable: Container[str]) -> dict[Capability, list[str]]:
        """Return the STEPS that can run now, each with its remaining sources in order."""
        steps: dict[Capability, list[str]] = {}
        for capability, (_, is_needed) in STEPS.items() if self.demand else ():
            # The other steps may make a download unnecessary.
            if capability == "subtitles" and steps:
                break
            if names := [
                name
                for name in get_providers(capability)
                if name in usable and self.outcomes.get(name) in (None, *Check.UNFINISHED)
                if is_needed(self, name)
            ]:
                if self.film.kind == Film.Kind.SERIES:
                    names.sort(key=lambda name: "season_packs" not in SERVICES[name].provides)
                steps[capability] = names
        return steps

    def get_outcomes(self, capability: Capability) -> set[str]:
        return {self.outcomes[name] for name in get_providers(capability) if name in self.outcomes}

    def is_download_blocked(self, usable: Container[str]) -> bool:
        """Return True if subtitles are needed, but no source is usable or one has failed."""
        has_source = any(name in usable for name in get_providers("subtitles"))
        has_failure = Check.Outcome.FAILED in self.get_outcomes("subtitles")
        return self.needs_script and (has_failure or not has_source)

    @property
    def needs_plot(self) -> bool:
        """True for a rated film too, whose topic levels are estimated from its plot."""
        if self.film.kind != Film.Kind.FILM:
            return False
        if self.plot is None:
            return True
        is_prioritized = bool(self.demand and self.demand.is_prioritized)
        return self.plot.is_refetchable and (self.plot.is_expired or is_prioritized)

    def needs_rating_from(self, source: str) -> bool:
        film, provides = self.film, SERVICES[source].provides
        # A rated title needs Parents Guide levels too.
        if "guide_levels" in provides and not film.guide_levels:
            return True
        if film.kind == Film.Kind.SERIES:
            return "series_labels" in provides and not map_label_to_certificate(film.label)
        return not film.effective_certificate

    @property
    def needs_script(self) -> bool:
        if self.demand and self.demand.is_script_requested:
            return True
        if self.film.kind == Film.Kind.SERIES:
            return needs_dialogue(self.film)
        # A validated download that cannot be rated means sparse dialogue, so it is not replaced.
        downloaded = any(script.source in get_providers("subtitles") for script in self.scripts)
        return not (self.unrated_script_ids or downloaded) and needs_dialogue(self.film)

    @property
    def unrated_script_ids(self) -> list[int]:
        return [script.id for script in self.scripts if script.status is None]

    @property
    def quota_tier(self) -> int:
        if self.demand is None or (has_low_priority(self.film) and not self.demand.is_prioritized):
            return Demand.QuotaTier.SPARE
        return self.demand.quota_tier

    @property
    def priority(self) -> int:
        if self.demand is None:
            return 0
        if self.demand.is_prioritized:
            return (3 if self.quota_tier == Demand.QuotaTier.RESERVED else 2) * PRIORITY_BAND_SIZE
        band = -1 if has_low_priority(self.film) else min(self.quota_tier, Demand.QuotaTier.COMMON)
        return band * PRIORITY_BAND_SIZE + min(self.demand.lookups, PRIORITY_BAND_SIZE - 1)


# Each step's job kind, and whether a film needs it from a source.
STEPS: dict[Capability, tuple[str, Callable[[FilmProgress, str], bool]]] = {
    "plots": ("fetch_plot", lambda progress, _: progress.needs_plot),
    "certificates": ("check_certificate", FilmProgress.needs_rating_from),
    "subtitles": ("fetch_subtitles", lambda progress, _: progress.needs_script),
}


def has_modern_certificate(film: Film) -> bool:
    is_old_mild = predates_pg13(film) and film.certificate in ("G", "PG")
    return bool(film.effective_certificate) and not is_old_mild


def needs_dialogue(film: Film) -> bool:
    """Return True if subtitles could change which limits `film` clears."""
    prediction = film.prediction
    if film.label and map_label_to_certificate(film.label) in ("R", "NC-17"):
        return False
    if prediction and prediction.floor == "R":
        return False
    if film.kind == Film.Kind.SERIES:
        # Even with a whole sample, since a new season may have been released.
        return True
    if has_modern_certificate(film):
        return False
    return not (
        prediction and ("dialogue" in prediction.basis or prediction.ceiling in ("G", "PG"))
    )


def has_low_priority(film: Film) -> bool:
    """Return True if subtitles rarely change the answer: a rated verdict, or a series' label."""
    is_labelled_series = film.kind == Film.Kind.SERIES and map_label_to_certificate(film.label)
    return bool(is_labelled_series or (film.verdict and film.verdict.rating))


def get_usable_sources() -> dict[str, Source]:
    """Return the usable sources by name, with quota fields but without credentials."""
    rows = fetch_rows(
        "SELECT name, daily_limit, used, resets_at, next_request_at FROM ratings_source"
        " WHERE enabled AND state = %s",
        Source.State.OK.value,
    )
    return {
        name: Source(
            name=name,
            daily_limit=limit,
            used=used,
            resets_at=convert_datetime(resets_at),
            next_request_at=convert_datetime(next_request_at),
        )
        for name, limit, used, resets_at, next_request_at in rows
    }


def load_progress(films: Iterable[Film]) -> dict[str, FilmProgress]:
    """Return progress by IMDb id, in two queries. Load `films` with `with_answers()`."""
    progress = {film.pk: FilmProgress(film) for film in films}
    if not progress:
        return progress
    now, ids = timezone.now(), encode_list(progress)
    rows = fetch_rows(
        f"""SELECT f.imdb_id, c.source, c.outcome, s.film_id IS NOT NULL,
            p.article <> '' AND p.source <> %s, p.stored_at < %s, expected_at, lookups,
            is_prioritized, is_script_requested, quota_tier, requested_at IS NOT NULL
        FROM ratings_film f
        LEFT JOIN ratings_demand d ON d.film_id = f.imdb_id AND seen_at > %s
        LEFT JOIN ratings_check c ON c.film_id = f.imdb_id AND expires_at > %s
        LEFT JOIN ratings_plot p ON p.film_id = f.imdb_id
        LEFT JOIN ratings_staletitle s ON s.film_id = f.imdb_id
        WHERE f.imdb_id {IN_LIST}""",
        ADMIN_SOURCE,
        *map(adapt_datetime, (now - PLOT_TTL, now - Demand.TTL, now)),
        ids,
    )
    for imdb_id, source, outcome, is_stale, is_refetchable, is_expired, *demand in rows:
        item = progress[imdb_id]
        item.is_stale = is_stale
        if is_expired is not None:
            item.plot = StoredPlot(is_refetchable, is_expired)
        if demand[1] is not None:
            item.demand = DemandSnapshot(demand[0] and convert_datetime(demand[0]), *demand[1:])
        if source:
            item.outcomes[source] = outcome
    scripts = fetch_rows(
        f"""SELECT s.film_id, s.id, s.source, p.status
        FROM ratings_script s LEFT JOIN ratings_prediction p ON p.script_id = s.id
        WHERE NOT s.rejected AND s.film_id {IN_LIST}""",
        ids,
    )
    for imdb_id, *columns in scripts:
        progress[imdb_id].scripts.append(StoredScript(*columns))
    return progress


def load_film_progress(imdb_id: str) -> FilmProgress | None:
    """Return None if the film `imdb_id` has been deleted."""
    return load_progress(Film.objects.with_answers().filter(pk=imdb_id)).get(imdb_id)
