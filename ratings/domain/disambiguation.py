"""Ranks and filters the candidates that share a title.

The weights are rounded from a conditional logit fitted to streaming services' listings.
"""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from msgspec import Struct

from ml.scale import is_stricter
from ratings.domain.normalization import normalize_title, tokenize_title

# With more candidates than this, a match is uncertain and lists only these.
MAX_CANDIDATES = 8
# A candidate is excluded when another is this many times likelier.
MAX_ODDS_RATIO = 8
# Multiplies that ratio for a more strictly rated candidate, since excluding it is the unsafe error.
STRICTER_MARGIN = 30
# A title with this many votes is never excluded.
KEEP_MIN_VOTES = 25_000

VOTE_OFFSET = 20
PUNCTUATION_WEIGHT = 0.5
ALIAS_WEIGHT = 0.7
NO_ARTICLE_WEIGHT = 0.05
OTHER_WORDING_WEIGHT = 0.03
# By the card's year minus the film's. Stores give the release year, IMDb the premiere year.
YEAR_GAP_WEIGHTS = {0: 1.0, 1: 0.2, -1: 0.05}
UNDATED_WEIGHT = 0.05
RATED_WEIGHT = 1.7
DECAY_START_YEAR = 2015
DECAY_PER_DECADE = 0.72
# Series get fewer votes than films, and services promote them more.
SERIES_WEIGHT = 3
# Years for which a series with no end_year competes with a film of exactly the card's year.
MAX_SERIES_YEARS = 15


class TitleCandidate(Struct, frozen=True, gc=False):
    """The fields needed to score a title. Much cheaper to build than a Film."""

    imdb_id: str
    name: str
    is_alias: bool
    # Its source listed it under the id of a title of the other kind, so imdb_id is not its own.
    has_wrong_id: bool
    kind: str
    year: int | None
    end_year: int | None
    votes: int
    certificate: str
    only_in_imdb_list: bool
    # For a pin: the year that the card must have.
    pinned_year: int | None = None

    def is_compatible(self, year: int | None, kind: str | None) -> bool:
        if kind and kind != self.kind:
            return False
        if year is None or self.year is None:
            return True
        # A series' card may give the year of any season.
        last_year = (self.end_year or year) if self.kind == "series" else self.year
        return self.year - 1 <= year <= last_year + 1

    def is_confirmed_by(self, year: int | None, kind: str | None) -> bool:
        """Return True if a matching `year` also excludes same-name titles that are not stored."""
        if year is None or self.year is None:
            return False
        return year - self.year in YEAR_GAP_WEIGHTS or kind == "series" or self.end_year is not None


def filter_candidates(
    candidates: Sequence[TitleCandidate], title: str, year: int | None, cutoff: int | None = None
) -> list[TitleCandidate] | None:
    """Return the candidates that cannot be excluded, likeliest first. All must match `year`.

    With `cutoff`, titles no likelier than a film with that many votes may have been omitted.
    Returns None if they could change the match.
    """
    if len(candidates) < 2 and cutoff is None:
        return list(candidates)
    if year and any(_has_ended(item, year) for item in candidates):
        if any(item.kind == "film" and item.year == year for item in candidates):
            candidates = [item for item in candidates if not _has_ended(item, year)]
        elif cutoff is not None:
            return None
    # Without any vote counts, popularity is unknown, so the prior is uniform.
    has_votes = any(item.votes for item in candidates)
    if cutoff is not None and not has_votes:
        return None
    scored = [
        (
            _score_name(item.name, title)
            * (_score_year(item, year) if year else 1)
            * (_estimate_prior(item, year) if has_votes else 1),
            item.imdb_id,
            index,
        )
        for index, item in enumerate(candidates)
    ]
    scored.sort(reverse=True)
    min_score, best = scored[0][0] / MAX_ODDS_RATIO, candidates[scored[0][2]]
    this_year = date.today().year
    kept: dict[str, TitleCandidate] = {}
    last_listed_score = 0.0
    for score, imdb_id, index in scored:
        item = candidates[index]
        if imdb_id not in kept and (
            score >= min_score
            or (
                item.certificate
                and score * STRICTER_MARGIN >= min_score
                and _has_stricter_certificate(item, best)
            )
            or (
                _is_always_kept(item, year, this_year)
                and _score_name(item.name, title) >= PUNCTUATION_WEIGHT
            )
        ):
            kept[imdb_id] = item
            if len(kept) == MAX_CANDIDATES:
                last_listed_score = score
            elif len(kept) > MAX_CANDIDATES:
                min_score = max(min_score, last_listed_score)
                break
    if cutoff is not None and (cutoff + VOTE_OFFSET) ** 0.5 >= min_score:
        return None
    return list(kept.values())


@lru_cache(maxsize=4096)
def _score_name(name: str, title: str) -> float:
    if name.lower() == title.lower():
        return 1
    if normalize_title(name) == normalize_title(title):
        return PUNCTUATION_WEIGHT
    lacks_article = tokenize_title(name)[1:] == tokenize_title(title)
    return NO_ARTICLE_WEIGHT if lacks_article else OTHER_WORDING_WEIGHT


def _score_year(item: TitleCandidate, year: int) -> float:
    if item.kind == "series":
        return 1
    return YEAR_GAP_WEIGHTS[year - item.year] if item.year else UNDATED_WEIGHT


def _estimate_prior(item: TitleCandidate, year: int | None) -> float:
    """Return the relative prior odds that a service lists `item`."""
    # Zero votes usually marks an obscure title, unless it has a certificate.
    votes = item.votes + VOTE_OFFSET if item.votes else 300 if item.certificate else 2
    odds = votes**0.5 * (ALIAS_WEIGHT if item.is_alias else 1)
    odds *= RATED_WEIGHT if item.certificate else 1
    if item.kind == "series":
        return odds * SERIES_WEIGHT
    age = 0 if year else DECAY_START_YEAR - (item.year or 1990)
    return odds * DECAY_PER_DECADE ** (min(age, 50) / 10) if age > 0 else odds


def _is_always_kept(item: TitleCandidate, year: int | None, this_year: int) -> bool:
    """Return True if `item` is kept regardless of the other candidates' popularity."""
    if item.kind == "series":
        return not item.only_in_imdb_list or item.votes >= KEEP_MIN_VOTES or item.year == this_year
    if year and (item.year is None or year < item.year):
        return False
    # A new release has had no time to gather votes.
    return item.votes >= KEEP_MIN_VOTES or item.year == this_year


def _has_stricter_certificate(item: TitleCandidate, other: TitleCandidate) -> bool:
    # A film with no certificate may be predicted as anything milder than R.
    return is_stricter(item.certificate, other.certificate or "PG-13")


def _has_ended(item: TitleCandidate, year: int) -> bool:
    return item.year is not None and item.end_year is None and year - item.year > MAX_SERIES_YEARS
