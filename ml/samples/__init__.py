"""Three fictional sample films of about an hour each, written for Matinee."""

from dataclasses import dataclass
from pathlib import Path

_ROOT = Path(__file__).parent


@dataclass(frozen=True)
class Sample:
    title: str
    genres: tuple[str, ...]
    path: Path


MILD = Sample("Posy and the Late Wind", ("Animation", "Family", "Fantasy"), _ROOT / "mild.srt")
MODERATE = Sample("Last Boat from Calder Point", ("Action", "Thriller"), _ROOT / "middling.srt")
STRONG = Sample("Nightcap at Halloran's", ("Crime", "Drama"), _ROOT / "strong.srt")
SAMPLES = (MILD, MODERATE, STRONG)
