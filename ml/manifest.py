"""A manifest: a CSV that lists titles, with the script and other evidence of each."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from ml.scale import KINDS, LEVELS, TOPICS, parse_mpaa_cell
from ml.tables import (
    ErrorHandler,
    parse_integer_cell,
    raise_error,
    read_table,
    report_row_error,
)
from ml.types import Facts

# A row needs at least one of these.
EVIDENCE_COLUMNS = ("path", "plot", "certificates")
KIDS_IN_MIND_TOPICS = ("sex", "violence", "profanity")


@dataclass(frozen=True)
class ManifestRow:
    path: Path | None  # resolved against the manifest's directory
    listed_path: str = ""  # as the manifest spells it
    imdb_id: str | None = None
    split: str | None = None
    title: str | None = None
    year: int | None = None
    genres: tuple[str, ...] = ()
    directors: tuple[str, ...] = ()
    runtime_minutes: int | None = None
    mpaa: str | None = None  # one of ml.scale.CERTIFICATES, so possibly NC-17
    rating_reason: str | None = None
    topics: dict[str, int] = field(default_factory=dict)  # those given, 0 to 3
    kids_in_mind: dict[str, int] = field(default_factory=dict)  # those given, 0 to 10
    other_certificate: str | None = None
    plot: str = ""
    certificates: tuple[tuple[str, str], ...] = ()  # (country, label)
    kind: str = "film"  # one of ml.scale.KINDS
    is_kind_stated: bool = field(default=False, compare=False)
    series: str | None = None
    season: int | None = None
    episode: int | None = None
    tv_rating: str | None = None
    line: int = field(default=0, compare=False)  # in the manifest

    def build_facts(self, as_issued: bool = False) -> Facts:
        """Return the model's inputs. `mpaa` and `rating_reason` are labels, not inputs."""
        return Facts(
            genres=self.genres,
            directors=self.directors,
            as_issued_in=self.year if as_issued else None,
            runtime_minutes=self.runtime_minutes,
            year=self.year,
            kind=self.kind,
            plot=self.plot,
            certificates=self.certificates,
        )


def read_manifest(path: Path, on_error: ErrorHandler = raise_error) -> list[ManifestRow]:
    """Return the valid rows. An invalid one goes to `on_error`, which by default raises it."""
    path = Path(path)
    directory = path.absolute().parent
    rows = []
    for line, cells in read_table(path, [EVIDENCE_COLUMNS], on_error):
        with report_row_error(path, line, on_error):
            if not any(map(cells.get, EVIDENCE_COLUMNS)):
                raise ValueError("the path is empty, and the row has no plot or certificates")
            rows.append(parse_manifest_row(directory, line, cells))
    return rows


def parse_manifest_row(directory: Path, line: int, cells: dict[str, str]) -> ManifestRow:
    listed_path, series = cells.get("path", ""), cells.get("series") or None
    kind = cells.get("kind", "").lower() or ("episode" if series else "")
    kind = "film" if kind == "movie" else kind
    if kind not in ("", *KINDS) or (series and kind != "episode"):
        expected = "episode, as the row has a series" if series else "film, short or episode"
        raise ValueError(f"kind '{cells['kind'][:40]}' is not {expected}")
    certificate, label = parse_mpaa_cell(cells.get("mpaa", ""))
    return ManifestRow(
        path=directory / listed_path.replace("\\", "/") if listed_path else None,
        listed_path=listed_path,
        imdb_id=cells.get("imdb_id", "").lower() or None,
        split=normalize("NFKC", cells.get("split", "")).lower().rstrip(".") or None,
        title=cells.get("title") or None,
        year=parse_integer_cell(cells, "year", range(1870, 2200)),
        genres=split_names(cells.get("genres", ""), "[|,;]"),
        directors=split_names(cells.get("directors", ""), "[|;]"),
        runtime_minutes=parse_integer_cell(cells, "runtime_minutes", range(100_000)),
        mpaa=certificate,
        rating_reason=cells.get("rating_reason") or None,
        topics=_parse_levels(cells, "", TOPICS, range(len(LEVELS))),
        kids_in_mind=_parse_levels(cells, "kim_", KIDS_IN_MIND_TOPICS, range(11)),
        other_certificate=cells.get("other_certificate") or label,
        plot=cells.get("plot", ""),
        certificates=parse_certificates(cells.get("certificates", "")),
        kind=kind or "film",
        is_kind_stated=bool(kind),
        series=series,
        season=parse_integer_cell(cells, "season", range(10_000)),
        episode=parse_integer_cell(cells, "episode", range(100_000)),
        tv_rating=cells.get("tv_rating") or None,
        line=line,
    )


def parse_certificates(cell: str) -> tuple[tuple[str, str], ...]:
    """Return the (country, label) pairs of a cell such as "GB:12A|FR:Tous publics"."""
    pairs = []
    for entry in split_names(cell, r"[|;\n]|,(?= *[A-Za-z]{2} *:)"):
        if not (match := re.fullmatch(r"([A-Za-z]{2}) *: *(.+)", entry)):
            raise ValueError(f"certificates has '{entry[:40]}', which does not look like GB:12A")
        pairs.append((match[1].upper(), match[2]))
    return tuple(pairs)


def split_names(cell: str, separators: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split(separators, cell))))


def _parse_levels(
    cells: dict[str, str], prefix: str, topics: tuple[str, ...], allowed: range
) -> dict[str, int]:
    levels = {topic: parse_integer_cell(cells, prefix + topic, allowed) for topic in topics}
    return {topic: level for topic, level in levels.items() if level is not None}
