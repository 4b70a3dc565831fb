"""Writes a manifest of the stored titles with a known rating, optionally merged with others."""

import csv
import hashlib
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path

from django.conf import settings

from ml.manifest import KIDS_IN_MIND_TOPICS, ManifestRow, read_manifest
from ml.scale import TOPICS
from ml.tables import escape_formula
from ratings.retraining.stored_rows import iter_stored_rows
from ratings.retraining.validation import RetrainingError, validate_name

SPLITS = ("train", "dev", "test")
COLUMNS = (
    *("path", "imdb_id", "split", "title", "year", "genres", "directors", "runtime_minutes"),
    *("mpaa", "rating_reason", *TOPICS, *(f"kim_{topic}" for topic in KIDS_IN_MIND_TOPICS)),
    *("kind", "series", "season", "episode", "tv_rating", "other_certificate"),
    *("certificates", "plot"),
)


def _get_directory() -> Path:
    return settings.DATA_DIR / "manifests"


def list_manifest_names() -> list[str]:
    """Return the names of this server's manifests, newest first."""
    paths = sorted(_get_directory().glob("*.csv"), key=lambda path: -path.stat().st_mtime_ns)
    return [path.stem for path in paths]


def find_manifest(name_or_path: str) -> Path:
    if name_or_path.lower() in list_manifest_names():
        return _get_directory() / f"{name_or_path.lower()}.csv"
    if Path(name_or_path).is_file():
        return Path(name_or_path)
    raise RetrainingError(
        f"There is no manifest '{name_or_path}'. Build one, or give a CSV file's path."
    )


def get_split_key(row: ManifestRow) -> str:
    """Return the key that decides the row's split. A series' episodes all have the same one."""
    return row.imdb_id or (f"series {row.series.casefold()}" if row.series else _hash_evidence(row))


def _hash_evidence(row: ManifestRow) -> str:
    content = row.path.read_bytes() if row.path else f"{row.title} {row.year} {row.plot}".encode()
    return hashlib.sha256(content).hexdigest()


def has_missing_file(row: ManifestRow) -> bool:
    return row.path is not None and not row.path.is_file()


def validate_manifest_name(name: str | None) -> str:
    name = validate_name(name, "films")
    if name in list_manifest_names():
        raise RetrainingError(f"There is already a manifest called {name}. Choose another name.")
    return name


def assign_split(key: str) -> str:
    """Assign a split 80:10:10 by hashing `key`, so that adding films never reassigns one."""
    bucket = int.from_bytes(hashlib.sha256(key.encode()).digest()) % 10
    return {0: "test", 1: "dev"}.get(bucket, "train")


def build_manifest(name: str | None = None, join: Sequence[str] = ()) -> str:
    """Write the manifest, and return a summary of its split sizes."""
    name = validate_manifest_name(name)
    joined = (row for other in join for row in read_manifest(find_manifest(other)))
    # A plot without a certificate is kept, since training also uses its TV label.
    others = [row for row in joined if row.mpaa or row.tv_rating or row.plot]
    if missing := [row.path for row in others if has_missing_file(row)]:
        raise RetrainingError(
            f"{len(missing):,} of the files to join are missing, such as {missing[0]}."
        )
    rows = _merge_rows(list(iter_stored_rows(_get_directory() / "scripts")), others)
    if not rows:
        raise RetrainingError(
            "No stored film has both evidence and a certificate or verdict. "
            "Import some scripts or plots, or join another manifest."
        )
    _write_manifest(_get_directory() / f"{name}.csv", rows)
    sizes = Counter(row.split for row in rows)
    return f"Built {name}: " + ", ".join(f"{sizes[split]:,} {split}" for split in SPLITS) + "."


def _merge_rows(stored: list[ManifestRow], others: list[ManifestRow]) -> list[ManifestRow]:
    """Merge the rows. A title in both keeps its stored rating, and the split from `others`."""
    id_by_checksum = {row.path.name: row.imdb_id for row in stored if row.path}
    # An episode that lacks its series' id must still share the split of those that have it.
    id_by_series = {
        row.series: row.imdb_id for row in [*others, *stored] if row.series and row.imdb_id
    }
    splits: dict[str, str] = {}
    # By split key, then by the row's identity within that film or series.
    titles: dict[tuple[str, Hashable], list[ManifestRow]] = {}
    for row in others:
        if row.series and not row.imdb_id:
            row = replace(row, imdb_id=id_by_series.get(row.series))
        key = get_split_key(row)
        key = id_by_checksum.get(key) or key
        titles.setdefault((key, _get_episode_key(row)), []).append(row)
        if row.split in SPLITS:
            splits.setdefault(key, row.split)
    for row in stored:
        identity = get_split_key(row), _get_episode_key(row)
        other = titles.get(identity, [row])[0]
        titles[identity] = [
            replace(
                row,
                path=row.path or other.path,
                plot=row.plot or other.plot,
                certificates=tuple(dict.fromkeys(row.certificates + other.certificates)),
                topics=other.topics | row.topics,
                kids_in_mind=other.kids_in_mind,
            )
        ]
    return [
        replace(row, split=splits.get(key) or assign_split(key))
        for (key, _), copies in titles.items()
        for row in _merge_copies(copies)
    ]


def _get_episode_key(row: ManifestRow) -> Hashable:
    if row.kind != "episode":
        return None
    if row.season is None or row.episode is None:
        return _hash_evidence(row)
    return row.season, row.episode


def _merge_copies(copies: list[ManifestRow]) -> list[ManifestRow]:
    """Return one title's rows, one per script, each with the plot and certificates of any."""
    plot = next(filter(None, (row.plot for row in copies)), "")
    certificates = tuple(dict.fromkeys(pair for row in copies for pair in row.certificates))
    by_path = {row.path: row for row in copies if row.path}
    mpaa = next(filter(None, (row.mpaa for row in copies)), None)
    return [
        replace(row, mpaa=row.mpaa or mpaa, plot=row.plot or plot, certificates=certificates)
        for row in by_path.values() or copies[:1]
    ]


def _format_certificate(certificate: tuple[str, str]) -> str:
    country, label = certificate
    # These characters separate the entries of a `certificates` cell.
    return f"{country}:{re.sub(r'[|;,\n]', ' ', label)}"


def _write_manifest(path: Path, rows: list[ManifestRow]) -> None:
    path.parent.mkdir(exist_ok=True)
    temporary_path = path.with_suffix(".partial")
    with temporary_path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        for row in rows:
            cells = vars(row) | row.topics
            cells |= {f"kim_{topic}": level for topic, level in row.kids_in_mind.items()}
            cells |= {"genres": "|".join(row.genres), "directors": "|".join(row.directors)}
            cells["certificates"] = "|".join(map(_format_certificate, row.certificates))
            if row.path and row.path.is_relative_to(path.parent):
                cells["path"] = row.path.relative_to(path.parent)
            writer.writerow({column: escape_formula(cell) for column, cell in cells.items()})
    temporary_path.replace(path)
