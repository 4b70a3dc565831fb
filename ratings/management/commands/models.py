from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from ml.model import MODEL_NAMES
from ml.types import TrainingOptions
from ratings.management.base import DatabaseCommand
from ratings.models import ModelVersion
from ratings.retraining import activation
from ratings.retraining.comparing import compare_with_active
from ratings.retraining.manifests import build_manifest, list_manifest_names
from ratings.retraining.validation import PERMANENT_ERRORS, SHIPPED_NAME
from ratings.retraining.versions import (
    find_version,
    get_shipped_version,
    register_version,
    train_version,
    validate_unused_name,
)

MANIFEST_HELP = "The name of a manifest built here, or a CSV file's path."


class Command(DatabaseCommand):
    help = "Retrain from the stored films, and choose the model that this server rates with."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_parser = parser.add_subparsers(dest="step", required=True).add_parser
        add_parser("list", help="Show the models and the manifests.")

        subparser = add_parser(
            "build", help="Build a manifest from certificates and moderators' verdicts."
        )
        subparser.add_argument("--name")
        subparser.add_argument("--join", action="append", default=[], metavar="CSV")

        subparser = add_parser("train", help="Train a model, and compare it with the active one.")
        subparser.add_argument("manifest", help=MANIFEST_HELP)
        subparser.add_argument("--model", choices=list(MODEL_NAMES), default="matinee")
        subparser.add_argument("--name", help="Repeat it to resume an interrupted network.")
        subparser.add_argument("--epochs", type=int)
        subparser.add_argument("--preset")
        subparser.add_argument("--embeddings", type=Path, metavar="FILE")
        subparser.add_argument("--bad-words", type=Path, metavar="FILE")

        subparser = add_parser("register", help="Copy in a folder that matinee train wrote.")
        subparser.add_argument("directory", type=Path, metavar="folder")
        subparser.add_argument("--name")

        subparser = add_parser(
            "compare", help="Measure a model beside the active one, on test films."
        )
        subparser.add_argument("name")
        subparser.add_argument("manifest", help=MANIFEST_HELP)

        subparser = add_parser("activate", help="Rate with this model from now on.")
        subparser.add_argument("name")
        subparser.add_argument("--accept-warnings", action="store_true")

        add_parser("rollback", help="Return to the model that the active one replaced.")

    def handle(self, *args: Any, step: str, **options: Any) -> None:
        try:
            getattr(self, f"handle_{step}")(**options)
        except PERMANENT_ERRORS as error:
            raise CommandError(str(error)) from error

    def handle_list(self, **_: Any) -> None:
        get_shipped_version()
        for version in ModelVersion.objects.order_by("pk"):
            state = activation.get_directory_error(version) or version.info.version
            marker = "active" if version.is_active else ""
            self.stdout.write(f"{marker:<7}{version.directory_name or SHIPPED_NAME:<36} {state}")
        self.stdout.write(f"Manifests: {', '.join(list_manifest_names()) or 'none'}")

    def handle_build(self, name: str | None, join: list[str], **_: Any) -> None:
        self.stdout.write(build_manifest(name, join))

    def handle_train(self, manifest: str, model: str, name: str | None, **options: Any) -> None:
        name = validate_unused_name(name, model)
        self.stdout.write(f"Training {name}.")
        overrides = {key: options[key] for key in ("epochs", "preset", "embeddings", "bad_words")}
        train_version(manifest, model, name, TrainingOptions(**overrides))
        self.stdout.write(f"Trained {name}.")
        self.handle_compare(name, manifest)

    def handle_register(self, directory: Path, name: str | None, **_: Any) -> None:
        self.stdout.write(f"Registered {register_version(directory, name)}. Compare it next.")

    def handle_compare(self, name: str, manifest: str, **_: Any) -> None:
        version = find_version(name)
        comparison = compare_with_active(version, manifest)
        heading = f"Per cent, on {comparison.films:,} test films"
        self.stdout.write(f"{heading:<74}{'Newcomer':>22}{'Active':>22}")
        for measure in comparison.measures:
            new, old = (
                "{value:.1f} ({low:.1f} to {high:.1f})".format(**figure)
                for figure in (measure.newcomer, measure.active)
            )
            self.stdout.write(f"{measure.label:<74}{new:>22}{old:>22}")
        for warning in activation.get_activation_warnings(version) or comparison.warnings:
            self.stdout.write(f"Warning: {warning}")
        accept_option = " --accept-warnings" if activation.get_activation_warnings(version) else ""
        self.stdout.write(
            activation.get_activation_error(version)
            or f"To use it: matinee models activate {name}{accept_option}"
        )

    def handle_activate(self, name: str, accept_warnings: bool, **_: Any) -> None:
        version = find_version(name)
        activation.activate_version(version, accept_warnings)
        self.stdout.write(activation.ACTIVATED_MESSAGE.format(version))

    def handle_rollback(self, **_: Any) -> None:
        self.stdout.write(activation.ACTIVATED_MESSAGE.format(activation.roll_back_version()))
