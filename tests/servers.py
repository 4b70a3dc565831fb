"""Real Matinee servers on loopback, for tests and benchmarks.

with Server(directory).running() as server:  # the embedded stack
with create_production_server(directory) as server, server.running():  # PostgreSQL and Redis
    server.run("import_films", "films.csv")
    server.lookup({"title": "Harbour Lights", "year": 2015})
"""

import contextlib
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import psycopg2
import pytest
import redis
import requests
import yaml

ROOT = Path(__file__).resolve().parent.parent
POSTGRES_URL = os.environ.get("MATINEE_TEST_POSTGRES", "postgres://postgres@127.0.0.1/postgres")


def get_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, timeout_seconds=120, description="the condition"):
    """Poll `condition` and return its first truthy value. The default timeout allows for load."""
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {timeout_seconds} s for {description}"
        time.sleep(0.2)
    return value


def kill_tree(process):
    """SIGKILL a process and all its descendants."""
    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        for member in [parent, *parent.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


class Server:
    """`matinee serve` on the embedded defaults, with its own data directory."""

    def __init__(
        self, directory, port=None, bin_directory=Path(sys.executable).parent, **environment
    ):
        self.directory, self.bin_directory = Path(directory), bin_directory
        self.directory.mkdir(parents=True, exist_ok=True)
        self.port = port or get_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.directory / "server.log"
        excluded_prefixes = ("MATINEE_", "DATABASE_URL", "REDIS_URL", "DJANGO_")
        self.environment = {
            **{
                name: value
                for name, value in os.environ.items()
                if not name.startswith(excluded_prefixes)
            },
            "MATINEE_DATA_DIR": str(self.directory / "data"),
            "OMP_NUM_THREADS": "1",
            **environment,
        }
        self.commands = {"web": ["matinee", "serve"]}
        self.processes = {}

    def run(self, *arguments, check=True, **options):
        """Run a `matinee` command against this server's data."""
        result = subprocess.run(
            [self.bin_directory / "matinee", *map(str, arguments)],
            env=self.environment,
            cwd=self.directory,
            capture_output=True,
            text=True,
            **options,
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def run_python(self, code):
        """Run Python with the server's models imported, and return its stdout."""
        return self.run("shell", "--verbosity=0", "--command", code).stdout.strip()

    def lookup(self, *titles):
        response = requests.post(f"{self.url}/api/v1/lookup", json={"titles": titles}, timeout=60)
        assert response.status_code == 200, response.text
        return response.json()["results"]

    def wait_for_status(self, title, status):
        def get_matching_answer():
            [answer] = self.lookup(title)
            return answer["status"] == status and answer

        return wait_until(get_matching_answer, description=f"{title} to be {status}")

    def start(self, name="web"):
        program, *arguments = self.commands[name]
        if name == "web":
            arguments += ["--port", str(self.port)]
        with self.log.open("a") as log:
            self.processes[name] = subprocess.Popen(
                [self.bin_directory / program, *arguments],
                env=self.environment,
                cwd=self.directory,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        if name == "web":
            wait_until(self._is_healthy, description="the web server")

    def stop(self, name="web"):
        """Send SIGINT to the process `name` and return its exit status."""
        process = self.processes.pop(name)
        process.send_signal(signal.SIGINT)
        try:
            return process.wait(30)
        finally:
            kill_tree(process)

    def kill(self, name="web"):
        kill_tree(self.processes.pop(name))

    @contextlib.contextmanager
    def running(self):
        try:
            for name in self.commands:
                self.start(name)
            yield self
        except BaseException:
            print(self.log.read_text())
            raise
        finally:
            for name in list(self.processes):
                self.kill(name)

    def _is_healthy(self):
        assert self.processes["web"].poll() is None, self.log.read_text()
        with contextlib.suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/healthz", timeout=60).ok


class Redis:
    """A temporary Redis server, which may be flushed and restarted."""

    def __init__(self):
        self.port = get_free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(self._is_ready, description="Redis")

    def stop(self):
        kill_tree(self.process)

    def _is_ready(self):
        with contextlib.suppress(redis.ConnectionError):
            return self.client.ping()


@contextlib.contextmanager
def create_postgres_database(server_url=POSTGRES_URL):
    """Yield the URL of a new, empty database."""

    def execute_sql(statement):
        with contextlib.closing(psycopg2.connect(server_url)) as connection:
            connection.autocommit = True
            connection.cursor().execute(statement)

    name = f"matinee_{uuid.uuid4().hex}"
    try:
        execute_sql(f"CREATE DATABASE {name}")
    except psycopg2.OperationalError:
        pytest.skip("PostgreSQL is not running; see MATINEE_TEST_POSTGRES")
    try:
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        execute_sql(f"DROP DATABASE {name} WITH (FORCE)")


@contextlib.contextmanager
def create_production_server(directory, postgres_url=POSTGRES_URL, **environment):
    """Yield an unstarted Server that runs the commands in docker-compose.yml.

    Its processes are web, network-worker, model-worker and beat; its broker is `server.redis`.
    """
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    broker = Redis()
    with create_postgres_database(postgres_url) as database:
        server = Server(directory, DATABASE_URL=database, REDIS_URL=broker.url, **environment)
        services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
        # Outside a container, --network would open the port beyond loopback.
        server.commands = {
            name: shlex.split(services[name]["command"].replace("--network", ""))
            for name in ("web", "network-worker", "model-worker", "beat")
        }
        server.redis = broker
        broker.start()
        try:
            yield server
        finally:
            broker.stop()
