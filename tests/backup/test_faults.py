"""Damaged backups and databases, kills, full disks and concurrent use."""

import contextlib
import random
import resource
import shutil
import sqlite3
import subprocess
import zipfile

import pytest

from tests.servers import ROOT, Server, create_postgres_database

pytestmark = pytest.mark.slow

RELEASED_BACKUP = ROOT / "tests/released/c2c80d1/backup.zip"
WEIGHTS = "models/household/weights.safetensors"
# Makes the server differ from the backup in a row, and in a model of the same name.
DIVERGE_CODE = """
from django.conf import settings
from ml.storage import write_model_directory
Film.objects.create(imdb_id="tt7000001", title="Only Here")
write_model_directory(settings.MODELS_DIR / "household", "matinee", b"newer weights")
"""


def run_scenario(server, call):
    set_path = f"import sys; sys.path.insert(0, {str(ROOT)!r})"
    server.run_python(f"{set_path}\nfrom tests.backup.scenarios import *\n{call}")


def get_error_line(server, *arguments, **options):
    result = server.run(*arguments, check=False, **options)
    assert result.returncode == 1, result.stdout + result.stderr
    [line] = result.stderr.splitlines()
    return line


def read_data_files(server):
    files = [server.directory / "data/matinee.sqlite3", server.directory / "data" / WEIGHTS]
    return [file.read_bytes() for file in files]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """Return a directory with `backup.zip`, and a `data` directory that has changed since."""
    server = Server(tmp_path_factory.mktemp("template"))
    server.run("restore", RELEASED_BACKUP)
    server.run("backup", "backup.zip")
    server.run_python(DIVERGE_CODE)
    return server.directory


@pytest.fixture
def server(template, tmp_path):
    return Server(shutil.copytree(template, tmp_path / "server"))


def test_any_flipped_bit_leaves_the_data_whole(server):
    run_scenario(server, "check_bit_flips('backup.zip', 300)")


def test_any_flipped_bit_in_a_released_backup_leaves_the_data_whole(server):
    run_scenario(server, f"check_bit_flips_without_checksum({str(RELEASED_BACKUP)!r}, 12)")


def test_a_kill_at_any_step_leaves_the_old_or_the_new_data_on_sqlite(server):
    run_scenario(server, "check_snapshots('backup.zip')")


@pytest.mark.service
def test_flipped_bits_kills_and_other_hosts_on_postgresql(template, tmp_path):
    backup = str(template / "backup.zip")
    with create_postgres_database() as url:
        server = Server(tmp_path, DATABASE_URL=url)
        server.run("restore", backup)
        run_scenario(
            server, f"{DIVERGE_CODE}check_bit_flips({backup!r}, 30); check_kills({backup!r})"
        )
        with hold_database_open(Server(tmp_path / "other-host", DATABASE_URL=url)):
            assert "Stop it first" in get_error_line(server, "restore", "--replace", backup)


@contextlib.contextmanager
def hold_database_open(server):
    code = "print(Film.objects.count(), flush=True); input()"
    command = [server.bin_directory / "matinee", "shell", "--verbosity=0", "--command", code]
    with subprocess.Popen(
        command, env=server.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.readline()
        try:
            yield
        finally:
            process.communicate(b"\n")


def test_restore_refuses_while_another_process_uses_the_data(server):
    with hold_database_open(server):
        assert "Stop it first" in get_error_line(server, "restore", "--replace", "backup.zip")
    with contextlib.closing(sqlite3.connect(server.directory / "data/matinee.sqlite3")) as database:
        database.execute("SELECT * FROM ratings_film").fetchall()
        assert "Stop it first" in get_error_line(server, "restore", "--replace", "backup.zip")
        assert database.execute("SELECT count(*) FROM ratings_film").fetchone() == (7,)


@pytest.mark.parametrize("damage", ["truncate", "zero a page"])
def test_a_damaged_database_is_replaced_and_kept(server, damage):
    path = server.directory / "data/matinee.sqlite3"
    with contextlib.closing(sqlite3.connect(path)) as database:
        query = "SELECT rootpage FROM sqlite_master WHERE name = 'ratings_prediction'"
        offset = (database.execute(query).fetchone()[0] - 1) * 4096
    content = path.read_bytes()[:offset]
    if damage == "zero a page":
        content += bytes(4096) + path.read_bytes()[offset + 4096 :]
    path.write_bytes(content)
    assert "matinee restore" in get_error_line(server, "backup", "second.zip")
    output = server.run("restore", "--replace", "backup.zip").stdout
    [kept] = path.parent.glob("*.damaged-*[0-9]")
    assert kept.read_bytes() == content and kept.name in output and "Restored 6 titles" in output


def test_a_damaged_model_is_named_and_never_replaces_an_intact_one(server):
    weights = server.directory / "data" / WEIGHTS
    intact = weights.read_bytes()
    weights.write_bytes(intact[:5])
    assert "household is damaged" in server.run("backup", "second.zip").stderr
    weights.write_bytes(intact)
    assert "household is damaged" in server.run("restore", "--replace", "second.zip").stderr
    assert weights.read_bytes() == intact


def test_a_model_that_was_damaged_before_it_was_zipped_is_refused(server):
    expected = read_data_files(server)
    with (
        zipfile.ZipFile(RELEASED_BACKUP) as source,
        zipfile.ZipFile(server.directory / "old.zip", "w") as target,
    ):
        for name in source.namelist():
            target.writestr(name, source.read(name)[: 100 if name == WEIGHTS else None])
    assert "--allow-damaged-models" in get_error_line(server, "restore", "--replace", "old.zip")
    assert read_data_files(server) == expected
    server.run("restore", "--replace", "--allow-damaged-models", "old.zip")
    assert read_data_files(server)[1] == expected[1]


def test_a_full_disk_is_reported_in_one_line(server):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    expected = read_data_files(server)
    line = get_error_line(server, "restore", "--replace", "backup.zip", preexec_fn=limit_file_size)
    assert "nothing changed" in line and "Free some space" in line
    assert read_data_files(server) == expected

    rng = random.Random(5)
    rows = [f"tt{8_000_000 + index},{rng.randbytes(40).hex()},2001" for index in range(3000)]
    (server.directory / "films.csv").write_text("\n".join(["imdb_id,title,year", *rows]))
    line = get_error_line(server, "import_films", "films.csv", preexec_fn=limit_file_size)
    assert "Free some space" in line


def test_a_terminated_backup_leaves_no_file(server):
    (server.directory / "output").mkdir()
    code = """
import os, signal
from django.core.management import call_command
from ratings.backup import saving
saving.write_checksum = lambda path: os.kill(os.getpid(), signal.SIGTERM)
call_command("backup", "output")
"""
    assert server.run("shell", "--command", code, check=False).returncode == 143
    assert not [*(server.directory / "output").iterdir()]
