"""The worker process's handling of an upload. It needs no Django, and its result is bounded."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ml.model import load_cached_model
from ml.profanity import mask_profanity
from ml.scripts import Script, UnreadableScript, read_script
from ml.types import Assessment, Evidence, Facts
lazy from ml.editing import Cut, EditPlan, locate_evidence, plan_edit
lazy from ml.rating import assess

# Several times a long film's size. A longer script is rated in full, but only evidence is shown.
MAX_LINES_SHOWN = 10_000
MAX_CHARACTERS_SHOWN = 500_000
# The page embeds the edited script in a data: URL, which Chromium limits to 2 MB.
MAX_EDITED_BYTES = 1_400_000


class MaskedLine(NamedTuple):
    at: str
    masked: str
    unmasked: str | None  # the original text, if masking changed it
    topic: str | None


@dataclass(frozen=True)
class UploadReview:
    assessment: Assessment
    target: str | None = None
    edit: EditPlan | None = None  # set if there is a `target` and the script is rated
    # The strongest sentence of each line in `assessment.evidence`.
    key_sentences: list[Cut] = field(default_factory=list)
    lines: list[MaskedLine] = field(default_factory=list)


def review_script(
    model_directory: Path, version: str, data: bytes, facts: Facts, target: str | None
) -> UploadReview:
    try:
        script = read_script(data)
    except UnreadableScript as error:
        return UploadReview(Assessment("error", reason=str(error), model=version), target)
    model = load_cached_model(model_directory, version)
    assessment = assess(model, script, facts)
    if assessment.status != "rated":
        return UploadReview(assessment, target)
    edit = plan_edit(model, script, facts, target) if target else None
    if edit and len((edit.edited_text or "").encode()) > MAX_EDITED_BYTES:
        edit = replace(edit, edited_text=None)
    return UploadReview(
        assessment,
        target,
        edit,
        locate_evidence(model, script, facts, assessment.evidence),
        _build_script_lines(script, [*assessment.evidence, *((edit and edit.cuts) or [])]),
    )


def _build_script_lines(script: Script, evidence: list[Evidence]) -> list[MaskedLine]:
    if len(script.lines) > MAX_LINES_SHOWN or sum(map(len, script.lines)) > MAX_CHARACTERS_SHOWN:
        return []
    topics = {quote.line: quote.topic for quote in evidence}
    return [
        _build_line(script.format_position(index), text, topics.get(index))
        for index, text in enumerate(script.lines)
    ]


def _build_line(at: str, text: str, topic: str | None) -> MaskedLine:
    masked = mask_profanity(text)
    if masked == text:
        return MaskedLine(at, text, None, topic)
    return MaskedLine(at, masked, text, topic or "profanity")
