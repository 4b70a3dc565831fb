"""Lists the films, series and episodes under a directory."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from ml.encoding import NotTextError, decode_text
from ml.scripts.directories import ScriptSource, walk_films
from ml.scripts.episodes import is_episode_path, parse_episode_path
from ml.scripts.filenames import GENERIC_SUFFIXES, VIDEO_SUFFIXES, parse_filename
from ml.scripts.limits import read_bounded
from ml.scripts.nfo import MAX_NFO_BYTES, Nfo, parse_nfo
from ratings.sources.media_servers.nfo_editing import ROOT_NAMES, NfoDocument
from ratings.sources.media_servers.types import ItemError, ItemKind, ItemState, Listing, MediaItem

_EXTRAS_DIRECTORY = re.compile(
    r"extras|featurettes|trailers|samples?|behind the scenes|deleted scenes|interviews", re.I
)
_EXTRA_SUFFIX = re.compile(r"-(?:featurette|behindthescenes|deleted(?:scene)?|extra)$", re.I)
_SEASON_DIRECTORY = re.compile(r"(?:season|series|saison|staffel|s)[ ._-]*\d+\b.*|specials", re.I)
_IMDB_ID = re.compile(r"\btt\d{7,10}\b")
_BRACKETED_YEAR = re.compile(r"(.+?)[ ._]*[(\[]((?:18|19|20)\d\d)[)\]].*")
_RELEASE_YEAR = re.compile(r"(.+)[._]((?:19|20)\d\d)(?:[._].*)?")


def encode_path(path: str) -> str:
    """Percent-encode the bytes that are not UTF-8, which neither JSON nor a database accepts."""
    return re.sub("[%\udc80-\udcff]", lambda match: quote(os.fsencode(match[0])), path)


def decode_path(text: str) -> str:
    return unquote(text, errors="surrogateescape")


def list_directory(root: Path) -> Iterator[Listing]:
    series_directories: set[Path] = set()
    for films in walk_films(root):
        titles = _group_by_stem(films)
        is_alone = len(titles) == 1
        for stem, sources in titles.items():
            directory = stem.parent
            item_id = _get_relative_path(root, stem)
            if item_id.count("/") > 1 and _EXTRAS_DIRECTORY.fullmatch(directory.name):
                continue
            # movie.nfo takes precedence for a film that has its own directory.
            nfo_path = directory / "movie.nfo"
            if not is_alone or not (nfo_revision := _stat_files([nfo_path])):
                nfo_path = directory / f"{stem.name}.nfo"
                nfo_revision = _stat_files([nfo_path])
            series = _find_series_directory(root, stem)
            if series and series not in series_directories:
                series_directories.add(series)
                series_id = _get_relative_path(root, series) + "/"
                yield Listing(series_id, partial(_load_series, root, series))
            fingerprint = _stat_files(path for source in sources for path in source)
            yield Listing(
                item_id,
                partial(_load_video, root, stem, nfo_path, sources, fingerprint, series, is_alone),
                encode_path(f"{fingerprint}|{nfo_revision}|{series.name if series else ''}"),
            )


def _group_by_stem(films: list[list[ScriptSource]]) -> dict[Path, list[ScriptSource]]:
    """Key each title's sources by its video's path without the suffix, which names its NFO file."""
    videos = [film for film in films if film[-1][0].suffix.lower() in VIDEO_SUFFIXES]
    titles: dict[Path, list[ScriptSource]] = defaultdict(list)
    for sources in videos or films:
        path = sources[-1][0]
        if not videos and (path.suffix.lower() in {*GENERIC_SUFFIXES, ".pdf"} or path.is_dir()):
            continue
        is_plain_video = videos and len(sources[-1]) == 1
        stem = path.stem if is_plain_video else path.name[: len(parse_filename(path).film)]
        if not _EXTRA_SUFFIX.search(stem):
            titles[path.parent / (stem or path.stem)] += sources
    # "Heat (1995)/Heat (1995) - 4K.mkv" and its siblings are versions of one film.
    if len(titles) > 1 and all(stem.name.startswith(stem.parent.name) for stem in titles):
        first = next(iter(titles))
        if (first.parent / "movie.nfo").is_file():
            return {first: [source for sources in titles.values() for source in sources]}
    return titles


def _find_series_directory(root: Path, stem: Path) -> Path | None:
    """Return the directory that holds, or would hold, the tvshow.nfo of the episode `stem`."""
    ancestors = [stem.parent] if stem.parent == root else [stem.parent, stem.parent.parent]
    for directory in ancestors:
        if os.path.isfile(f"{directory}/tvshow.nfo"):  # noqa: PTH113
            return directory
    if not is_episode_path(Path(f"{_get_relative_path(root, stem)}.mkv")):
        return None
    directory = stem.parent
    while directory != root and (
        _SEASON_DIRECTORY.fullmatch(directory.name)
        or is_episode_path(Path(f"{directory.name}.mkv"))
    ):
        directory = directory.parent
    return None if directory == root else directory


def _get_relative_path(root: Path, path: Path) -> str:
    # Path.relative_to takes longer than everything else that an unchanged title needs.
    return encode_path(str(path).removeprefix(str(root)).replace(os.sep, "/").lstrip("/"))


def _stat_files(paths: Iterable[Path]) -> str:
    """Return the names, sizes and modification times of those `paths` that exist."""
    entries = []
    for path in paths:
        try:
            status = path.stat()
        except OSError:
            continue
        entries.append(f"{path.name}:{status.st_size}:{status.st_mtime_ns}")
    return "/".join(entries)


def _parse_name(name: str) -> tuple[str, int | None]:
    """Return the title and the year in "Heat (1995) [1080p]" or "Heat.1995.1080p"."""
    name = name.encode(errors="replace").decode()
    match = _BRACKETED_YEAR.fullmatch(name) or _RELEASE_YEAR.fullmatch(name)
    title = match[1] if match else re.sub(r" *[\[{].*?[\]}]", "", name) or name
    title = title if " " in title else re.sub(r"[._]", " ", title)
    return title, int(match[2]) if match else None


def _read_item_fields(path: Path, kind: ItemKind | None) -> tuple[Nfo, ItemKind, dict[str, Any]]:
    """Return the metadata, the item's kind, and the MediaItem fields that concern writing."""
    try:
        content = read_bounded(path, MAX_NFO_BYTES)
    except FileNotFoundError:
        content = b""
    except OSError as error:
        reason = f"Its NFO file cannot be read: {error.strerror}."
        return Nfo(), kind or "film", {"state": ItemState(), "read_only_reason": reason}
    try:
        nfo = parse_nfo(decode_text(content)) if content else Nfo()
    except NotTextError:
        nfo = Nfo()
    kind = kind or ("episode" if nfo.root == "episodedetails" else "film")
    try:
        document = NfoDocument(content, ROOT_NAMES[kind])
        state = document.read_state()
    except ItemError as error:
        return nfo, kind, {"state": ItemState(nfo.mpaa or ""), "read_only_reason": str(error)}
    fields: dict[str, Any] = {
        "state": state,
        "custom_rating": next(iter(document.get_values("customrating")), ""),
        "needs_new_nfo": not document.roots and not nfo.imdb_id,
    }
    if kind == "episode" and not document.roots:
        fields["read_only_reason"] = (
            "It has no NFO file with XML, and creating one would stop Kodi from scraping it."
        )
    return nfo, kind, fields


