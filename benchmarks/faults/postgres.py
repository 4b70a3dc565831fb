"""A temporary PostgreSQL server that the fault run can stop and restart."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.servers import get_free_port


class Postgres:
    def __enter__(self) -> Postgres:
        self.directory = Path(tempfile.mkdtemp(prefix="matinee-postgres-"))
        self.port = get_free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.directory, self.user)
        self._run_program("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8")
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.directory)

    def start(self) -> None:
        options = f"-p {self.port} -h 127.0.0.1 -k {self.directory}"
        self._run_program("pg_ctl", "start", "--options", options, "--log", self.directory / "log")

    def stop(self) -> None:
        self._run_program("pg_ctl", "stop", "--mode=immediate")

    def _run_program(self, program: str, *arguments: str | Path) -> None:
        # Debian keeps the server's programs off the PATH.
        executable = shutil.which(program) or max(
            Path("/usr/lib/postgresql").glob(f"*/bin/{program}")
        )
        subprocess.run(
            [executable, "--pgdata", self.directory / "data", *arguments],
            user=self.user,
            cwd=self.directory,
            stdout=subprocess.DEVNULL,
            check=True,
        )
