"""Runs schemathesis against the OpenAPI schema of a temporary server."""

import subprocess
import sys

from benchmarks.common import create_empty_server
from tests.servers import ROOT

ENVIRONMENT = {"DJANGO_SETTINGS_MODULE": "benchmarks.unthrottled", "PYTHONPATH": str(ROOT)}
FILMS_CSV = "imdb_id,title,year,mpaa\ntt0000000,Harbour Lights,2015,PG\n"
# The API is lenient about "2019" for 2019, and has rules that a schema cannot state, such as
# "a title or an id". So the two checks that equate the schema with what is accepted are off.
OPTIONS = [
    "--exclude-checks=negative_data_rejection,positive_data_acceptance",
    "--max-examples=150",
    "--seed=1",
]


def main() -> None:
    with create_empty_server("embedded", **ENVIRONMENT) as server:
        (server.directory / "films.csv").write_text(FILMS_CSV)
        server.run("import_films", "films.csv")
        with server.running():
            command = [server.bin_directory / "schemathesis", "run", f"{server.url}/api/schema/"]
            status = subprocess.run([*command, *OPTIONS], cwd=server.directory).returncode
    sys.exit(status)


if __name__ == "__main__":
    main()
