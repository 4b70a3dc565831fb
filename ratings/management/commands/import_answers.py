from ratings.importers.pooling.importing import import_answers
from ratings.management.import_command import FileImportCommand


class Command(FileImportCommand):
    help = "Take predictions and verdicts from another Matinee's export. No answer is lowered."
    file_metavar = "file"
    file_help = "written by `matinee export`"
    import_file = staticmethod(import_answers)
