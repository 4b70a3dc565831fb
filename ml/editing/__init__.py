"""Plans the cuts that lower a script's rating to a target."""

from ml.editing.types import Cut, EditPlan, serialize_edit

# Lazy, so that a process that only displays a plan does not import numpy.
lazy from ml.editing.candidates import locate_evidence
lazy from ml.editing.planning import lines_to_cut, plan_edit
lazy from ml.editing.sentences import remove_lines

__all__ = [
    "Cut",
    "EditPlan",
    "lines_to_cut",
    "locate_evidence",
    "plan_edit",
    "remove_lines",
    "serialize_edit",
]
