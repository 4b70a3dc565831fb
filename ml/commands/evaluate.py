"""`matinee evaluate`: measure a model on films whose certificate is known."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ml.commands.base import FILE, convert_input_errors, model_option
from ml.evaluation import MODERN_MIN_YEAR, SAFETY_METRIC_LABELS, evaluate_model
from ml.manifest import read_manifest
from ml.model import load_model
from ml.scale import RATINGS


@click.command("evaluate")
@click.argument("manifest", type=FILE)
@model_option
@click.option("--split", metavar="NAME", help="Use only the rows of this split, such as test.")
@click.option("--json", "as_json", is_flag=True, help="Print every figure as one JSON object.")
def command(manifest: Path, model_directory: Path, split: str | None, as_json: bool) -> None:
    """Measure a model on the films of MANIFEST, which needs the columns path and mpaa."""
    with convert_input_errors():
        rows = [row for row in read_manifest(manifest) if row.mpaa]
        selected = [row for row in rows if split is None or row.split == split.lower()]
        if not rows:
            raise click.ClickException(f"{manifest} has no film with a certificate under 'mpaa'.")
        if not selected:
            splits = ", ".join(sorted({row.split for row in rows if row.split})) or "none"
            raise click.ClickException(f"{manifest} has no split '{split}'. Its splits: {splits}.")
        model = load_model(model_directory)

    metrics = {"model": model.info.version, **evaluate_model(model, selected)}
    lines = [json.dumps(metrics)] if as_json else format_metrics(model.info.version, metrics)
    click.echo("\n".join(lines))
    if metrics["unreadable"] == metrics["films"]:
        raise click.ClickException(f"No script could be read. Try: matinee rate {selected[0].path}")


def format_metrics(title: str, metrics: dict[str, Any]) -> Iterator[str]:
    """Yield the main entries of `metrics` as report lines."""
    yield (
        f"{title}: {metrics['films']:,} films, {metrics['abstained']} abstained, "
        f"{metrics['unreadable']} unreadable. Figures are per cent, with 95% intervals."
    )
    for key, heading in (
        ("as_issued", "By the standard of each film's year"),
        ("today", f"By today's standard, films from {MODERN_MIN_YEAR} on"),
    ):
        if scores := metrics[key]:
            yield f"\n{heading} ({scores['films']:,} films)"
            yield _format_row("Weighted F1", scores["weighted_f1"])
            yield _format_row("Macro F1", scores["macro_f1"])
            yield _format_row("Accuracy", scores["accuracy"])
            yield f"  {'Calibration error (0 to 1)':<56}{scores['calibration_error']:6.3f}"
            yield "  Real \\ predicted" + "".join(f"{rating:>7}" for rating in RATINGS)
            for rating, counts in zip(RATINGS, scores["confusion"], strict=True):
                yield f"  {rating:<16}" + "".join(f"{count:7}" for count in counts)
    if rates := {key: rate for key, rate in metrics["safety"].items() if rate}:
        yield "\nSafety, by today's standard"
        for key, rate in rates.items():
            row = _format_row(SAFETY_METRIC_LABELS[key], rate)
            yield f"{row}  {rate['count']:,} of {rate['of']:,}"
    if metrics["topics"]:
        yield "\nTopics, macro F1"
        yield from (_format_row(topic.capitalize(), f1) for topic, f1 in metrics["topics"].items())


def _format_row(label: str, metric: dict[str, float]) -> str:
    return f"  {label:<56}{metric['value']:6.1f} ({metric['low']:.1f} to {metric['high']:.1f})"
