import json
import os
import re
import signal
import subprocess
import sys

import psutil
import pytest
import requests

from ml.samples import SAMPLES
from tests.servers import ROOT, Server, create_production_server, wait_until

pytestmark = pytest.mark.slow
FILM = {"imdb_id": "tt9000001"}


def import_strong_script(server):
    manifest = server.directory / "scripts.csv"
    manifest.write_text(f"path,imdb_id,title\n{SAMPLES[-1].path},tt9000001,Night Shift\n")
    server.run("import_scripts", manifest)


def get_descendants(server):
    return psutil.Process(server.processes["web"].pid).children(recursive=True)


def have_all_exited(processes):
    return not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes)


def test_serve_predicts_from_an_empty_data_directory_and_stops_cleanly(tmp_path):
    with Server(tmp_path).running() as server:
        [link] = wait_until(lambda: re.findall(r"http\S+first-admin\S+", server.log.read_text()))
        assert requests.get(link).status_code == 200
        assert "URLconf" not in requests.get(f"{server.url}/nowhere").text
        assert requests.get(f"{server.url}/static/admin/css/base.css").status_code == 200
        assert "Stop it first" in server.run("serve", "--port=0", check=False).stderr
        assert "Try --port" in server.run("serve", f"--port={server.port}", check=False).stderr

        import_strong_script(server)
        assert server.wait_for_status(FILM, "predicted")["rating"] == "R"

        web_process = psutil.Process(server.processes["web"].pid)
        assert {c.laddr.ip for c in web_process.net_connections() if c.status == "LISTEN"} == {
            "127.0.0.1"
        }
        assert not [mapping for mapping in web_process.memory_maps() if "torch" in mapping.path]
        workers = get_descendants(server)
        # The process that rated was not replaced, and only the model worker's pool has torch.
        with_torch = [
            p for p in workers if any("torch" in mapping.path for mapping in p.memory_maps())
        ]
        assert with_torch and all("model" in p.parent().cmdline() for p in with_torch)
        assert "exceeding memory limit" not in server.log.read_text()
        assert server.stop() == 0
        wait_until(lambda: have_all_exited(workers), description="the workers to stop")
        assert not re.search("traceback|warning|error", server.log.read_text(), re.IGNORECASE)
        files = [path for path in (tmp_path / "data").iterdir() if path.is_file()]
        assert {path.stat().st_mode & 0o777 for path in files} == {0o600}


def test_workers_do_not_outlive_a_killed_server(tmp_path):
    with Server(tmp_path).running() as server:
        wait_until(lambda: len(get_descendants(server)) >= 7, description="the workers to start")
        workers = get_descendants(server)
        # A job that never ends: its worker blocks on opening a FIFO that has no writer.
        os.mkfifo(tmp_path / "model.json")
        server.run_python(
            "from ratings.retraining.jobs import enqueue_step\n"
            f"enqueue_step('register', 'blocked', directory={str(tmp_path)!r})"
        )
        wait_until(lambda: server.run_python("print(Job.objects.leased().count())") == "1")
        server.processes["web"].send_signal(signal.SIGKILL)
        wait_until(lambda: have_all_exited(workers), description="the workers to stop")


@pytest.mark.service
def test_the_compose_commands_rate_a_script_on_postgres_and_redis(tmp_path):
    with create_production_server(tmp_path) as server, server.running():
        import_strong_script(server)
        assert server.wait_for_status(FILM, "predicted")["rating"] == "R"
        server.run("check_worker")


def test_the_https_set_up_passes_the_deployment_checks(tmp_path):
    server = Server(tmp_path, MATINEE_HTTPS_URL="https://films.example.org")
    assert "no issues" in server.run("check", "--deploy", "--fail-level=WARNING").stdout


def test_migrations_match_the_models(tmp_path):
    assert "No changes" in Server(tmp_path).run("makemigrations", "--check").stdout


def test_help_lists_commands_of_both_kinds(tmp_path):
    assert {"rate", "serve", "library", "import_plots", "--free"} <= {
        *Server(tmp_path).run("--help").stdout.split()
    }


def test_rate_runs_without_django(tmp_path):
    program = (
        "import atexit, sys; from mpaa_site.cli import main;"
        "atexit.register(lambda: print('django' in sys.modules, file=sys.stderr)); main()"
    )
    result = subprocess.run(
        [sys.executable, "-c", program, "rate", SAMPLES[-1].path, "--json"],
        cwd=ROOT,
        env=os.environ | {"MATINEE_DATA_DIR": str(tmp_path / "data")},
        capture_output=True,
        text=True,
    )
    assert json.loads(result.stdout)["rating"] == "R"
    assert "True" not in result.stderr
    assert not (tmp_path / "data").exists()
