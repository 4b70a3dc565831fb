"""Formats a title's plot for review: its cited sentences, and a diff against a proposed text."""

import re
from difflib import SequenceMatcher
from typing import Any

from ratings.models import Film

_SENTENCE_BOUNDARY = re.compile(r"(?<=[.!?])\s+|\n+")


def load_plot(film: Film) -> dict[str, Any]:
    """Return the template context for the plot of `film`, which is empty if it has none."""
    if not hasattr(film, "plot"):
        return {}
    plot, prediction = film.plot, film.prediction
    return {
        "plot": plot,
        "plot_evidence": prediction.assessment.plot_evidence if prediction else [],
        "plot_diff": diff_sentences(plot.text, plot.proposed_text) if plot.awaits_review else [],
    }


def diff_sentences(old_text: str, new_text: str) -> list[tuple[str, str]]:
    """Return the (old, new) text of each run of sentences. An unchanged run has both equal."""
    old, new = _SENTENCE_BOUNDARY.split(old_text), _SENTENCE_BOUNDARY.split(new_text)
    return [
        (" ".join(old[old_start:old_end]), " ".join(new[new_start:new_end]))
        for _, old_start, old_end, new_start, new_end in SequenceMatcher(a=old, b=new).get_opcodes()
    ]
