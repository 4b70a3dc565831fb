"""Cross-validated metrics for each combination of evidence, for the model card."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ml.evaluation import FilmResult, compute_metrics, is_modern
from ml.manifest import ManifestRow
from ml.metrics import compute_proportion
from ml.rater.metadata import EncodedPlot, MetadataRater
from ml.rating import ScriptAnalysis, build_assessment
from ml.scale import TOPICS, get_tv_rank
from ml.training.corpus import get_film_key
from ml.training.dialogue import HeldOutScript
from ml.training.metadata import build_training_facts, limit_genres
from ml.types import Assessment, Facts

# The boards that make up most of Wikidata's certificates.
WIKIDATA_COUNTRIES = ("DE", "FR", "DK")
_MILD, _AT_MOST_PG13 = ("G", "PG"), ("G", "PG", "PG-13")


def compute_unrated_metrics(results: Sequence[FilmResult]) -> dict[str, Any]:
    """Return proportions of films with no certificate, under keys that start with "unrated_"."""

    def measure_clearing(limits: Sequence[str], select: Callable[[ManifestRow], Any]) -> Any:
        selected = [one for one in results if select(one.row)]
        return compute_proportion([one.today.ceiling in limits for one in selected])

    return {
        "unrated_abstained": compute_proportion([one.today.rating is None for one in results]),
        "unrated_family_clear_pg": measure_clearing(
            _MILD, lambda row: {"Family", "Animation"} & {*row.genres}
        ),
        "unrated_classics_clear_pg13": measure_clearing(
            _AT_MOST_PG13, lambda row: 1934 <= (row.year or 0) <= 1959
        ),
        "unrated_severe_clear_pg": measure_clearing(_MILD, lambda row: 3 in row.topics.values()),
    }


def _reduce_to_plot(facts: Facts) -> Facts:
    return limit_genres(replace(facts, certificates=(), runtime_minutes=None))


def _reduce_to_wikidata(facts: Facts) -> Facts:
    certificates = tuple(one for one in facts.certificates if one[0] in WIKIDATA_COUNTRIES)
    return replace(facts, certificates=certificates)


@dataclass(frozen=True)
class HeldOutEvaluator:
    """Assesses each title with the heads, and the plot scores, of the fold that excluded it."""

    rows: Sequence[ManifestRow]
    folds: np.ndarray
    plots: Sequence[EncodedPlot | None]
    scripts: Mapping[int, HeldOutScript]  # by index into `rows`
    fold_raters: Sequence[MetadataRater]

    def assess_titles(
        self,
        indices: Iterable[int],
        edit_facts: Callable[[Facts], Facts] = lambda facts: facts,
        *,
        use_plot: bool = True,
        use_script: bool = False,
    ) -> list[FilmResult]:
        """Return a result for each of `indices` that has a usable plot or certificate."""
        selected, results = np.array([*indices], int), []
        for fold, rater in enumerate(self.fold_raters):
            if batch := selected[self.folds[selected] == fold].tolist():
                today, as_issued = (
                    self._assess_batch(rater, batch, edit_facts, use_plot, use_script, flag)
                    for flag in (False, True)
                )
                results += [
                    FilmResult(self.rows[index], first, second)
                    for index, first, second in zip(batch, today, as_issued, strict=True)
                    if first and second
                ]
        return results

    def _assess_batch(
        self,
        rater: MetadataRater,
        batch: list[int],
        edit_facts: Callable[[Facts], Facts],
        use_plot: bool,
        use_script: bool,
        as_issued: bool,
    ) -> list[Assessment | None]:
        titles = [edit_facts(self.rows[index].build_facts(as_issued)) for index in batch]
        scripts = [self.scripts[index] for index in batch] if use_script else []
        estimates = rater.estimate_titles(
            titles,
            [self.plots[index] if use_plot else None for index in batch],
            [one.as_issued if as_issued else one.today for one in scripts] or None,
        )
        analyses = [one.analysis for one in scripts] or [ScriptAnalysis()] * len(batch)
        return [
            build_assessment(estimate, analysis, facts) if estimate else None
            for estimate, analysis, facts in zip(estimates, analyses, titles, strict=True)
        ]

    def add_evidence(
        self,
        scripts: Sequence[HeldOutScript],
        edit_facts: Callable[[Facts], Facts] = lambda facts: facts,
    ) -> list[FilmResult]:
        """Return the result of each of `scripts`, with its plot and certificates if it has any."""
        results = {get_film_key(one.row): one.build_result() for one in scripts}
        indices = [index for index, one in self.scripts.items() if get_film_key(one.row) in results]
        fused = self.assess_titles(indices, edit_facts, use_script=True)
        return list((results | {get_film_key(one.row): one for one in fused}).values())

    def compute_basis_metrics(self, subtitles: Sequence[HeldOutScript]) -> dict[str, Any]:
        rated = [index for index, row in enumerate(self.rows) if row.mpaa]
        modern = [index for index in rated if is_modern(self.rows[index])]
        certified = [index for index in modern if self.rows[index].certificates]
        results = {
            "Plot summary": self.assess_titles(modern, _reduce_to_plot),
            "Other countries' certificates": self.assess_titles(
                certified, limit_genres, use_plot=False
            ),
            "Plot summary and certificates": self.assess_titles(
                [index for index in certified if self.plots[index]], limit_genres
            ),
            "Dialogue and plot summary": self.add_evidence(
                subtitles, lambda facts: replace(facts, certificates=())
            ),
            "Dialogue, plot summary and Wikidata's main boards": self.add_evidence(
                subtitles, _reduce_to_wikidata
            ),
            "All evidence": self.add_evidence(subtitles),
        }
        return {
            title: {**compute_metrics(group), "by_genre": {}, "by_decade": {}}
            for title, group in results.items()
            if group
        }

    def compute_limit_metrics(self, unrated: Sequence[HeldOutScript]) -> dict[str, Any]:
        """Return proportions for labelled and unrated films, and for topic limits at age six."""
        tv_ranks = {
            index: get_tv_rank(row.other_certificate or "")
            for index, row in enumerate(self.rows)
            if not row.mpaa
        }
        mild = self.assess_titles((i for i in tv_ranks if tv_ranks[i] in (0, 1)), _reduce_to_plot)
        adult = self.assess_titles((i for i in tv_ranks if tv_ranks[i] == 3), _reduce_to_plot)
        is_shown: dict[bool, list[bool]] = {True: [], False: []}
        for row, fold, plot in zip(self.rows, self.folds, self.plots, strict=True):
            if row.mpaa == "PG" and is_modern(row) and len(row.topics) == len(TOPICS):
                facts = replace(build_training_facts(row), certificates=())
                [estimate] = self.fold_raters[fold].estimate_titles([facts], [plot])
                ceilings = estimate.topic_ceilings if estimate else None
                is_mild = max(row.topics.values()) <= 1
                is_shown[is_mild].append(bool(ceilings and max(ceilings.values()) <= 1))
        return {
            "tv_ma_clear_pg": compute_proportion([one.today.ceiling in _MILD for one in adult]),
            "tv_mild_label_holds": compute_proportion([one.today.floor in _MILD for one in mild]),
            "mild_pg_shown_at_six": compute_proportion(is_shown[True]),
            "other_pg_shown_at_six": compute_proportion(is_shown[False]),
            **compute_unrated_metrics(self.add_evidence(unrated)),
        }
