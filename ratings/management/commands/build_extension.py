from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from ratings.web.extension_zips import BROWSERS, build_zip


class Command(BaseCommand):
    help = "Write the browser extension as one zip for Chrome and one for Firefox."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--out", type=Path, default=Path("dist"), metavar="DIR")

    def handle(self, *args: Any, **options: Any) -> None:
        output_directory = options["out"]
        output_directory.mkdir(parents=True, exist_ok=True)
        for browser in BROWSERS:
            path = output_directory / f"matinee-{browser}.zip"
            path.write_bytes(build_zip(browser))
            self.stdout.write(str(path))
