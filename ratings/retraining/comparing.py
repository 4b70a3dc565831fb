"""Evaluates a model against the active one, on films that neither was trained on."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from tqdm import tqdm

from ml.manifest import ManifestRow, read_manifest
from ml.model import load_model
from ml.types import Model
from ratings.models import ModelVersion
from ratings.retraining.manifests import find_manifest, get_split_key, has_missing_file
from ratings.retraining.validation import RetrainingError
from ratings.retraining.versions import get_active_version
lazy from ml.evaluation import SAFETY_METRIC_LABELS, compute_metrics, evaluate_row

HIGHER, LOWER = 1, -1
# The keys of SAFETY_METRIC_LABELS that affect child safety, and the safer direction of each.
SAFER_DIRECTION = {"r_called_mild": LOWER, "ceiling_covers": HIGHER, "quiet_r_below_r": LOWER}


@dataclass(frozen=True)
class MetricComparison:
    """One metric of both models, in ml.evaluation's format."""

    label: str
    newcomer: dict[str, float]
    active: dict[str, float]
    less_safe: bool = False


@dataclass(frozen=True)
class Comparison:
    manifest: str
    # ModelInfo.version of each, so that a comparison is invalidated when either changes.
    newcomer: str
    active: str
    films: int  # rated by both
    r_films: int
    measures: list[MetricComparison]
    cautions: list[str]

    @classmethod
    def from_version(cls, version: ModelVersion) -> Comparison | None:
        if not (fields := version.comparison):
            return None
        measures = [MetricComparison(**measure) for measure in fields["measures"]]
        return cls(**{**fields, "measures": measures})

    @property
    def warnings(self) -> list[str]:
        return [
            f"Less safe. {measure.label}: {measure.newcomer['value']:.1f}%, "
            f"against {measure.active['value']:.1f}% now."
            for measure in self.measures
            if measure.less_safe
        ] + self.cautions


def compare_with_active(version: ModelVersion, manifest: str) -> Comparison:
    """Evaluate both models on the manifest's test split, with the production rating rules."""
    active = get_active_version()
    if version.pk == active.pk:
        raise RetrainingError(f"{version} is the active model. Choose another to compare with it.")
    rows = _select_unseen_rows(manifest, {*(version.seen_films or ()), *(active.seen_films or ())})
    new, old = load_model(version.path), load_model(active.path)
    progress = tqdm(rows, "Comparing", unit="film", disable=None)
    pairs = [(evaluate_row(new, row), evaluate_row(old, row)) for row in progress]
    rated = [
        pair for pair in pairs if all(item.today.rating and item.as_issued.rating for item in pair)
    ]
    if not rated:
        raise RetrainingError(
            f"{manifest} has no test film that both models can rate and neither was trained on. "
            "Build a manifest with more films, or join another."
        )
    # Rows without a script are scored apart, or their number would hide a loss on dialogue.
    groups = {
        suffix: [compute_metrics(results) for results in zip(*group, strict=True)]
        for suffix, has_script in (("", True), (", without a script", False))
        if (group := [pair for pair in rated if bool(pair[0].row.path) == has_script])
    }
    comparison = Comparison(
        manifest,
        new.info.version,
        old.info.version,
        len(rated),
        sum(sum(scores["as_issued"]["confusion"][-1]) for scores, _ in groups.values()),
        [
            replace(measure, label=measure.label + suffix)
            for suffix, scores in groups.items()
            for measure in _compare_metrics(*scores)
        ],
        list(_list_cautions(version, new, has_topics=rated[0][0].today.topics is not None)),
    )
    version.comparison = asdict(comparison)
    version.save(update_fields=["comparison"])
    return comparison


def _select_unseen_rows(manifest: str, seen: set[str]) -> list[ManifestRow]:
    """Return one test row per film not in `seen`, so duplicates cannot inflate the film count."""
    rows = [row for row in read_manifest(find_manifest(manifest)) if row.split == "test"]
    # Episodes have a series' TV label, which the metrics cannot compare with an MPA rating.
    rows = [row for row in rows if row.mpaa and row.kind != "episode" and not has_missing_file(row)]
    films: dict[str, ManifestRow] = {}
    for row in sorted(rows, key=lambda row: row.path is None):
        films.setdefault(get_split_key(row), row)
    return [row for key, row in films.items() if key not in seen]


def _compare_metrics(
    new_scores: dict[str, Any], old_scores: dict[str, Any]
) -> Iterator[MetricComparison]:
    for key, label in (("weighted_f1", "Weighted F1"), ("macro_f1", "Macro F1")):
        yield MetricComparison(label, new_scores["as_issued"][key], old_scores["as_issued"][key])
    for key, label in SAFETY_METRIC_LABELS.items():
        new, old = new_scores["safety"][key], old_scores["safety"][key]
        if new and old:
            less_safe = (new["value"] - old["value"]) * SAFER_DIRECTION.get(key, 0) < 0
            yield MetricComparison(label, new, old, less_safe)


def _list_cautions(version: ModelVersion, model: Model, has_topics: bool) -> Iterator[str]:
    if not has_topics:
        yield 'It does not rate topics, so parents will see them as "not checked".'
    if limit := model.info.config.get("settings", {}).get("words"):
        yield f"It reads only a film's first {limit:,} words. F-words are still counted throughout."
    if version.directory_name and version.seen_films is None:
        yield "It was trained elsewhere. If it learnt from these test films, they flatter it."
