from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from ratings.catalogue.bulk import update_statistics
from ratings.catalogue.progress import ImportProgress
from ratings.importers.csv_files import import_aliases, import_films
from ratings.management.import_command import ImportCommand


class Command(ImportCommand):
    help = "Add films and series to the catalogue from a CSV, compressed or not."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("csv", type=Path, help="needs the columns imdb_id and title")
        parser.add_argument("--aliases", type=Path, metavar="CSV", help="other titles, likewise")

    def run_import(self, progress: ImportProgress, **options: Any) -> None:
        import_films(Path(options["csv"]), progress)
        if options["aliases"]:
            import_aliases(Path(options["aliases"]), progress)
        update_statistics()
