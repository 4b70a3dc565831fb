"""Detects the disc marker of a film that is split across files, such as "cd1" or "CD1/"."""

import re
from pathlib import PurePath
from typing import NamedTuple

from ml.scripts.episodes import is_episode_path

SUBTITLE_DIRECTORIES = {"subs", "subtitles"}
# "DVD5" and "DVD9" are disc capacities.
_MARKER = re.compile(
    r"(?:^|[._ -]+[\[(]?|[\[(]|(?<=[\d)\]]))"
    r"(?:(?:cd|dis[ck]|dvd(?![._ -]?[59]\b)|(?P<part>part|pt\.?))"
    r"(?P<space>[._ -]?)0?(?P<number>[1-9])"
    r"(?:[._ ]?of[._ ]?\d)?|(?:cd|dis[ck])[._ -]?(?P<letter>[a-d])(?<!disc[a-d])"
    r"|(?P<index>[1-4])[._ ]?of[._ ]?[2-4])(?![a-z\d])[\])]?"
)
_YEAR = re.compile(r"(?<=[._ (\[-])(?:19|20)\d\d(?![a-z\d])")


class Disc(NamedTuple):
    number: int
    film: str  # the stem without the marker
    may_be_sequel: bool = False  # as "The Godfather Part 2" may


def parse_disc(file: PurePath, stem: str) -> Disc | None:
    """Return the disc that `file` is, by its lowercase `stem` or by its directory."""
    for marker in reversed(list(_MARKER.finditer(stem))):
        film = stem[: marker.start()] + stem[marker.end() :]
        if not marker["part"] and not marker["index"]:
            return Disc(_parse_number(marker), film)
        # "Kites Part 2 (2011)" is a film, and "S01E05 Storm Part 1" is a whole episode.
        is_spaced = bool(marker["space"] or marker["index"])
        if _YEAR.search(stem, marker.end()) or (is_spaced and is_episode_path(file)):
            continue
        may_be_sequel = is_spaced and marker.start() > 0 and not _YEAR.search(film)
        return Disc(_parse_number(marker), film, may_be_sequel)
    is_nested = file.parent.name.lower() in SUBTITLE_DIRECTORIES
    number = parse_disc_directory((file.parent.parent if is_nested else file.parent).name)
    if number and not is_episode_path(file):
        # The files in CD1/ and CD2/ are often named "kites-a" and "kites-b".
        return Disc(number, re.sub(rf"[._-](?:{number}|{chr(96 + number)})$", "", stem))
    return None


def parse_disc_directory(name: str) -> int | None:
    """Return the disc number of a directory named like "CD1", "Kites Disc 2" or "Part 1"."""
    marker = _MARKER.search(name.lower())
    if not marker or marker.end() < len(name) or (marker["part"] and marker.start()):
        return None
    return _parse_number(marker)


def _parse_number(marker: re.Match[str]) -> int:
    letter = marker["letter"]
    return ord(letter) - 96 if letter else int(marker["number"] or marker["index"])
