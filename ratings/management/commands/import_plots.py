from ratings.importers.evidence import import_plots
from ratings.management.import_command import FileImportCommand


class Command(FileImportCommand):
    help = "Store plot summaries from a CSV. A running server then rates them."
    file_help = "needs the columns imdb_id and plot; article is optional"
    import_file = staticmethod(import_plots)
