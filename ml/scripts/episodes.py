"""Parses the series, season and episode from a path such as "Bluey/Season 01/S01E02.srt"."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import PurePath
from typing import Any

# Takes about 0.4 s to initialize and 10 ms per name, so films never reach it.
lazy from guessit import guessit

_EPISODE_MARKER = re.compile(
    r"(?<![a-z\d])(?:s\d{1,4}[ ._-]{0,3}ep?\d{1,4}|season[ ._-]*\d+[ ._,-]*ep(?:isode)?[ ._-]*\d"
    # "10x10 (2018)" is a film.
    r"|(?!^\d+x\d+\W+(?:19|20)\d\d\b)\d{1,2}x\d{2,3}(?![\dp]))",
    re.IGNORECASE,
)
_SEASON = r"(?:(?:season|series|saison|staffel)[ ._-]*|s(?=\d\d))(?P<season>\d{1,4})(?![a-z\d])"
_SEASON_DIRECTORY = re.compile(rf"{_SEASON}(?: ?[-(\[].*)?", re.IGNORECASE)
# "Open Season 2" is a film, so such a directory counts only if its files are numbered.
_TITLED_SEASON_DIRECTORY = re.compile(rf"(?P<series>.+?)[ ._(-]+{_SEASON}.*", re.IGNORECASE)
_EPISODE_NUMBER = re.compile(
    r"(?:^(?!\d+_[a-z]+$)|(?<![a-z\d])(?:episode|ep|e)[ ._-]*)(\d{1,3})(?![a-z\d])[ ._-]*", re.I
)
_AUXILIARY_DIRECTORY = re.compile(r"subs|subtitles|specials|(?:dis[ck]|dvd|cd)\W?\d+", re.I)
_SINGLE_EPISODE = re.compile(r"s?(\d+)[ex](\d++)(?![ ._+&-]*(?:[sex]p?\d|\d+x|\d{1,3}\b))", re.I)
_SERIES = re.compile(r"(.+?)(?:[ ._]+\(?(19[4-9]\d|20[0-3]\d)\)?)?")


@dataclass(frozen=True)
class EpisodeName:
    series: str | None = None
    season: int | None = None
    episodes: tuple[int, ...] = ()  # two or more for a double episode
    title: str | None = None
    year: int | None = None  # of the series

    @property
    def series_key(self) -> tuple[str, int | None]:
        """A key that is equal for different spellings of one series' name."""
        return re.sub(r"[\W_]", "", self.series or "").casefold(), self.year


def is_episode_path(path: PurePath) -> bool:
    """Return True if `path` names an episode. This is much faster than parse_episode_path."""
    name, directories = _split_path(path)
    return bool(_EPISODE_MARKER.search(name) or _match_season_directory(name, directories))


def parse_episode_path(path: PurePath, *, needs_title: bool = True) -> EpisodeName | None:
    """Return what `path` states about an episode, or None if it does not name one.

    With `needs_title=False`, a single episode's name is parsed in microseconds, without `title`.
    """
    name, directories = _split_path(path)
    marker, season_match = _EPISODE_MARKER.search(name), _match_season_directory(name, directories)
    if marker:
        prefix, numbered_name = name[: marker.start()].strip(" ._-(["), name[marker.start() :]
    elif season_match:
        number = _EPISODE_NUMBER.search(name)
        code = f"S{season_match['season']:0>2}" + (f"E{number[1]:0>2}" if number else "")
        prefix, numbered_name = "", f"{code} {name[number.end() if number else 0 :]}"
    else:
        return None

    if directories and _SEASON_DIRECTORY.fullmatch(directories[-1]):
        directories.pop()
    series = _parse_series(directories[-1]) if directories else EpisodeName()
    if prefix:
        named = _parse_series(prefix)
        is_same_series = named.series_key[0] == series.series_key[0] and named.year is None
        series = series if is_same_series else named
    if not needs_title and (single := _SINGLE_EPISODE.match(numbered_name)):
        return replace(series, season=int(single[1]), episodes=(int(single[2]),))
    # The placeholder stops guessit from taking the episode's title for the series.
    guess = guessit(f"Placeholder {numbered_name}{path.suffix}", {"type": "episode"})
    return replace(
        series,
        season=next(iter(_get_values(guess, "season")), None),
        episodes=_get_values(guess, "episode"),
        title=next(iter(_get_values(guess, "episode_title")), None),
    )


def _split_path(path: PurePath) -> tuple[str, list[str]]:
    """Return the name that identifies the title, and the directories above it."""
    *directories, name = (
        part[:255] for part in (*path.parent.parts[bool(path.anchor) :], path.stem)
    )
    # In "Subs/Bluey.S01E02/2_English.srt", the directory names the episode.
    if directories and not _EPISODE_MARKER.search(name) and _EPISODE_MARKER.search(directories[-1]):
        name = directories.pop()
    while directories and _AUXILIARY_DIRECTORY.fullmatch(directories[-1]):
        directories.pop()
    return name, directories


def _match_season_directory(name: str, directories: list[str]) -> re.Match[str] | None:
    directory = directories[-1] if directories else ""
    titled = _TITLED_SEASON_DIRECTORY.fullmatch(directory) if _EPISODE_NUMBER.search(name) else None
    return _SEASON_DIRECTORY.fullmatch(directory) or titled


@lru_cache(maxsize=256)
def _parse_series(text: str) -> EpisodeName:
    """Parse a directory name or a file name's prefix, such as "The.Office.US.(2005)"."""
    if match := _TITLED_SEASON_DIRECTORY.fullmatch(text):
        text = match["series"]
    match = _SERIES.fullmatch(re.sub(r"\[.*?\]|\{.*?\}", "", text).strip(" ._-") or text)
    if not match:
        return EpisodeName()
    name = match[1] if " " in match[1] else re.sub(r"[._]+", " ", match[1])
    return EpisodeName(name.strip(), year=int(match[2]) if match[2] else None)


def _get_values(guess: dict[str, Any], key: str) -> tuple[Any, ...]:
    value = guess.get(key, [])
    return tuple(value) if isinstance(value, list) else (value,)
