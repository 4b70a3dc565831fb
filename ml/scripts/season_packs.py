"""Splits a zip of several episodes' subtitles into episodes."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePath, PurePosixPath

from ml.scripts.archives import ZIP_MAGIC, list_scripts, open_zip, pack_files, read_members
from ml.scripts.episodes import EpisodeName, is_episode_path, parse_episode_path
from ml.scripts.filenames import parse_filename, select_source
from ml.scripts.limits import MAX_SEASON_PACK_FILES, check_size


@dataclass(frozen=True)
class PackedEpisode:
    name: EpisodeName
    path: str  # within the zip
    data: bytes  # for read_script


def split_season_pack(data: bytes, zip_path: PurePath | None = None) -> list[PackedEpisode]:
    """Return the best English file of each episode in the zip `data`, in episode order.

    The result is empty unless `data` is a zip with a member that is named as an episode. `zip_path`
    supplies the series and season if the members omit them. A corrupt or oversized zip raises
    UnreadableScript.
    """
    if not data.startswith(ZIP_MAGIC):
        return []
    check_size(len(data))
    directory = zip_path.with_name(zip_path.stem) if zip_path else PurePosixPath()
    with open_zip(data, MAX_SEASON_PACK_FILES) as archive:
        members = list_scripts(archive)
        if not any(is_episode_path(directory / file) for file in members):
            return []
        names = {f: parse_episode_path(directory / f) or EpisodeName(title=f.stem) for f in members}
        groups: dict[tuple, dict[PurePosixPath, int]] = defaultdict(dict)
        for file, name in names.items():
            title = "" if name.episodes else name.title or file.stem
            key = (name.series_key[0], name.season or 0, name.episodes, title)
            groups[key][file] = members[file].file_size
        # An episode with only forced subtitles is kept, so that reading it reports the cause.
        sources = [select_source(groups[key]) or list(groups[key]) for key in sorted(groups)]
        files = [file for source in sources for file in source]
        contents = dict(zip(files, read_members(archive, [members[f] for f in files]), strict=True))
    return [
        PackedEpisode(names[source[0]], str(source[0]), _pack_source(source, contents))
        for source in sources
    ]


def _pack_source(source: list[PurePosixPath], contents: dict[PurePosixPath, bytes]) -> bytes:
    """Return the bytes of a lone whole file; otherwise a zip, which preserves the name tags."""
    name = parse_filename(source[0])
    if not name.disc and not name.forced:
        return contents[source[0]]
    return pack_files({str(file): contents[file] for file in source})
