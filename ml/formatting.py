"""Output formats of `matinee rate` and the rating API."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ml.editing import Cut, EditPlan, serialize_edit
from ml.profanity import mask_profanity
from ml.scale import LEVELS, RATINGS, TOPICS
from ml.tables import escape_formula
from ml.types import Assessment, Evidence

CSV_COLUMNS = (
    *("path", "status", "rating", "ceiling", *RATINGS, *TOPICS, "reason", "model"),
    *(f"{topic}_ceiling" for topic in TOPICS),
    *("basis", "tv_rating", "kind", "title", "year", "imdb_id"),
    *("series", "season", "episode", "last_episode"),
)
_TABLE_ROW = "{:<17}{}" + "{:<10}" * 2 + "{:<11}" + "{:<12}" * 2 + "{}"
_TV_COLUMN = "{:<7}"
_BASIS_NAMES = {"plot": "plot summary", "certificates": "other countries' certificates"}
MAX_QUOTE_LENGTH = 200


@dataclass(frozen=True)
class TitleInfo:
    """What a file's name, its NFO file or a manifest row states about a title."""

    kind: str = "film"
    title: str | None = None
    year: int | None = None
    imdb_id: str | None = None
    series: str | None = None
    season: int | None = None
    episodes: tuple[int, ...] = ()
    series_year: int | None = None  # distinguishes series of the same name

    def to_dict(self) -> dict[str, Any]:
        names = ("kind", "title", "year", "imdb_id", "series", "season")
        return {name: getattr(self, name) for name in names} | {
            "episode": min(self.episodes, default=None),
            "last_episode": max(self.episodes, default=None),
        }


@dataclass(frozen=True)
class RatedFile:
    path: str  # empty for a manifest row that has no script
    assessment: Assessment
    edit: EditPlan | None = None  # set if there is a target and the script was rated
    info: TitleInfo | None = None
    # Replaces `assessment.evidence` in the report if a line is longer than MAX_QUOTE_LENGTH.
    sentences: Sequence[Evidence] = ()

    @property
    def label(self) -> str:
        info = self.info or TitleInfo()
        return self.path or info.title or info.series or info.imdb_id or "(no title)"


def serialize_result(rated: RatedFile, target: str | None) -> dict[str, Any]:
    fields = {"path": rated.path or None, **rated.assessment.to_dict()}
    fields |= rated.info.to_dict() if rated.info else {}
    return fields | serialize_edit(rated.edit, target) if target else fields


def format_csv_row(rated: RatedFile) -> list[object]:
    result = rated.assessment
    fields = serialize_result(rated, None) | {"basis": "|".join(result.basis)}
    fields |= {f"{topic}_ceiling": level for topic, level in (result.topic_ceilings or {}).items()}
    fields |= (result.probabilities or {}) | (result.topics or {})
    return [escape_formula(fields.get(column)) for column in CSV_COLUMNS]


def format_table_heading(last_column: str, has_tv_column: bool) -> str:
    tv_cell = _TV_COLUMN.format("TV") * has_tv_column
    return _TABLE_ROW.format("Rating", tv_cell, *map(str.capitalize, TOPICS), last_column)


def format_table_row(rated: RatedFile, has_tv_column: bool) -> str:
    result = rated.assessment
    topics = result.topics or {}
    levels = [LEVELS[topics[topic]] if topic in topics else "-" for topic in TOPICS]
    tv_cell = _TV_COLUMN.format(result.tv_rating or "-") * has_tv_column
    basis = f"From {_format_basis(result)}." if set(result.basis) - {"dialogue"} else None
    note = " ".join(filter(None, (basis, result.reason)))
    label = f"{rated.label}  ({note})" if note else rated.label
    return _sanitize_line(_TABLE_ROW.format(_format_rating(result), tv_cell, *levels, label))


def format_report(rated: RatedFile) -> str:
    result = rated.assessment
    rows = [f"{rated.label}: {_format_rating(result)}"]
    if result.reason:
        rows.append(f"  {result.reason}")
    if result.status == "rated":
        rows += _format_explanation(result)
        rows += _format_quotes("Lines that weighed most", rated.sentences or result.evidence)
        rows += _format_quotes("Plot sentences that weighed most", result.plot_evidence)
        rows += _format_edit(rated.edit) if rated.edit else []
    return "\n".join(map(_sanitize_line, [*rows, ""]))


def _format_rating(result: Assessment) -> str:
    if result.status != "rated":
        return "Not readable" if result.status == "error" else "No prediction"
    ceiling_suffix = "" if result.ceiling == result.rating else f"–{result.ceiling}"
    return f"Likely {result.rating}{ceiling_suffix}"


def _format_basis(result: Assessment) -> str:
    return ", ".join(_BASIS_NAMES.get(name, name) for name in result.basis)


def _format_explanation(result: Assessment) -> list[str]:
    probabilities = (result.probabilities or {}).items()
    fields = {
        "Ceiling": f"{result.ceiling} (the mildest rating that it is unlikely to exceed)",
        "TV": result.tv_rating,
        "Basis": _format_basis(result),
        "Chances": ", ".join(f"{rating} {p:.0%}" for rating, p in probabilities),
        "Topics": ", ".join(f"{t} {LEVELS[level]}" for t, level in (result.topics or {}).items()),
        "Why": "; ".join(result.drivers),
        "Counted": ", ".join(f"{phrase}: {count}" for phrase, count in result.counts.items()),
    }
    return ["", *(f"  {name:<9}{value}" for name, value in fields.items() if value)]


def _format_edit(edit: EditPlan) -> list[str]:
    rows = ["", *textwrap.wrap(edit.summary, 100, initial_indent="  ", subsequent_indent="  ")]
    rows += _format_quotes("Lines to cut or soften", edit.cuts or [])
    return rows + _format_quotes("Action lines to look at", edit.action_lines)


def _format_quotes(heading: str, quotes: Sequence[Evidence]) -> list[str]:
    return ["", f"  {heading}", *map(_format_evidence, quotes)] if quotes else []


def _format_evidence(evidence: Evidence) -> str:
    speaker = f"{evidence.speaker}: " if isinstance(evidence, Cut) and evidence.speaker else ""
    text = textwrap.shorten(evidence.text, MAX_QUOTE_LENGTH, placeholder=" ...")
    return f"    {evidence.at:<9} {evidence.topic:<13}{mask_profanity(speaker + text)}"


def _sanitize_line(text: str) -> str:
    """Replace non-printable characters, so that untrusted text cannot inject terminal escapes."""
    return "".join(character if character.isprintable() else "?" for character in text)
