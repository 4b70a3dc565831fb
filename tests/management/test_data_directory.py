import sqlite3
import stat
from contextlib import closing

import pytest
import yaml

from mpaa_site.data_directory import get_or_create_secret, prepare_data_directory
from tests.servers import ROOT, Server


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_new_and_existing_files_are_private_and_unrelated_files_are_untouched(tmp_path):
    (tmp_path / "models/mine").mkdir(parents=True)
    existing = ["secret-key", "broker.sqlite3", "broker.sqlite3-journal", "models/mine/model.json"]
    for name in [*existing, "notes.txt"]:
        (tmp_path / name).touch()
        (tmp_path / name).chmod(0o644)
    tmp_path.chmod(0o755)
    prepare_data_directory(tmp_path, [tmp_path / "matinee.sqlite3"])
    with closing(sqlite3.connect(tmp_path / "matinee.sqlite3")) as database:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE example (id)")
        private_names = [
            *existing,
            *(f"matinee.sqlite3{suffix}" for suffix in ("", "-wal", "-shm")),
        ]
        assert {get_mode(tmp_path / name) for name in private_names} == {0o600}
    assert {get_mode(tmp_path / name) for name in ("models", "models/mine", "manifests")} == {0o700}
    assert (get_mode(tmp_path), get_mode(tmp_path / "notes.txt")) == (0o755, 0o644)


@pytest.mark.parametrize("content", [b"", b" \n", b"\xff\xfe\x80", bytes(64)])
def test_an_unusable_secret_key_is_reported_with_its_remedy(tmp_path, content):
    (tmp_path / "secret-key").write_bytes(content)
    with pytest.raises(SystemExit, match=r"secret-key is empty or is not text\. Delete it"):
        get_or_create_secret(tmp_path / "secret-key")


@pytest.mark.slow
def test_an_unusable_data_directory_is_reported_in_one_line(tmp_path):
    (tmp_path / "data").touch()
    [line] = Server(tmp_path).run("serve", check=False).stderr.splitlines()
    assert "MATINEE_DATA_DIR" in line


@pytest.mark.slow
def test_hosts_may_be_given_as_urls(tmp_path):
    server = Server(tmp_path, MATINEE_HOSTS="http://box.lan:8000/, nas.local [fd00::1]:8000")
    hosts = server.run_python("from django.conf import settings; print(*settings.ALLOWED_HOSTS)")
    assert hosts.split()[-3:] == ["box.lan", "nas.local", "[fd00::1]"]


def test_compose_gives_postgres_more_than_the_default_shared_memory():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    assert int(services["postgres"]["shm_size"].removesuffix("mb")) >= 128
