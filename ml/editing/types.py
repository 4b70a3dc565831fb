"""The result of planning an edit, and its JSON form."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ml.types import Assessment, Evidence


@dataclass(frozen=True)
class Cut(Evidence):
    """One sentence of a script. `text` is the part of line `line` that begins at `start`."""

    start: int
    words: list[list[int]]  # the [start, end) offsets in `text` of the words at fault
    scene: str | None
    speaker: str | None
    is_action: bool


@dataclass(frozen=True)
class EditPlan:
    # In script order: [] if nothing needs cutting, None if no small edit reaches the target.
    cuts: list[Cut] | None
    summary: str
    # The members of ml.scale.TOPICS that prevent the target, most important first.
    obstacles: list[str] = field(default_factory=list)
    # The strongest action sentences about sex or violence that are not in `cuts`.
    action_lines: list[Cut] = field(default_factory=list)
    # The next three are set if `cuts` is not empty. `result` is the assessment of `edited_text`.
    result: Assessment | None = None
    edited_text: str | None = None
    suffix: str | None = None


def serialize_edit(plan: EditPlan | None, target: str) -> dict[str, Any]:
    """Return the JSON keys that a `target` adds. `plan` is None for a script with no rating."""
    if plan is None:
        return {"target": target, "lines_to_cut": None, "edit": None}
    result = plan.result
    return {
        "target": target,
        "lines_to_cut": None if plan.cuts is None else list(map(asdict, plan.cuts)),
        "edit": {
            "summary": plan.summary,
            "rating": result and result.rating,
            "ceiling": result and result.ceiling,
            "probabilities": result and result.probabilities,
            "obstacles": plan.obstacles,
            "action_lines": list(map(asdict, plan.action_lines)),
        },
    }
