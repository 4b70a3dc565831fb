"""Parses a subtitle file's name into film, language and disc."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath

from ml.scripts.discs import parse_disc
from ml.scripts.script import UnreadableScript

SCRIPT_SUFFIXES = {
    *(".srt", ".vtt", ".sbv", ".ass", ".ssa", ".ttml", ".dfxp", ".smi", ".sami", ".scc", ".sub"),
    *(".fountain", ".spmd", ".fdx", ".pdf", ".fadein", ".celtx", ".highland", ".osf"),
    *(".mpl", ".mpl2"),
}
VIDEO_SUFFIXES = {
    *(".mkv", ".mk3d", ".webm", ".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".f4v", ".flv"),
    *(".avi", ".divx", ".xvid", ".wmv", ".asf", ".wtv", ".dvr-ms", ".ogv", ".ogm", ".rm", ".rmvb"),
    *(".mpg", ".mpeg", ".mpe", ".m2v", ".ts", ".m2ts", ".mts", ".m2t", ".tp", ".vob", ".iso"),
    *(".mxf", ".dv", ".nsv", ".strm"),
}
# These often contain other data, so SCRIPT_SUFFIXES take priority.
GENERIC_SUFFIXES = {".txt", ".xml", ".zip", ".gz"}

_ENGLISH = r"en(?:[-_][a-z]{2,4})?|eng|english"
_FOREIGN = (
    r"(?:ar|bg|cs|da|de|el|es|fa|fi|fr|he|hr|hu|id|it|ja|ko|nl|no|pl|pt|ro|ru|sr|sv|th|tr|uk|vi|zh)"
    r"(?:[-_][a-z]{2,4})?|ara|ch[ist]|cze|dan|deu|dut|fin|fr[ae]|ger|gre|heb|hin|hun|ita|jpn|kor"
    r"|nld|nor|pol|por|rum|rus|spa|swe|tur|vie|zho|arabic|chinese|danish|dutch|finnish|french"
    r"|german|greek|italian|japanese|korean|polish|portuguese|russian|spanish|swedish|turkish"
)
_TAG = re.compile(
    rf"(?:(?:^|[._ -]+[\[(]?)(?:(?P<english>{_ENGLISH})|(?P<forced>forced|commentary)|sdh)"
    rf"[\])]?|\.(?:(?P<foreign>{_FOREIGN})|cc|hi|default))$"
)


@dataclass(frozen=True)
class FileName:
    # Lowercase, with one more tag stripped from each: "English" may be part of the title.
    stems: tuple[str, ...]
    english: bool = False
    foreign: bool = False
    forced: bool = False
    disc: int | None = None
    may_be_sequel: bool = False  # "Part 2" is a disc only if "Part 1" is present

    @property
    def film(self) -> str:
        return self.stems[-1]


@lru_cache(maxsize=1024)
def parse_filename(file: PurePath) -> FileName:
    """Parse a file name such as "Heat (1995).cd1.en.forced.srt"."""
    stems, tags = _strip_tags(PurePath(file.name[-255:].lower().removesuffix(".gz")).stem)
    if disc := parse_disc(file, stems[-1]):
        film_stems, film_tags = _strip_tags(disc.film)
        stems, tags = stems + film_stems, tags | film_tags
    flags = ("english" in tags, "foreign" in tags, "forced" in tags)
    if not disc:
        return FileName(tuple(stems), *flags)
    return FileName(tuple(stems), *flags, disc.number, disc.may_be_sequel)


def _strip_tags(stem: str) -> tuple[list[str], set[str]]:
    """Return `stem` with each trailing tag removed in turn, and the kinds of those tags."""
    stems = [stem]
    tags: set[str] = set()
    while tag := _TAG.search(stems[-1]):
        # Only the last language counts: "Bring.It.en.srt" is not Italian.
        if (tag["foreign"] or tag["english"]) and tags & {"english", "foreign"}:
            break
        tags |= {key for key, value in tag.groupdict().items() if value}
        stems.append(stems[-1][: tag.start()])
    return stems, tags


def select_source[File: PurePath](sizes: Mapping[File, int]) -> list[File]:
    """Select the largest English file in `sizes`, or one per disc, excluding forced subtitles."""
    ranked = sorted(sizes, key=lambda file: (_get_priority(file), sizes[file], file))
    best = {name.disc: file for file in ranked if not (name := parse_filename(file)).forced}
    if None in best and _get_priority(best[None]) == max(map(_get_priority, best.values())):
        return [best[None]]
    return [best[disc] for disc in sorted(filter(None, best))]


def check_discs(files: Sequence[PurePath], is_full_length: bool = False) -> None:
    """Raise UnreadableScript if a disc is missing. A lone "Part 1" passes if `is_full_length`."""
    names = [name for name in map(parse_filename, files) if name.disc]
    discs = [name.disc or 0 for name in names]
    is_sequel = len(names) == 1 and names[0].may_be_sequel and (discs != [1] or is_full_length)
    if discs and not is_sequel and discs != list(range(1, max(*discs, 2) + 1)):
        raise UnreadableScript(
            "By its name, this covers only some of a film's discs. "
            "Give a folder or zip that holds every part. "
            'If it is a whole film, put its year after the title: "Kites Part 1 (2011).srt".'
        )


def _get_priority(file: PurePath) -> tuple[bool, ...]:
    name, suffix = parse_filename(file), file.suffix.lower()
    # A .sub file more often contains bitmaps than text.
    return not name.foreign, suffix in SCRIPT_SUFFIXES, suffix != ".sub", name.english
