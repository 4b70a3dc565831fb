"""Checks a file's rows against each other and against the catalogue."""

import hashlib
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ratings.catalogue.metadata import Metadata
from ratings.domain.claims import (
    describes_other_title,
    get_strictness_key,
    merge_claim,
    resolve_values,
)
from ratings.models import Alias, Film


def build_source_name(prefix: str, path: Path) -> str:
    """Return the source of the claims in `path`. Files of the same name are different sources."""
    digest = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    return f"{prefix}{path.name[:80]}#{digest[:8]}"


class StoredTitles:
    """What the catalogue knows about a batch of ids, before `source` writes to them."""

    def __init__(self, source: str, imdb_ids: Collection[str]) -> None:
        self.source = source
        films = Film.objects.filter(pk__in=imdb_ids).values("pk", "title", "year", "kind", "claims")
        self._films: dict[str, Any] = {film["pk"]: film for film in films}

    def validate_identity(self, imdb_id: str, metadata: Metadata) -> None:
        """Raise ValueError if both title and year disagree with the other sources."""
        if not (film := self._films.get(imdb_id)):
            return
        others = [claim for claim in film["claims"] or [film] if claim.get("source") != self.source]
        if describes_other_title(metadata, others):
            aliases = Alias.objects.filter(film=imdb_id, rejected=False, other_kind="")
            if describes_other_title(metadata, [*others, *map(dict, aliases.values("title"))]):
                raise _build_identity_error(imdb_id, film, metadata)

    def get_kind(self, imdb_id: str) -> str | None:
        return self._films[imdb_id]["kind"] if imdb_id in self._films else None

    def is_series_after(self, imdb_id: str, metadata: Metadata) -> bool:
        """Return True if recording a series' `metadata` would leave `imdb_id` a series."""
        film = self._films.get(imdb_id)
        if not film or film["kind"] == Film.Kind.SERIES:
            return True
        claims = merge_claim(film["claims"], self.source, metadata)
        return bool(film["claims"]) and resolve_values(claims)["kind"] == Film.Kind.SERIES


class DuplicateRowMerger:
    """Makes the ratings of an id that a file lists twice independent of row order."""

    def __init__(self) -> None:
        self.seen: dict[str, dict[str, str]] = {"kind": {}, "certificate": {}, "label": {}}
        self.identities: dict[str, tuple[str, int]] = {}

    def merge_row(self, imdb_id: str, metadata: Metadata) -> Metadata:
        """Return `metadata` with the strictest ratings so far. Raises ValueError on a conflict."""
        if metadata.get("title") and metadata.get("year"):
            title, year = self.identities.setdefault(imdb_id, (metadata["title"], metadata["year"]))
            first = {"title": title, "year": year}
            if year != metadata["year"] and describes_other_title(metadata, [first]):
                raise _build_identity_error(imdb_id, first, metadata)
        if (kind := metadata.get("kind")) and self.seen["kind"].setdefault(imdb_id, kind) != kind:
            raise ValueError(f"{imdb_id} is listed both as a film and as a series")
        for field in ("certificate", "label"):
            if rating := metadata.get(field):
                previous = self.seen[field].setdefault(imdb_id, rating)
                if previous != rating:
                    self.seen[field][imdb_id] = max(previous, rating, key=get_strictness_key)
                    metadata[field] = self.seen[field][imdb_id]
        return metadata


def _build_identity_error(imdb_id: str, known: Metadata, given: Metadata) -> ValueError:
    return ValueError(
        f"{imdb_id} is {known['title']} ({known['year']}), "
        f"not {given['title']} ({given['year']}). Check the id"
    )
