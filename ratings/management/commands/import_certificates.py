from ratings.importers.evidence import import_certificates
from ratings.management.import_command import FileImportCommand


class Command(FileImportCommand):
    help = "Store other countries' labels from a CSV. A running server then rates their titles."
    file_help = "needs the columns imdb_id, country and label"
    import_file = staticmethod(import_certificates)
