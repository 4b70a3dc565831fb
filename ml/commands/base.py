"""The options and error handling that the commands share."""

from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

import click

from ml.storage import SHIPPED_MODEL_DIRECTORY, InvalidModelDirectoryError
from ml.tables import InvalidTableError
from ml.types import TrainingInputError

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
model_option = click.option(
    "--model",
    "model_directory",
    type=Path,
    default=SHIPPED_MODEL_DIRECTORY,
    metavar="DIR",
    help="A model folder. The default is the shipped model.",
)


@contextmanager
def convert_input_errors(*other_types: type[Exception]) -> Generator[None]:
    """Convert an error that the command's input caused to a one-line ClickException."""
    error_types = (InvalidTableError, InvalidModelDirectoryError, TrainingInputError, OSError)
    try:
        yield
    except error_types + other_types as error:
        raise click.ClickException(str(error)) from error
