from ratings.importers.scripts import import_scripts
from ratings.management.import_command import FileImportCommand


class Command(FileImportCommand):
    help = "Store a manifest's scripts, plots and certificates. A running server then rates them."
    file_metavar = "manifest"
    file_help = "a CSV with imdb_id, and path, plot or certificates"
    import_file = staticmethod(import_scripts)
