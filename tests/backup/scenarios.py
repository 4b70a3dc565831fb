"""Property checks of `restore`, run by `matinee shell` against a server's own database.

They share one process, because starting Django for each of their cases would take minutes.
"""

import contextlib
import io
import itertools
import os
import random
import shutil
import signal
import sys
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection

from ratings.management.base import prepare_database

FILE_EVENTS = {"os.rename", "os.remove", "os.rmdir", "os.link"}


def run_quietly(*arguments):
    call_command(*map(str, arguments), stdout=io.StringIO(), stderr=io.StringIO())


def read_state():
    """Return Matinee's rows and model files, as the next command would find them."""
    prepare_database()
    rows = {
        model.__name__: [
            [bytes(value) if isinstance(value, memoryview) else value for value in row]
            for row in model._base_manager.order_by("pk").values_list()
        ]
        for model in apps.get_app_config("ratings").get_models()
    }
    files = {path: path.read_bytes() for path in settings.MODELS_DIR.rglob("*") if path.is_file()}
    assert not [*settings.DATA_DIR.glob("*.restoring*"), *settings.MODELS_DIR.glob(".*")]
    connection.close()
    return rows, files


def write_with_flipped_bit(content, bit_index):
    damaged = bytearray(content)
    damaged[bit_index // 8] ^= 1 << bit_index % 8
    Path("flipped.zip").write_bytes(damaged)
    return "flipped.zip"


def check_bit_flips(backup, case_count):
    """Every flip is refused. A third are in the central directory and a third in the last bytes."""
    rng, content, expected = random.Random(1), Path(backup).read_bytes(), read_state()
    for index in range(case_count):
        span_bytes = (len(content), 3000, 100)[index % 3]
        bit_index = len(content) * 8 - 1 - rng.randrange(span_bytes * 8)
        try:
            run_quietly("restore", "--replace", write_with_flipped_bit(content, bit_index))
        except CommandError as error:
            assert "nothing changed" in str(error), (bit_index, error)
        else:
            raise AssertionError(f"A backup with bit {bit_index} flipped was restored")
    assert read_state() == expected


def check_bit_flips_without_checksum(backup, case_count):
    """A flip is refused, or is in unused zip metadata and the restore is exact."""
    rng, content = random.Random(2), Path(backup).read_bytes()
    run_quietly("restore", "--replace", backup)
    expected = read_state()
    for index in range(case_count):
        span_bytes = (len(content), 300)[index % 2]
        bit_index = len(content) * 8 - 1 - rng.randrange(span_bytes * 8)
        with contextlib.suppress(CommandError):
            run_quietly("restore", "--replace", write_with_flipped_bit(content, bit_index))
        assert read_state() == expected, bit_index


def run_restore_in_child(backup, on_step):
    """Fork a restore that calls `on_step(name)` before each statement, commit and file change."""

    def wrap_statement(execute, sql, *arguments):
        on_step("sql")
        return execute(sql, *arguments)

    connection.close()
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    try:
        sys.addaudithook(lambda event, _: event in FILE_EVENTS and on_step(event))
        commit = connection.commit
        connection.commit = lambda: (on_step("commit"), commit())
        with connection.execute_wrapper(wrap_statement):
            run_quietly("restore", "--replace", backup)
        os._exit(0)
    finally:
        os._exit(1)


def check_snapshots(backup):
    """On SQLite, copy the data directory at each step: the copy is what a kill there leaves."""
    rng, old_state, snapshots = random.Random(3), read_state(), []

    def take_snapshot(step):
        if step != "sql" or rng.random() < 0.02:
            snapshots.append(f"snapshot-{len(snapshots):04}")
            # In another process, since closing a file releases this one's SQLite locks.
            os.spawnlp(os.P_WAIT, "cp", "cp", "-a", settings.DATA_DIR, snapshots[-1])

    assert run_restore_in_child(backup, take_snapshot) == 0
    new_state, outcomes = read_state(), []
    for snapshot in sorted(Path().glob("snapshot-*")):
        shutil.rmtree(settings.DATA_DIR)
        snapshot.rename(settings.DATA_DIR)
        outcomes.append([old_state, new_state].index(read_state()))
    assert outcomes == sorted(outcomes) and min(outcomes.count(0), outcomes.count(1)) >= 4


def check_kills(backup):
    """On PostgreSQL, SIGKILL a restore while it loads, before it commits, and after."""
    old_state = read_state()

    def run_until_step(expected_step, occurrence):
        occurrences = itertools.count(1)

        def kill_at_step(step):
            if step == expected_step and next(occurrences) == occurrence:
                os.kill(os.getpid(), signal.SIGKILL)

        assert run_restore_in_child(backup, kill_at_step) == -signal.SIGKILL
        return read_state()

    assert run_until_step("sql", random.Random(4).randrange(50, 250)) == old_state
    assert run_until_step("commit", 1) == old_state
    # The renames are of the commit record, the old model and the new model.
    state = run_until_step("os.rename", 3)
    run_quietly("restore", "--replace", backup)
    assert state == read_state() != old_state
