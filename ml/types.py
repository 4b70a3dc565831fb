"""The inputs and results of every model. Plain data, so that importing them needs no torch."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

import msgspec
lazy import numpy as np

from ml.scripts.script import Script
from ml.storage import ModelInfo

DIALOGUE_DISCLAIMER = (
    "Dialogue cannot show nudity or gore, so a film may be stronger than its words."
)
_DISCLAIMERS = {
    "dialogue": DIALOGUE_DISCLAIMER,
    "plot": "A plot summary leaves out language, and how explicitly its events are shown.",
    "certificates": "Other countries have their own standards, and may have rated a cut version.",
}


def format_disclaimer(basis: Sequence[str]) -> str:
    """Return the sentences that say what each kind of evidence in `basis` cannot show."""
    return " ".join(_DISCLAIMERS[name] for name in basis)


@dataclass(frozen=True)
class Evidence:
    at: str
    text: str
    topic: str
    line: int  # index into Script.lines


@dataclass(frozen=True)
class Assessment:
    status: Literal["rated", "abstained", "error"]
    rating: str | None = None
    ceiling: str | None = None
    probabilities: dict[str, float] | None = None
    topics: dict[str, int] | None = None
    evidence: list[Evidence] = field(default_factory=list)
    reason: str | None = None
    model: str | None = None
    # The upper bound on each topic's level. Topic limits are compared with these.
    topic_ceilings: dict[str, int] | None = None
    # Word counts, keyed by a label that has no profanity: {"uses of strong language": 14}.
    counts: dict[str, int] = field(default_factory=dict)
    # For each topic, its intensity from 0 to 1 in equal-length bins of the script.
    timeline: dict[str, list[float]] = field(default_factory=dict)
    # The members of ml.scale.BASES that the rating rests on. Empty unless `status` is "rated".
    basis: list[str] = field(default_factory=list)
    # The strictest rating that the title very probably reaches. Only this overrules a label.
    floor: str | None = None
    tv_rating: str | None = None  # for an episode
    # Sentences of the plot summary; `line` is the sentence's index.
    plot_evidence: list[Evidence] = field(default_factory=list)
    # For a rating above every topic level: short phrases that name what drove it.
    drivers: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Assessment:
        quotes: dict[str, Any] = {
            name: [Evidence(**item) for item in fields.get(name, ())]
            for name in ("evidence", "plot_evidence")
        }
        # Assessments stored without a basis were all made from dialogue.
        return cls(**{"basis": ["dialogue"] if fields["rating"] else [], **fields, **quotes})


@dataclass(frozen=True)
class Facts:
    """Film metadata that a model takes as input, in addition to the script."""

    genres: tuple[str, ...] = ()
    directors: tuple[str, ...] = ()
    # Apply this year's standard instead of today's. Only for comparing with real certificates.
    as_issued_in: int | None = None
    # Used to check that subtitles cover the whole film.
    runtime_minutes: int | None = None
    _: KW_ONLY
    # A low estimate, for an episode whose own running time is unknown.
    min_runtime_minutes: int | None = None
    year: int | None = None  # of production
    kind: str = "film"  # one of ml.scale.KINDS
    plot: str = ""
    certificates: tuple[tuple[str, str], ...] = ()  # (ISO country code, label) of other boards
    # The official certificate and its stated reason. They inform the topics, never the rating.
    mpaa: str | None = None
    rating_reason: str = ""


@dataclass(frozen=True)
class Estimate:
    """A model's raw output, before ml.rating applies the model-independent rules."""

    probabilities: Sequence[float]  # in the order of ml.scale.RATINGS
    topics: dict[str, int] | None = None
    topic_ceilings: dict[str, int] | None = None
    evidence: list[Evidence] = field(default_factory=list)
    timeline: dict[str, list[float]] = field(default_factory=dict)
    # Evidence weights, indexed by [line, ml.scale.TOPICS]. Zero for most lines.
    line_weights: np.ndarray | None = field(default=None, compare=False)
    basis: Sequence[str] = ("dialogue",)
    plot_evidence: list[Evidence] = field(default_factory=list)
    drivers: list[str] = field(default_factory=list)
    # The highest probabilities of exceeding G, PG and PG-13 at which each is still the ceiling.
    # The last is the lowest, because an R film with clean dialogue is the likeliest and worst miss.
    ceiling_risks: Sequence[float] = (0.18, 0.18, 0.055)


@dataclass(frozen=True)
class TrainingOptions:
    epochs: int | None = None
    preset: str | None = None
    embeddings: Path | None = None
    bad_words: Path | None = None
    seed: int = 0


class TrainingInputError(ValueError):
    """The manifest or the options are invalid for the model. The message says how to fix them."""


class Model(Protocol):
    @property
    def info(self) -> ModelInfo: ...

    def estimate(self, script: Script, facts: Facts) -> Estimate: ...


@runtime_checkable
class MetadataModel(Model, Protocol):
    def estimate_metadata(self, titles: Sequence[Facts]) -> list[Estimate | None]:
        """Estimate without a script. None for a title with no usable plot or certificate."""
