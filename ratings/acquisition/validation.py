"""Validates that subtitles are complete and in English, by name and then by content."""

import re

from ml.scripts import UnreadableScript, read_script
from ml.scripts.archives import pack_files
from ml.scripts.coverage import find_coverage_gap, get_cue_minutes, may_be_truncated
from ml.text.language import detect_foreign_language
from ml.text.tokenization import tokenize_script
from ratings.models import Check, Film
from ratings.predictions.inputs import get_expected_minutes, get_model_kind
from ratings.sources.client import SubtitleCandidate
from ratings.sources.errors import InvalidFileError

_PARTIAL_TRACK = re.compile(
    r"(?<![a-z])(?<!non.)(?:eng(?:lish)?)?"
    r"(commentary|forced|trailer|sample|censored|featurettes?|foreign.parts"
    r"|(?:ai|auto|google|machine).?translat[a-z]*)(?:eng(?:lish)?|subs?|only)?(?![a-z])",
    re.IGNORECASE,
)
# A word boundary within a name such as "EngForced" or "BDForced".
_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?<![Uu]n)(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_DISC = re.compile(r"(?<![a-z])(?:cd|dis[ck])[ ._-]?([1-9])(?![0-9])", re.IGNORECASE)
# Subtitles that end later than this multiple of the running time belong to another title.
MAX_END_FRACTION = 1.6


class InvalidSubtitlesError(InvalidFileError):
    def __init__(self, fault: Check.Outcome, message: str) -> None:
        super().__init__(message)
        self.fault = fault


def is_complete_candidate(candidate: SubtitleCandidate, film: Film) -> bool:
    """Check the name before quota is spent. Words of the film's own title are ignored."""
    description = f"{candidate.name} {candidate.description}"
    markers = _PARTIAL_TRACK.findall(_CASE_BOUNDARY.sub(" ", description))
    if any(marker.lower() not in film.title.lower() for marker in markers):
        return False
    disc_numbers = set(_DISC.findall(description))
    return len(disc_numbers) != 1 or len(candidate.files) > 1


def validate_subtitles(content: bytes, film: Film) -> None:
    """Raise InvalidSubtitlesError unless `content` covers `film`, or one episode of a series."""
    try:
        script = read_script(content)
    except UnreadableScript as error:
        raise InvalidSubtitlesError(Check.Outcome.UNUSABLE, str(error)) from None
    if script.kind != "subtitles":
        raise InvalidSubtitlesError(Check.Outcome.UNUSABLE, "It is not a subtitle file.")
    if language := detect_foreign_language(script):
        raise InvalidSubtitlesError(Check.Outcome.NOT_ENGLISH, f"It is in {language}.")
    runtime, kind = get_expected_minutes(film), get_model_kind(film)
    if coverage_gap := find_coverage_gap(script, len(tokenize_script(script)), runtime, kind):
        raise InvalidSubtitlesError(Check.Outcome.TOO_LITTLE, coverage_gap)
    if may_be_truncated(script, runtime, kind):
        raise InvalidSubtitlesError(
            Check.Outcome.TOO_LITTLE, "It ends early, and the running time is unknown."
        )
    # An episode may be double or feature length.
    end = get_cue_minutes(script)[-1]
    if runtime and kind != "episode" and end > MAX_END_FRACTION * runtime:
        message = f"Its dialogue ends at minute {end:.0f}, and the film runs {runtime}."
        raise InvalidSubtitlesError(Check.Outcome.UNUSABLE, message)


def join_discs(parts: list[bytes]) -> bytes:
    """Return the only part, or else a zip of `parts`, which the reader joins in order."""
    if len(parts) == 1:
        return parts[0]
    return pack_files({f"film.cd{number}.srt": part for number, part in enumerate(parts, 1)})
