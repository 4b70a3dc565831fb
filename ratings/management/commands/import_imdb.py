from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from ratings.catalogue.progress import ImportProgress
from ratings.importers.imdb import download_imdb, import_imdb
from ratings.importers.jobs import queue_wikidata_import
from ratings.management.import_command import ImportCommand
from ratings.models import FinishedImport


class Command(ImportCommand):
    help = "Import IMDb's list of films and series, from two files or else by downloading it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("basics", nargs="?", type=Path, help="title.basics.tsv.gz")
        parser.add_argument("ratings", nargs="?", type=Path, help="title.ratings.tsv.gz")

    def run_import(self, progress: ImportProgress, **options: Any) -> None:
        if not options["basics"]:
            download_imdb(progress)
        elif not options["ratings"]:
            raise CommandError("Give title.ratings too: its votes tell namesakes apart.")
        else:
            with options["basics"].open("rb") as basics, options["ratings"].open("rb") as ratings:
                import_imdb(basics, ratings, progress)
        queue_wikidata_import()
        if not FinishedImport.objects.get(name="imdb").is_full:
            self.stdout.write("This is only part of the list, so names alone still get no ceiling.")
