"""Selects the English text tracks among those that a server lists."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# Each track may cost a download or an extraction.
MAX_TRACKS = 3
_PARTIAL_TITLE = re.compile(r"(?<!non-)forced|foreign|signs|commentary", re.IGNORECASE)
_ENGLISH = re.compile(r"en(?:g|glish|[-_]\w+)?", re.IGNORECASE)


class Track(NamedTuple):
    path: str
    language: str
    title: str
    is_forced: bool
    is_external: bool


def select_track_paths(tracks: Iterable[Track]) -> tuple[tuple[str, ...], ...]:
    """Return complete English tracks before those of unknown language, and sidecars first."""
    usable = [
        track
        for track in tracks
        if not (track.is_forced or _PARTIAL_TITLE.search(track.title))
        if _ENGLISH.fullmatch(track.language) or track.language in ("", "und")
    ]
    usable.sort(key=lambda track: (not _ENGLISH.fullmatch(track.language), not track.is_external))
    return tuple(dict.fromkeys((track.path,) for track in usable))[:MAX_TRACKS]
