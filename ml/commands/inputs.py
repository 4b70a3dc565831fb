"""Builds rating requests from paths or a manifest, with the facts that names and NFO files give."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePath

from ml.formatting import TitleInfo
from ml.manifest import ManifestRow, read_manifest
from ml.scripts import UnreadableScript
from ml.scripts.directories import ScriptSource, count_films, find_films
from ml.scripts.discs import SUBTITLE_DIRECTORIES, parse_disc_directory
from ml.scripts.episodes import EpisodeName, parse_episode_path
from ml.scripts.filenames import parse_filename
from ml.scripts.limits import read_bounded
from ml.scripts.nfo import Nfo, read_nfo
from ml.scripts.season_packs import PackedEpisode, split_season_pack
from ml.tables import InvalidTableError
from ml.types import Facts


@dataclass(frozen=True)
class Options:
    """Facts from the command line. They override NFO files and names, but not manifest cells."""

    genres: tuple[str, ...] = ()
    kind: str | None = None
    runtime_minutes: int | None = None

    def build_facts(
        self, info: TitleInfo, genres: tuple[str, ...], minutes: int | None = None
    ) -> Facts:
        minutes = self.runtime_minutes or minutes
        return Facts(self.genres or genres, runtime_minutes=minutes, year=info.year, kind=info.kind)


@dataclass(frozen=True)
class RatingRequest:
    sources: list[ScriptSource]  # tried in order until one is rated; empty if there is no script
    facts: Facts
    info: TitleInfo
    display_path: str | None = None  # the path as given on the command line or in the manifest
    is_kind_known: bool = True
    data: bytes | None = None  # a member of a season pack, read in place of `sources`
    # Parsing an episode's title from this path is slow, so the worker process does it.
    episode_path: PurePath | None = None


def list_manifest(manifest: Path, options: Options, as_issued: bool) -> list[RatingRequest]:
    rows = read_manifest(manifest)
    if not rows:
        raise InvalidTableError(manifest, None, "lists no files.")
    return [_build_row_request(row, options, as_issued) for row in rows]


def scan_paths(paths: Iterable[str], options: Options) -> Iterator[RatingRequest]:
    _index_nfo_files.cache_clear()
    for path in paths:
        films = find_films(Path(path)) if path and Path(path).is_dir() else []
        for sources in films or [[[Path(path)]]]:
            request = _build_file_request(sources, options, None if films else path)
            episodes = _read_season_pack(sources)
            for episode in episodes:
                yield _build_packed_request(request, episode, options)
            if not episodes:
                yield request


def _build_row_request(row: ManifestRow, options: Options, as_issued: bool) -> RatingRequest:
    listed_path = PurePath(row.listed_path.replace("\\", "/"))
    name = None if row.is_kind_stated else parse_episode_path(listed_path, needs_title=False)
    kind = row.kind if row.is_kind_stated else options.kind or (name and "episode")
    facts = replace(
        row.build_facts(as_issued),
        genres=row.genres or options.genres,
        runtime_minutes=row.runtime_minutes or options.runtime_minutes,
        kind=kind or "film",
    )
    name = name if name and kind == "episode" else EpisodeName()
    info = TitleInfo(
        facts.kind,
        row.title,
        row.year,
        row.imdb_id,
        row.series or name.series,
        name.season if row.season is None else row.season,
        name.episodes if row.episode is None else (row.episode,),
    )
    return RatingRequest([[row.path]] if row.path else [], facts, info, row.listed_path, bool(kind))


def _build_file_request(
    sources: list[ScriptSource], options: Options, display_path: str | None
) -> RatingRequest:
    # The video comes last, and its name is more informative than "Subs/English.srt".
    path = sources[-1][0].absolute()
    nfo, name = _find_nfo(path), parse_episode_path(path, needs_title=False)
    stated_kind = {"movie": "film", "episodedetails": "episode"}.get(nfo.root or "")
    kind = options.kind or stated_kind or (name and "episode")
    genres, info = nfo.genres, TitleInfo(kind or "film", nfo.title, nfo.year, nfo.imdb_id)
    if kind == "episode":
        show, name = _find_series_nfo(path), name or EpisodeName()
        genres = show.genres or genres
        info = replace(
            info,
            year=show.year or name.year or nfo.year,
            series=show.title or nfo.series or name.series,
            season=name.season if nfo.season is None else nfo.season,
            episodes=max(nfo.episodes, name.episodes, key=len),
            series_year=show.year or name.year,
        )
    facts = options.build_facts(info, genres, nfo.runtime_minutes)
    episode_path = path if kind == "episode" and not info.title else None
    return RatingRequest(sources, facts, info, display_path, bool(kind), episode_path=episode_path)


def _read_season_pack(sources: list[ScriptSource]) -> list[PackedEpisode]:
    path = sources[0][0]
    if len(sources) == 1 and path.suffix.lower() == ".zip":
        # The error recurs when the zip is read as one script, and is reported there.
        with suppress(OSError, UnreadableScript):
            return split_season_pack(read_bounded(path), path.absolute())
    return []


def _build_packed_request(
    pack: RatingRequest, episode: PackedEpisode, options: Options
) -> RatingRequest:
    path, name = pack.sources[0][0], episode.name
    show = _find_series_nfo(path.absolute())
    info = TitleInfo(
        options.kind or "episode",
        name.title,
        show.year or name.year,
        series=show.title or name.series,
        season=name.season,
        episodes=name.episodes,
        series_year=show.year or name.year,
    )
    facts = options.build_facts(info, show.genres)
    display_path = f"{pack.display_path or path}/{episode.path}"
    return RatingRequest(pack.sources, facts, info, display_path, data=episode.data)


def _find_nfo(path: Path) -> Nfo:
    """Return movie.nfo if `path` is its directory's only film, else the NFO with its name."""
    directory = path.parent
    while directory.name.lower() in SUBTITLE_DIRECTORIES or parse_disc_directory(directory.name):
        directory = directory.parent
    files = _index_nfo_files(directory) | _index_nfo_files(path.parent)
    stems = parse_filename(path).stems
    if "movie" in files and count_films(directory) == 1:
        stems = ("movie", *stems)
    candidates = filter(None, (read_nfo(files[stem]) for stem in stems if stem in files))
    return next((nfo for nfo in candidates if nfo.root in ("movie", "episodedetails")), Nfo())


def _find_series_nfo(path: Path) -> Nfo:
    for directory in path.parents[:3]:
        if file := _index_nfo_files(directory).get("tvshow"):
            return read_nfo(file) or Nfo()
    return Nfo()


@lru_cache(maxsize=8)
def _index_nfo_files(directory: Path) -> dict[str, Path]:
    """Return the NFO files in `directory`, by lowercase stem."""
    return {file.stem.lower(): file for file in directory.glob("*.nfo", case_sensitive=False)}
