"""The table in docs/paper.md: python -m benchmarks.paper MANIFEST MODELS

MODELS holds one folder for each of the paper's models, named after it. Every model is scored on
the manifest's test split by its own likeliest rating, without the rules in ml.rating.
"""

import time
from pathlib import Path

import click
import numpy as np
import torch

from ml.manifest import ManifestRow, read_manifest
from ml.metrics import compute_scores
from ml.model import load_model
from ml.paper.films import iter_readable_scripts
from ml.scale import get_predictable_rank
from ml.scripts import Script
from ml.storage import INFO_FILE, SHIPPED_MODEL_DIRECTORY
from ml.types import Model

PUBLISHED_F1 = {
    "threshold": 63.90,
    "svm": 71.93,
    "cnn": 74.74,
    "lstm": 75.80,
    "lstm-genre": 76.84,
    "lstm-emotion": 77.66,
    "lstm-emotion-genre": 78.03,
}
# The shipped kind, given only what the paper's models get: the train split, and no year column.
YEARLESS_MODEL_NAME = "matinee-without-year"


@click.command(help=__doc__)
@click.argument("manifest", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("models", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(manifest: Path, models: Path) -> None:
    torch.set_num_threads(1)
    test_rows = [row for row in read_manifest(manifest) if row.split == "test" and row.mpaa]
    films = list(iter_readable_scripts(test_rows))
    click.echo(f"{len(films)} test films.", err=True)
    click.echo("| Model | Weighted F1 | Macro F1 | ms a film | Weighted F1 in the paper |")
    click.echo("|---|---|---|---|---|")
    entries = [
        (f"`{name}`", models / name, False, f"{f1:.2f}") for name, f1 in PUBLISHED_F1.items()
    ]
    entries += [
        ("Shipped, not told the year", SHIPPED_MODEL_DIRECTORY, False, ""),
        (
            "Shipped kind, from `train` alone, without years",
            models / YEARLESS_MODEL_NAME,
            False,
            "",
        ),
        ("Shipped, with the year", SHIPPED_MODEL_DIRECTORY, True, ""),
    ]
    for label, directory, with_year, published in entries:
        if (directory / INFO_FILE).exists():
            cells = _format_metric_cells(load_model(directory), films, with_year)
            click.echo(f"| {label} | {cells} | {published} |")
        else:
            click.echo(f"There is no model in {directory}.", err=True)


def _format_metric_cells(
    model: Model, films: list[tuple[ManifestRow, Script]], with_year: bool
) -> str:
    start_time = time.process_time()
    estimates = [model.estimate(script, row.build_facts(with_year)) for row, script in films]
    milliseconds = 1000 * (time.process_time() - start_time) / len(films)
    metrics = compute_scores(
        [get_predictable_rank(str(row.mpaa)) for row, _ in films],
        np.argmax([estimate.probabilities for estimate in estimates], axis=1),
    )
    weighted, macro = (
        "{value:.1f} ({low:.1f}–{high:.1f})".format(**metrics[key])
        for key in ("weighted_f1", "macro_f1")
    )
    return f"{weighted} | {macro} | {milliseconds:.1f}"


if __name__ == "__main__":
    main()
