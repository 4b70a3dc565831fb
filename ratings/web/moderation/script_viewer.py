"""Formats a stored script for review: cited lines with context, and the paginated text."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.core.paginator import Paginator

from ml.scripts import Script
from ml.types import Evidence

LINES_PER_PAGE = 300
CONTEXT_LINES = 2


@dataclass(frozen=True)
class DisplayLine:
    number: int
    at: str
    text: str
    topic: str = ""  # set if the model cited it


def build_passages(script: Script, evidence: list[Evidence]) -> list[list[DisplayLine]]:
    """Return each cited line with its context lines, merging overlapping passages."""
    cited = _map_cited_lines(script, evidence)
    offsets = range(-CONTEXT_LINES, CONTEXT_LINES + 1)
    nearby = {number + offset for number in cited for offset in offsets}
    numbers = sorted(number for number in nearby if 0 <= number < len(script.lines))
    # Consecutive numbers differ from their indices by the same amount.
    runs = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    return [[_build_line(script, number, cited) for _, number in run] for _, run in runs]


def paginate_script(
    script: Script, evidence: list[Evidence], query: str, page: str | None, line: int | None
) -> dict[str, Any]:
    """Paginate the lines containing `query`. `line`, if given, takes precedence over `page`."""
    folded_query = query.casefold()
    numbers = [n for n, text in enumerate(script.lines) if folded_query in text.casefold()]
    page_number = page if line is None else line // LINES_PER_PAGE + 1
    paged = Paginator(numbers, LINES_PER_PAGE).get_page(page_number)
    cited = _map_cited_lines(script, evidence)
    return {"page": paged, "lines": [_build_line(script, number, cited) for number in paged]}


def _build_line(script: Script, number: int, cited: dict[int, str]) -> DisplayLine:
    position = script.format_position(number)
    return DisplayLine(number, position, script.lines[number], cited.get(number, ""))


def _map_cited_lines(script: Script, evidence: list[Evidence]) -> dict[int, str]:
    """Map line numbers to topics, verifying each, since a newer parser may renumber lines."""
    cited = {}
    for item in evidence:
        if item.line < len(script.lines) and script.format_position(item.line) == item.at:
            cited[item.line] = item.topic
        elif item.text in script.lines:
            cited[script.lines.index(item.text)] = item.topic
    return cited
