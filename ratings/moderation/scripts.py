"""Checks a script that staff upload, without loading the model."""

from ml.scripts import read_script
from ratings.models import Episode, Film
from ratings.predictions.inputs import build_facts
lazy from ml.rating import analyse_script


def find_script_error(
    film: Film, content: bytes, episode: Episode | None = None, *, is_replacement: bool = False
) -> str | None:
    """Return why `content` must not be stored, or None. Raises UnreadableScript.

    Part of a script can prove a title strong, so it may be added but may not replace another.
    """
    analysis = analyse_script(read_script(content), build_facts(film, episode))
    if language := analysis.foreign_language:
        return f"All or much of this file is in {language}. Matinee needs English."
    return analysis.coverage_gap if is_replacement else None
