"""Reads the metadata in Kodi, Jellyfin and Emby NFO files. Malformed XML is tolerated."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ml.encoding import NotTextError, decode_text
from ml.scripts.limits import read_bounded

MAX_NFO_BYTES = 2_000_000
_ROOT = re.compile(r"<(movie|tvshow|episodedetails)\b[^<>]*>", re.IGNORECASE)
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)"
    r"|<(?P<closing>/?)(?P<tag>[A-Za-z][\w:.-]*+)(?P<attributes>[^<>]*+)>|(?P<text>[^<]+|<)",
    re.DOTALL,
)
_IMDB_ID = re.compile(r"tt\d{7,10}\b")
_IMDB_URL = re.compile(r"imdb\.com/(?:\w\w/)?title/(tt\d{7,10})\b")
_YEAR = re.compile(r"(?<!\d)(?:18[7-9]|19\d|20\d)\d(?!\d)")
_RUNTIME = re.compile(r"(?:(\d{1,2}) ?(?:h[a-z]*|:) ?)?(\d{1,4})?", re.IGNORECASE)

# The text of each child of a root element, by lowercase tag.
type _Fields = dict[str, list[str]]


@dataclass(frozen=True)
class Nfo:
    root: str | None = None  # "movie", "tvshow", "episodedetails", or None if there is no XML
    title: str | None = None
    original_title: str | None = None
    series: str | None = None
    year: int | None = None
    genres: tuple[str, ...] = ()
    runtime_minutes: int | None = None  # the total, for a file of several episodes
    imdb_id: str | None = None
    season: int | None = None
    episodes: tuple[int, ...] = ()
    mpaa: str | None = None  # as written
    plot: str = ""


def read_nfo(path: Path) -> Nfo | None:
    """Parse `path`. Return None if it is missing, unreadable or not text."""
    try:
        return parse_nfo(decode_text(read_bounded(path, MAX_NFO_BYTES))) if path.is_file() else None
    except OSError, NotTextError:
        return None


def parse_nfo(text: str) -> Nfo:
    """Parse `text`, which may hold several roots, URLs after the XML, or no XML at all."""
    url_id = next(iter(_IMDB_URL.findall(text)), None)
    root, blocks = _parse_blocks(text)
    if not blocks:
        return Nfo(imdb_id=url_id)
    fields, is_episode = blocks[0], root == "episodedetails"
    ids = _get_values(fields, "uniqueid", "imdbid", "imdb_id", "imdb", "id")
    years = _YEAR.findall(" ".join(_get_values(fields, "year", "premiered", "aired")))
    genres = re.split(r"[/|,;&]", "|".join(_get_values(fields, "genre")))
    return Nfo(
        root=root,
        title=_get_first(_get_values(fields, "title")),
        original_title=_get_first(_get_values(fields, "originaltitle")),
        series=_get_first(_get_values(fields, "showtitle")),
        year=_get_first(map(int, years)),
        genres=tuple(dict.fromkeys(filter(None, map(str.strip, genres)))),
        runtime_minutes=_parse_runtime(blocks, is_episode),
        imdb_id=_get_first(filter(_IMDB_ID.fullmatch, ids)) or url_id,
        season=_get_first(_get_integers(fields, "season")) if is_episode else None,
        episodes=tuple(
            n for block in blocks if is_episode for n in _get_integers(block, "episode")
        ),
        mpaa=_get_first(_get_values(fields, "mpaa")),
        plot=_get_first(_get_values(fields, "plot")) or "",
    )


def _parse_blocks(text: str) -> tuple[str | None, list[_Fields]]:
    """Return the root's tag, and the fields of each root element."""
    root = None
    blocks: list[_Fields] = []
    stack: list[str] = []
    content = ""
    for match in _MARKUP.finditer(text):
        if not (tag := (match["tag"] or "").lower()):
            content += match["cdata"] or html.unescape(match["text"] or "")
            continue
        if not match["closing"] and not match["attributes"].endswith("/"):
            if not stack and _ROOT.match(match[0]):
                root = root or tag
                blocks.append({})
                stack.append(tag)
            elif 0 < len(stack) < 20:
                if len(stack) == 1 and tag == "id":  # <id IMDB="tt0000001">
                    blocks[-1].setdefault(tag, []).extend(_IMDB_ID.findall(match["attributes"]))
                stack.append(tag)
        elif match["closing"] and tag in stack:
            del stack[stack.index(tag) :]
            if content.strip() and (len(stack) == 1 or (stack and tag == "durationinseconds")):
                blocks[-1].setdefault(tag, []).append(" ".join(content.split()))
        content = ""
    return root, blocks


def _parse_runtime(blocks: list[_Fields], is_episode: bool) -> int | None:
    stated = 0
    for block in blocks if is_episode else blocks[:1]:
        hours, minutes = _RUNTIME.findall(_get_first(_get_values(block, "runtime")) or "")[0]
        stated += int(hours or 0) * 60 + int(minutes or 0)
    measured = round((_get_first(_get_integers(blocks[0], "durationinseconds")) or 0) / 60)
    # An episode's stated runtime is often its broadcast slot, which includes adverts.
    return (measured or stated if is_episode else stated or measured) or None


def _get_values(fields: _Fields, *tags: str) -> list[str]:
    return [value for tag in tags for value in fields.get(tag, ())]


def _get_integers(fields: _Fields, tag: str) -> list[int]:
    return [int(value) for value in _get_values(fields, tag) if re.fullmatch(r"\d{1,6}", value)]


def _get_first[T](values: Iterable[T]) -> T | None:
    return next(iter(values), None)
