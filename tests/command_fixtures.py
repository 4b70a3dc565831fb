import io

import pytest
from django.core.management import CommandError, call_command


class CommandResult:
    def __init__(self, *arguments):
        output = io.StringIO()
        self.failed = False
        try:
            call_command(*map(str, arguments), stdout=output, stderr=output)
        except CommandError as error:
            self.failed = True
            output.write(str(error))
        self.output = output.getvalue()


@pytest.fixture
def run_command(db):
    """Return a function that runs a management command and returns a CommandResult."""
    return CommandResult


@pytest.fixture
def import_csv(run_command, tmp_path):
    """Return a function that writes `lines` to a CSV file and runs `command` on it."""

    def import_lines(*lines, name="films.csv", command="import_films"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return run_command(command, tmp_path / name)

    return import_lines
