from typing import Any

from ratings.catalogue.progress import ImportProgress
from ratings.importers.wikidata import import_wikidata
from ratings.management.import_command import ImportCommand


class Command(ImportCommand):
    help = "Import MPA ratings and streaming services' ids from Wikidata, once that source is on."

    def run_import(self, progress: ImportProgress, **options: Any) -> None:
        import_wikidata(progress)
