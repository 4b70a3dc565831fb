"""The export format: JSON Lines, header first. No field can contain script or plot text."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from ml.scale import LEVELS, RATINGS, TOPICS, is_stricter
from ratings.models.film import IMDB_ID_PATTERN
from ratings.predictions.series import Coverage

# Version 1 had no kind, basis, floor or coverage: it held films rated from their dialogue.
HEADER = {"format": "matinee-answers", "version": 2}
READABLE_VERSIONS = (1, 2)
MAX_LINE_BYTES = 10_000

_Rating = Literal["G", "PG", "PG-13", "R"]
_Certificate = Literal["G", "PG", "PG-13", "R", "NC-17"]
_Basis = Annotated[
    list[Literal["dialogue", "plot", "certificates"]], Meta(min_length=1, max_length=3)
]
_Levels = dict[str, Annotated[int, Meta(ge=0, lt=len(LEVELS))]]


class PooledPrediction(Struct):
    model: Annotated[str, Meta(pattern=r"^[\w.+-]{1,60}\Z")]
    rating: _Rating
    ceiling: _Rating
    probabilities: dict[str, Annotated[float, Meta(ge=0, le=1)]] | None
    topics: _Levels | None
    topic_ceilings: _Levels | None
    basis: _Basis = field(default_factory=lambda: ["dialogue"])
    floor: _Rating | None = None
    coverage: Coverage | None = None

    def __post_init__(self) -> None:
        _validate_ceiling(self.rating, self.ceiling)
        _validate_ceiling(self.floor, self.ceiling)
        if len(set(self.basis)) < len(self.basis):
            raise ValueError("basis repeats a value")
        expected_keys = {"probabilities": RATINGS, "topics": TOPICS, "topic_ceilings": TOPICS}
        for name, keys in expected_keys.items():
            if (values := getattr(self, name)) is not None and values.keys() != set(keys):
                raise ValueError(f"{name} needs a number for {', '.join(keys)}")


class PooledVerdict(Struct):
    rating: _Certificate | None  # None if the verdict only raises a ceiling
    ceiling: _Certificate

    def __post_init__(self) -> None:
        _validate_ceiling(self.rating, self.ceiling)


class PooledTitle(Struct, omit_defaults=True):
    imdb_id: Annotated[str, Meta(pattern=IMDB_ID_PATTERN)]
    prediction: PooledPrediction | None
    verdict: PooledVerdict | None
    kind: Literal["film", "series"] = "film"

    def __post_init__(self) -> None:
        if self.prediction and bool(self.prediction.coverage) != (self.kind == "series"):
            raise ValueError("a prediction must have coverage if and only if kind is series")


def _validate_ceiling(rating: str | None, ceiling: str) -> None:
    if is_stricter(rating, ceiling):
        raise ValueError(f"the ceiling {ceiling} is milder than {rating}")
