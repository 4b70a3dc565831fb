"""`matinee train`: fit a model and write its model directory."""

from itertools import chain
from pathlib import Path
from typing import Any

import click

from ml.commands.base import FILE, convert_input_errors
from ml.commands.evaluate import format_metrics
from ml.evaluation import evaluate_model
from ml.manifest import read_manifest
from ml.model import MODEL_NAMES, load_model
from ml.scripts import UnreadableScript
from ml.storage import read_info, write_info
from ml.training import train_model
from ml.training.joining import join_evidence
from ml.types import TrainingInputError, TrainingOptions


@click.command("train")
@click.argument("manifests", nargs=-1, required=True, type=FILE, metavar="MANIFEST...")
@click.option(
    "--model",
    "model_name",
    type=click.Choice(list(MODEL_NAMES), case_sensitive=False),
    default="matinee",
    show_default=True,
    help="The shipped kind of model, or one of the paper's.",
)
@click.option(
    "--out",
    "output_directory",
    required=True,
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="The folder to write.",
)
@click.option("--plots", type=FILE, help="A CSV of imdb_id and plot, joined to the manifests.")
@click.option("--certificates", type=FILE, help="A CSV of imdb_id, country and label, likewise.")
@click.option(
    "--catalogue", type=FILE, help="A CSV that describes their titles that no manifest lists."
)
@click.option("--epochs", type=click.IntRange(min=1), help="Passes over the films.")
@click.option("--preset", metavar="NAME", help="A named set of sizes, for the paper's models.")
@click.option("--embeddings", type=FILE, help="Word vectors in GloVe's text format.")
@click.option("--bad-words", type=FILE, help="One word a line, for the threshold baseline.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@click.option(
    "--score-test",
    is_flag=True,
    help="For a release: then score the first manifest's test split, and keep the figures.",
)
def command(
    manifests: tuple[Path, ...],
    model_name: str,
    output_directory: Path,
    score_test: bool,
    plots: Path | None,
    certificates: Path | None,
    catalogue: Path | None,
    **options: Any,
) -> None:
    """Train a model on the films of each MANIFEST, which needs the columns path and mpaa.

    Rows whose split is "test" are never trained on.
    """
    with convert_input_errors(UnreadableScript):
        tables = [read_manifest(manifest) for manifest in manifests]
        test_rows = [row for row in tables[0] if row.split == "test" and row.mpaa]
        if score_test and not test_rows:
            raise TrainingInputError(
                f"--score-test needs rows whose split is 'test' in {manifests[0]}."
            )
        rows = join_evidence([*chain.from_iterable(tables)], plots, certificates, catalogue)
        train_model(model_name, rows, output_directory, TrainingOptions(**options))

    info = read_info(output_directory)
    if score_test:
        info.figures["test"] = evaluate_model(load_model(output_directory), test_rows)
        write_info(output_directory, info)
    for key, title in (("cross_validation", "Cross-validation"), ("test", "Test split")):
        if key in info.figures:
            click.echo("\n".join(format_metrics(title, info.figures[key])) + "\n")
    click.echo(f"Wrote {info.version} to {output_directory}.")
