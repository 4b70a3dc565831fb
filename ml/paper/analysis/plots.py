"""The report's plots, each returned as a data URL."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ml.scale import RATINGS

WIDTH_INCHES = 5.2
BLUE, ORANGE = "#3a6ea5", "#d9822b"
RATING_COLOURS = ("#cfe3f3", "#8ab6dc", "#e9a85c", "#a4372a")


def plot_bars(values: Mapping[str, float], label: str, number_format: str = "%d") -> str:
    axes = _create_bar_figure(values).subplots()
    bars = axes.barh(range(len(values)), list(values.values()), color=BLUE)
    axes.bar_label(bars, fmt=number_format, padding=3)
    axes.margins(x=0.12)
    return _render_bar_chart(axes, values, label)


def plot_stacked_percentages(counts: Mapping[str, np.ndarray]) -> str:
    axes = _create_bar_figure(counts).subplots()
    percentages = np.array([100 * row / row.sum() for row in counts.values()])
    starts, rows = percentages.cumsum(1) - percentages, range(len(counts))
    for rank, (rating, colour) in enumerate(zip(RATINGS, RATING_COLOURS, strict=True)):
        axes.barh(rows, percentages[:, rank], left=starts[:, rank], color=colour, label=rating)
    axes.set_xlim(0, 100)
    axes.figure.legend(loc="outside upper center", ncols=len(RATINGS), frameon=False)
    return _render_bar_chart(axes, counts, "Per cent of the genre's films")


def plot_confusion_matrix(counts: Sequence[Sequence[int]]) -> str:
    matrix = np.array(counts)
    fractions = matrix / np.maximum(matrix.sum(1, keepdims=True), 1)
    axes = Figure((WIDTH_INCHES, 4), layout="constrained").subplots()
    axes.pcolormesh(fractions, cmap="Blues", vmin=0, vmax=1)
    for (actual, predicted), count in np.ndenumerate(matrix):
        colour = "white" if fractions[actual, predicted] > 0.55 else "black"
        axes.text(predicted + 0.5, actual + 0.5, str(count), ha="center", va="center", color=colour)
    axes.set_xticks(np.arange(len(RATINGS)) + 0.5, RATINGS)
    axes.set_yticks(np.arange(len(RATINGS)) + 0.5, RATINGS)
    axes.set(xlabel="Predicted", ylabel="Real")
    axes.invert_yaxis()
    return _render_data_url(axes)


def plot_means_by_correctness(means: np.ndarray, names: Sequence[str]) -> list[tuple[str, str]]:
    """Return (name, data URL) pairs for `means`, indexed by [is_incorrect, rating, name]."""
    urls = []
    for index, name in enumerate(names):
        axes = Figure((2.3, 1.9), layout="constrained").subplots()
        for is_incorrect, (label, colour) in enumerate((("right", BLUE), ("wrong", ORANGE))):
            x_positions = np.arange(len(RATINGS)) + 0.4 * is_incorrect - 0.2
            axes.bar(x_positions, means[is_incorrect, :, index], 0.4, color=colour, label=label)
        axes.set_xticks(range(len(RATINGS)), RATINGS)
        axes.set_title(name.capitalize(), fontsize=11)
        urls.append((name, _render_data_url(axes)))
    return urls


def _create_bar_figure(rows: Mapping[str, object]) -> Figure:
    return Figure((WIDTH_INCHES, 0.9 + 0.24 * len(rows)), layout="constrained")


def _render_bar_chart(axes: Axes, rows: Mapping[str, object], label: str) -> str:
    # The names come from the manifest, so a dollar sign in one must not start a formula.
    axes.set_yticks(range(len(rows)), [name[:30] for name in rows], parse_math=False)
    axes.set(xlabel=label, ylim=(len(rows) - 0.4, -0.6))
    return _render_data_url(axes)


def _render_data_url(axes: Axes) -> str:
    axes.spines[["top", "right"]].set_visible(False)
    svg = io.BytesIO()
    cast(Figure, axes.figure).savefig(svg, format="svg")
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
