"""The paper's analyses of a corpus and a model, as one self-contained page."""

from collections.abc import Callable, Sequence
from pathlib import Path

from jinja2 import Template

from ml.manifest import ManifestRow
from ml.paper.analysis import aggregation, plots
from ml.paper.analysis.aggregation import FilmAnalysis
from ml.paper.inputs import EMOTIONS
from ml.scale import CERTIFICATES, RATINGS
from ml.types import Model

TEMPLATE = Path(__file__).with_name("report.html")


def render_report(
    model: Model,
    rows: Sequence[ManifestRow],
    analyses: Sequence[FilmAnalysis],
    is_bad_word: Callable[[str], object],
    **context: object,
) -> str:
    """Render the HTML. `rows` is the whole corpus; `analyses` covers the selected films."""
    by_genre = aggregation.count_ratings_by_genre(rows)
    scores = aggregation.compute_overall_scores(analyses)
    bad_words, percentages = aggregation.summarize_bad_words(analyses, is_bad_word)
    emotions = aggregation.compute_mean_emotions(analyses)
    f1_by_genre = aggregation.compute_f1_by_genre(analyses)
    genre_counts = {genre: counts.sum() for genre, counts in by_genre.items()}
    return Template(TEMPLATE.read_text("utf-8"), autoescape=True).render(
        context,
        model=model.info.version,
        films=len(rows),
        ratings=RATINGS,
        scores=scores,
        rating_counts=plots.plot_bars(
            {name: sum(row.mpaa == name for row in rows) for name in CERTIFICATES}, "Films"
        ),
        genre_counts=by_genre and plots.plot_bars(genre_counts, "Films"),
        ratings_by_genre=by_genre and plots.plot_stacked_percentages(by_genre),
        f1_by_genre=by_genre and plots.plot_bars(f1_by_genre, "Weighted F1", "%.1f"),
        confusion=plots.plot_confusion_matrix(scores["confusion"]),
        emotions=plots.plot_means_by_correctness(emotions, EMOTIONS),
        attention=aggregation.get_top_attention_words(analyses),
        bad_words=bad_words,
        bad_word_percentages=plots.plot_bars(
            percentages, "Bad words, per cent of all words", "%.2f"
        ),
    )
