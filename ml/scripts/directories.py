"""Finds the films under a directory and groups each film's script and video files."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from ml.scripts.discs import SUBTITLE_DIRECTORIES, parse_disc_directory
from ml.scripts.filenames import (
    GENERIC_SUFFIXES,
    SCRIPT_SUFFIXES,
    VIDEO_SUFFIXES,
    parse_filename,
    select_source,
)

_IGNORED = re.compile(r"^(?:\.|@eaDir|__MACOSX)|[.-](?:sample|trailer)\.(?:mkv|mp4|avi)$", re.I)

# One source of a film's script: a single file, or one file per disc.
ScriptSource = list[Path]


def find_films(directory: Path) -> list[list[ScriptSource]]:
    """Return each film under `directory` as its sources in priority order: sidecar, then video."""
    films = chain.from_iterable(walk_films(directory))
    return sorted(films, key=lambda sources: str(sources[0][0]).lower())


def walk_films(directory: Path) -> Iterator[list[list[ScriptSource]]]:
    """Yield the films of each subdirectory in turn, as find_films returns them."""
    errors: list[list[ScriptSource]] = []

    def record_error(error: OSError) -> None:
        # Listed as a film, so that the error is reported and not skipped.
        errors.append([[Path(error.filename)]])

    for parent, subdirectories, names in os.walk(directory, onerror=record_error):
        files = [Path(parent, name) for name in sorted(names) if not _IGNORED.search(name)]
        subdirectories[:] = sorted(name for name in subdirectories if not _IGNORED.search(name))
        for name in sorted(filter(parse_disc_directory, subdirectories)):
            subdirectories.remove(name)
            files += _list_files(Path(parent, name), record_error)
        if any(map(_is_video, files)):
            for name in [name for name in subdirectories if name.lower() in SUBTITLE_DIRECTORIES]:
                subdirectories.remove(name)
                files += _list_files(Path(parent, name), record_error)
        videos = list(filter(_is_video, files))
        suffixes = SCRIPT_SUFFIXES | GENERIC_SUFFIXES
        scripts = [file for file in files if file.suffix.lower() in suffixes and file.is_file()]
        if films := list(_match_sidecars(videos, scripts)):
            yield films
    if errors:
        yield errors


def count_films(directory: Path) -> int:
    """Return the number of distinct titles in the first directory that walk_films yields."""
    films = next(walk_films(directory), [])
    files = [sources[-1][0] for sources in films]
    return len({parse_filename(file).film for file in list(filter(_is_video, files)) or files})


def _list_files(directory: Path, on_error: Callable[[OSError], None]) -> list[Path]:
    files = (parent / n for parent, _, names in directory.walk(on_error=on_error) for n in names)
    return sorted(
        file for file in files if not any(map(_IGNORED.search, file.relative_to(directory).parts))
    )


def _is_video(file: Path) -> bool:
    return file.suffix.lower() in VIDEO_SUFFIXES


def _match_sidecars(videos: list[Path], scripts: list[Path]) -> Iterator[list[ScriptSource]]:
    films = _group_discs(videos)
    titles = {_get_title(source) for source in films}
    sidecars: dict[str, dict[Path, int]] = defaultdict(dict)
    unmatched = []
    for script in scripts:
        if title := _find_video_title(script, titles):
            sidecars[title][script] = script.stat().st_size
        elif not videos or script.suffix.lower() in SCRIPT_SUFFIXES:
            unmatched.append(script)
    for source in films:
        yield list(filter(None, [select_source(sidecars[_get_title(source)]), source]))
    for source in _group_discs(unmatched):
        yield [source]


def _find_video_title(script: Path, titles: set[str]) -> str | None:
    """Return the entry of `titles` that `script` is a sidecar of, or None."""
    name = parse_filename(script)
    candidates = list(name.stems)
    # "2_English.srt" names no film: it belongs to the only video, or the one named by its parent.
    if name.english and not name.film.strip("0123456789"):
        candidates += titles if len(titles) == 1 else [script.parent.name.lower()]
    return next((title for title in candidates if title in titles), None)


def _get_title(videos: ScriptSource) -> str:
    name = parse_filename(videos[0])
    is_split = len(videos) > 1 or (name.disc and not name.may_be_sequel)
    return name.film if is_split else name.stems[0]


def _group_discs(files: list[Path]) -> list[ScriptSource]:
    """Group the discs of each film; every other file is a group of one."""
    sources: dict[object, ScriptSource] = defaultdict(list)
    names = {file: parse_filename(file) for file in files}
    split_films = {name.film for name in names.values() if name.disc == 1}
    copy_counts: Counter[object] = Counter()
    for file, name in sorted(names.items(), key=lambda item: item[1].disc or 0):
        if name.disc and (name.film in split_films or not name.may_be_sequel):
            key = (name.film, name.foreign, name.forced, file.suffix.lower())
            copy_counts[key, name.disc] += 1
            sources[key, copy_counts[key, name.disc]].append(file)
        else:
            sources[file].append(file)
    return list(sources.values())
