"""`matinee restore` against `matinee backup`, as whole commands, on a small and a large server."""

import time
from typing import Any

from benchmarks.common import (
    STACKS,
    create_catalogue_server,
    create_empty_server,
    measure_interleaved,
    print_row,
    write_corpus_manifest,
)

SCENARIOS = (
    ("100 scripts", create_empty_server, 100),
    ("the catalogue and 1,000 scripts", create_catalogue_server, 1000),
)


def time_command(server: Any, *arguments: object) -> float:
    start_time = time.perf_counter()
    server.run(*arguments)
    return time.perf_counter() - start_time


def compare_restore_with_backup(server: Any, description: str, round_count: int = 3) -> None:
    path = server.directory / "backup.zip"

    def time_backup() -> float:
        path.unlink(missing_ok=True)
        return time_command(server, "backup", path)

    backup_seconds, restore_seconds = measure_interleaved(
        time_backup,
        lambda: time_command(server, "restore", "--replace", path),
        round_count=round_count,
    )
    print_row(
        f"Restoring {description}, {path.stat().st_size / 10**6:.0f} MB",
        f"{restore_seconds:.1f} s",
        f"backup, {backup_seconds:.1f} s",
        f"{restore_seconds / backup_seconds:.2f} times the time",
    )


def main() -> None:
    for stack in STACKS:
        for description, create_server, script_count in SCENARIOS:
            with create_server(stack) as server:
                manifest = write_corpus_manifest(server.directory, script_count)
                server.run("import_scripts", manifest, check=False)  # one corpus file is damaged
                compare_restore_with_backup(server, f"{description}, {stack}")


if __name__ == "__main__":
    main()