def _load_series(root: Path, directory: Path) -> MediaItem:
    nfo_path = directory / "tvshow.nfo"
    nfo, _, fields = _read_item_fields(nfo_path, "series")
    title, year = _parse_name(directory.name)
    return MediaItem(
        id=_get_relative_path(root, directory) + "/",
        kind="series",
        title=nfo.title or title,
        names=tuple(filter(None, [nfo.title, nfo.original_title, title])),
        year=year or nfo.year,
        imdb_id=nfo.imdb_id or next(iter(_IMDB_ID.findall(directory.name)), None),
        genres=nfo.genres,
        locator=_get_relative_path(root, nfo_path),
        **fields,
    )


def _load_video(
    root: Path,
    stem: Path,
    nfo_path: Path,
    sources: list[ScriptSource],
    fingerprint: str,
    series: Path | None,
    is_alone: bool,
) -> MediaItem:
    video_path = Path(f"{_get_relative_path(root, stem)}.mkv")
    is_episode = bool(series) or is_episode_path(video_path)
    nfo, kind, fields = _read_item_fields(nfo_path, "episode" if is_episode else None)
    title, year = _parse_name(stem.name)
    file_name = stem.name
    if kind == "film" and is_alone and not year:
        directory_title, directory_year = _parse_name(stem.parent.name)
        if directory_year:
            title, year = directory_title, directory_year
            file_name = f"{stem.parent.name} {stem.name}"
    season, numbers = nfo.season, nfo.episodes
    lacks_numbers = is_episode and (season is None or not numbers)
    if lacks_numbers and (name := parse_episode_path(video_path, needs_title=False)):
        season, numbers = name.season, name.episodes
    return MediaItem(
        id=_get_relative_path(root, stem),
        kind=kind,
        title=nfo.title or title,
        # A file name without a year, such as "disc1", is no evidence against an IMDb id.
        names=tuple(filter(None, [nfo.title, nfo.original_title, title if year else ""])),
        file_name=encode_path(file_name),
        # The year in a file name is the user's own, whereas a scraper may have chosen a namesake.
        year=year or nfo.year,
        imdb_id=nfo.imdb_id or next(iter(_IMDB_ID.findall(file_name)), None),
        genres=nfo.genres,
        runtime_minutes=nfo.runtime_minutes,
        series_id=_get_relative_path(root, series) + "/" if series else "",
        season=season,
        episode=next(iter(numbers), None),
        locator=_get_relative_path(root, nfo_path),
        subtitles=tuple(
            tuple(_get_relative_path(root, path) for path in source) for source in sources
        ),
        fingerprint=encode_path(fingerprint),
        **fields,
    )
