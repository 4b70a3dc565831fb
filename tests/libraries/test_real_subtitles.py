"""The installed command, the shipped model and its worker processes, on real subtitles."""

import csv
import os
import signal
import subprocess
import sys

import pytest

from ratings.libraries.assessor import MIN_ITEMS_FOR_POOL
from tests.libraries.fakes import TOKEN, FakeJellyfin

pytestmark = [pytest.mark.shared, pytest.mark.slow]

FILMS_PER_RATING = MIN_ITEMS_FOR_POOL // 2


def test_a_killed_sync_resumes_and_a_pg_profile_lists_no_r_film(corpus, tmp_path):
    with (corpus / "subtitles.csv").open(encoding="utf-8") as file:
        films = [row for row in csv.DictReader(file) if int(row["year"]) >= 1990]
    harsh = [row for row in films if row["mpaa"] == "R"][:FILMS_PER_RATING]
    mild = [row for row in films if row["mpaa"] == "G"][:FILMS_PER_RATING]
    environment = os.environ | {"MATINEE_DATA_DIR": str(tmp_path), "MATINEE_LIBRARY_TOKEN": TOKEN}
    environment.pop("DATABASE_URL", None)
    command = [sys.executable, "-m", "mpaa_site", "library"]

    def run_library(*arguments):
        return subprocess.run(
            [*command, *arguments],
            env=environment,
            capture_output=True,
            text=True,
            check=True,
            timeout=300,
        )

    with FakeJellyfin() as server:
        for film in harsh + mild:
            content = (corpus / film["path"]).read_bytes()
            server.add(film["title"], year=int(film["year"]), subtitles=content)
        original = server.dump()
        run_library("add", "home", *server.arguments)

        replace_item = server.replace_item

        def replace_item_then_kill(item, dto):
            response = replace_item(item, dto)
            if server.count_writes() == 10:
                process.kill()
            return response

        server.replace_item = replace_item_then_kill
        process = subprocess.Popen([*command, "sync", "home", "--apply"], env=environment)
        assert process.wait(300) == -signal.SIGKILL

        server.requests.clear()
        server.replace_item = replace_item
        environment["PYTHONPROFILEIMPORTTIME"] = "1"
        imports = run_library("sync", "home", "--apply").stderr
        assert " ratings.libraries.preview" in imports and " torch" not in imports
        assert server.count_subtitle_requests() == 0

        visible = server.list_visible_titles("PG")
        assert visible <= {film["title"] for film in mild}
        assert len(visible) >= 0.75 * len(mild)
        run_library("undo", "home")
        assert server.dump() == original
