"""Parses plain-text screenplays, either indented or flush left as in Fountain."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate, compress, count
from typing import NamedTuple

from ml.scripts.cleaning import clean_passages
from ml.scripts.credits import has_profanity
from ml.scripts.fountain import FORCED_ACTION, FORCED_HEADING, FORCED_MARKS, FORCED_SPEAKER
from ml.scripts.script import Script

PAGE_BREAK = "\f"
_ROWS_PER_PAGE = 55
_ACTION_WIDTH, _SPEECH_WIDTH = 60, 35

_SCENE_NUMBER = r"[A-Z]{0,2}\d{1,3}[A-Z]{0,2}\.?"
_HEADING = re.compile(
    rf"(?:({_SCENE_NUMBER}) +)?"
    r"((?:(?:INT|EXT)(?:ERIOR)?|I/E|EST(?=\.)|[Ii]nt\.|[Ee]xt\.)(?![A-Za-z]).*)"
)
_MARGIN_MARKS = re.compile(rf"^{_SCENE_NUMBER}(?=   )|(?<=   )(?:{_SCENE_NUMBER}|\*)$")
_PAGE_NUMBER = re.compile(r"(?:[Pp]age |PAGE )?[A-Z]?\d{1,3}[A-Z]?\.?")
_PAGE_BOILERPLATE = re.compile(
    rf"(?:{_SCENE_NUMBER} )?\(?(?:CONTINUED|CONT'D)\)?:?(?: \(\d+\))?(?: {_SCENE_NUMBER})?"
    r"|\(MORE\)|\(more\)|OMIT(?:TED)?|\*"
    r"|.{0,50}\b(?i:rev(?:\.|ised|isions?)|draft)\W.{0,20}\d\d?[/.-]\d\d?[/.-]\d\d.{0,20}"
)
_TRANSITION = re.compile(
    r"(?:[A-Z]+ ){0,2}(?:CUT|DISSOLVE|FADE|WIPE)(?: TO| IN| OUT| BACK TO)[:.]?"
)
_CHARACTER = re.compile(r"([^\W_a-z](?:[^a-z(!?:,]|(?<=M)a?c){0,34}?):?(?: ?\([^()]*\)){0,3}")


class _LayoutRow(NamedTuple):
    text: str
    indent: int
    after_blank: bool
    page: int
    after_page_break: bool
    mark: str = ""  # one of FORCED_MARKS, or "" if the layout decides the element type


@dataclass
class Passage:
    """A speech or a paragraph of action."""

    is_action: bool
    page: int = 0  # 0 where the file has no pages
    rows: list[str] = field(default_factory=list)
    speaker: str | None = None
    is_heading: bool = False


def read_screenplay(text: str) -> Script | None:
    """Parse `text` as a screenplay. Return None if it has no screenplay layout."""
    rows = _parse_rows(text)
    names = [
        parse_speaker(row.text.upper() if _is_centred_title(row) else row.text) for row in rows
    ]
    speaker_mask = _detect_speaker_rows(rows, names)
    heading_count = sum(1 for row in rows if row.mark or _HEADING.match(row.text))
    # In all-uppercase captions, any short row matches a character cue.
    speech_count = sum(
        cue and not row.text.isupper() for cue, row in zip(speaker_mask, rows[1:], strict=False)
    )
    if heading_count < 3 and speech_count < max(1 if heading_count else 10, len(rows) / 12):
        return None
    return build_screenplay(_build_passages(rows, speaker_mask))


def build_screenplay(passages: list[Passage]) -> Script:
    texts = [" ".join(passage.rows) for passage in passages]
    pages = [passage.page for passage in passages]
    if max(pages, default=0) <= 1:
        pages = _estimate_pages(passages, texts)
    lines = clean_passages(texts, "screenplay")
    headings = (line if p.is_heading else None for p, line in zip(passages, lines, strict=True))
    script = Script(
        lines,
        list(pages),
        "screenplay",
        frozenset(index for index, passage in enumerate(passages) if passage.is_action),
        tuple(accumulate(headings, lambda scene, heading: heading or scene)),
        tuple(passage.speaker or None for passage in passages),
    )
    return script.select(compress(count(), lines))


def is_transition(text: str) -> bool:
    return _TRANSITION.fullmatch(text) is not None


def _parse_rows(text: str) -> list[_LayoutRow]:
    """Split `text` into rows, omitting page numbers, headers, footers and transitions."""
    rows: list[_LayoutRow] = []
    has_page_breaks = PAGE_BREAK in text
    page, after_blank, after_break = 1, True, False
    numbered_row_count = 0
    for line in text.expandtabs().split("\n"):
        if PAGE_BREAK in line:
            page, after_break = page + line.count(PAGE_BREAK), True
        line = line.replace(PAGE_BREAK, "").rstrip()
        if "   " in line.lstrip() and not line.startswith(FORCED_MARKS):
            unmarked = _MARGIN_MARKS.sub(lambda mark: " " * len(mark[0]), line.lstrip())
            line = unmarked.rjust(len(line))
        mark = line[0] if line.startswith(FORCED_MARKS) else ""
        content = " ".join(line.removeprefix(mark).split())
        is_set_apart = after_blank or after_break or line.startswith(" " * 50)
        if not content:
            after_blank = True
        elif mark or (rows and rows[-1].mark == FORCED_SPEAKER and not after_blank):
            rows.append(_LayoutRow(content, 0, after_blank, page, after_break, mark))
            after_blank = after_break = False
        elif is_set_apart and _PAGE_NUMBER.fullmatch(content):
            number = int(re.sub(r"\D", "", content))
            if not has_page_breaks and page < number <= page + 5:
                page, numbered_row_count = number, len(rows)
            after_break = True
        elif _PAGE_BOILERPLATE.fullmatch(content) and not has_profanity(content):
            after_break = True
        elif not is_transition(content):
            indent = len(line) - len(line.lstrip())
            rows.append(_LayoutRow(content, indent, after_blank, page, after_break))
            after_blank = after_break = False
    # Page numbers that stop early were false matches, or are too sparse to use.
    if not has_page_breaks and len(rows) - numbered_row_count > 5 * _ROWS_PER_PAGE:
        return [row._replace(page=0) for row in rows]
    return rows


def _is_centred_title(row: _LayoutRow) -> bool:
    return row.indent >= 35 and row.after_blank and row.text.istitle()


def parse_speaker(text: str) -> str | None:
    """Return the character name if `text` matches a character cue such as "ANN (V.O.)"."""
    match = _CHARACTER.fullmatch(text)
    if not match or _HEADING.match(text) or text.endswith("-"):
        return None
    name = match[1].strip()
    return name if any(map(str.isupper, name)) else None


def _detect_speaker_rows(rows: list[_LayoutRow], names: list[str | None]) -> list[bool]:
    """Return, per row, whether it is a character cue rather than a shout or camera direction."""
    name_counts = Counter(names)
    margin = _find_action_margin(rows)
    speaker_mask = [False] * len(rows)
    for index, name in enumerate(names[:-1]):
        row, next_row = rows[index], rows[index + 1]
        if row.mark or not name or (index and speaker_mask[index - 1]):
            speaker_mask[index] = row.mark == FORCED_SPEAKER and not next_row.after_blank
            continue
        recurs = name_counts[name] >= 3
        if "FUCK" in name or (not recurs and has_profanity(name)) or _HEADING.match(next_row.text):
            continue
        is_aligned = row.indent - next_row.indent < 8
        if not recurs and is_aligned and next_row.text.isupper() and next_row.text[-1].isalpha():
            continue  # a title card or a sign
        centred = row.indent >= margin + 8 and row.indent > next_row.indent
        if next_row.after_blank:
            speaker_mask[index] = centred and recurs and not names[index + 1]
        else:
            speaker_mask[index] = centred or recurs or (row.after_blank and not name.endswith("."))
    return speaker_mask


def _find_action_margin(rows: list[_LayoutRow]) -> int:
    """Return the indent of action lines: the smallest common indent."""
    indents = sorted(row.indent for row in rows)
    return indents[len(indents) // 40] if indents else 0


def _build_passages(rows: list[_LayoutRow], speaker_mask: list[bool]) -> list[Passage]:
    margin = _find_action_margin(rows)
    passages = [Passage(is_action=True)]
    speech_indent: int | None = None
    speaker, is_closed = None, True
    for row, is_speaker in zip(rows, speaker_mask, strict=True):
        last = passages[-1]
        if is_speaker:
            name = parse_speaker(row.text.upper()) or row.text.upper()
            if last.is_action or not row.after_page_break or name != speaker:
                passages.append(Passage(False, row.page, speaker=name))
            speaker, speech_indent, is_closed = name, None, False
        elif row.mark in (FORCED_HEADING, FORCED_ACTION):
            is_closed = row.mark == FORCED_HEADING
            passages.append(Passage(True, row.page, [row.text], is_heading=is_closed))
        elif (last.is_action or last.rows) and (heading := _HEADING.match(row.text)):
            number, location = heading.groups()
            location = location.removesuffix(f" {number}")
            passages.append(Passage(True, row.page, [location], is_heading=True))
            is_closed = True
        elif not last.is_action and _continues_speech(row, speech_indent, margin):
            last.rows.append(row.text)
            if speech_indent is None and not _is_in_parentheses(last.rows):
                speech_indent = row.indent
        elif last.is_action and not is_closed and _continues_action(row, last):
            last.rows.append(row.text)
        else:
            passages.append(Passage(True, row.page, [row.text]))
            is_closed = False
    return passages


def _is_in_parentheses(rows: list[str]) -> bool:
    parts = " ".join(rows[-4:]).rpartition("(")
    return bool(parts[1]) and ")" not in parts[2][:-1]


def _continues_speech(row: _LayoutRow, speech_indent: int | None, margin: int) -> bool:
    if speech_indent is None:
        return True
    if row.after_page_break and margin + 4 < speech_indent <= row.indent < speech_indent + 10:
        return True
    if row.after_blank:
        return row.indent == speech_indent > margin + 4
    return row.indent >= speech_indent or row.indent > margin + 2


def _continues_action(row: _LayoutRow, action: Passage) -> bool:
    if row.after_page_break:
        return action.rows[-1][-1].islower() or action.rows[-1].endswith(",")
    return not row.after_blank


def _estimate_pages(passages: list[Passage], texts: list[str]) -> list[int]:
    """Return the page number of each passage in the standard screenplay layout."""
    pages, row_count = [], 0
    for passage, text in zip(passages, texts, strict=True):
        pages.append(row_count // _ROWS_PER_PAGE + 1)
        width, extra_rows = (_ACTION_WIDTH, 2) if passage.is_action else (_SPEECH_WIDTH, 3)
        row_count += len(text) // width + extra_rows
    return pages
