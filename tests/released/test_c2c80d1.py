"""Data stored by release c2c80d1 loads without loss. The files in c2c80d1/ are never rewritten."""

import gzip
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from ml.samples import MILD, STRONG
from tests.servers import Server, create_postgres_database

pytestmark = pytest.mark.slow

RELEASE = Path(__file__).parent / "c2c80d1"
EXPECTED = json.loads((RELEASE / "expected.json").read_text())
# Migrating adds rows to these tables.
GROWING_TABLES = ("auth_permission", "auth_group_permissions", "django_content_type")
RENAMED_COLUMNS = {
    ("ratings_check", "again_at"): "expires_at",
    ("ratings_demand", "asked"): "is_prioritized",
    ("ratings_demand", "share"): "quota_tier",
    ("ratings_demand", "wants_script"): "is_script_requested",
    ("ratings_modelversion", "folder"): "directory_name",
    ("ratings_source", "memory"): "client_state",
}


def read_tables(backup):
    with zipfile.ZipFile(backup) as archive:
        names = [name for name in archive.namelist() if name.startswith("tables/")]
        return {
            Path(name).stem: [*map(json.loads, archive.read(name).splitlines())] for name in names
        }


def assert_released_data_preserved(server):
    server.run("backup", server.directory / "migrated.zip")
    migrated = read_tables(server.directory / "migrated.zip")
    for table, rows in read_tables(RELEASE / "backup.zip").items():
        if table not in GROWING_TABLES:
            columns = {
                name: RENAMED_COLUMNS.get((table, name), name) for name in next(iter(rows), ())
            }
            migrated_rows = [
                {name: row[column] for name, column in columns.items()} for row in migrated[table]
            ]
            assert migrated_rows == rows, table
    assert "household" in server.run("models", "list").stdout

    server.commands = {"web": ["matinee", "serve", "--web-only"]}
    with server.running():
        results = server.lookup(*(case["query"] for case in EXPECTED["lookups"]))
    for case, result in zip(EXPECTED["lookups"], results, strict=True):
        assert {name: result[name] for name in case["result"]} == case["result"]


def test_database(tmp_path):
    server = Server(tmp_path)
    shutil.copytree(RELEASE / "model", tmp_path / "data/models/household")
    database = gzip.decompress((RELEASE / "matinee.sqlite3.gz").read_bytes())
    (tmp_path / "data/matinee.sqlite3").write_bytes(database)
    assert_released_data_preserved(server)


def test_a_queued_registration_still_runs(tmp_path):
    server = Server(tmp_path)
    server.run("restore", RELEASE / "backup.zip")
    server.run("migrate", "ratings", "0004")
    with closing(sqlite3.connect(tmp_path / "data/matinee.sqlite3")) as database, database:
        database.execute(
            "UPDATE ratings_job SET kind = 'retrain', key = 'register queued', arguments = ?"
            " WHERE id = (SELECT MIN(id) FROM ratings_job)",
            [json.dumps({"folder": str(RELEASE / "model")})],
        )
    server.run("migrate")
    server.run(
        "shell",
        "--command",
        "from ratings.retraining.jobs import run_retraining_job;"
        "run_retraining_job(Job.objects.get(key='register queued'))",
    )
    assert "queued" in server.run("models", "list").stdout


def test_backup_on_sqlite(tmp_path):
    server = Server(tmp_path)
    server.run("restore", RELEASE / "backup.zip")
    assert_released_data_preserved(server)


@pytest.mark.service
def test_backup_on_postgresql(tmp_path):
    with create_postgres_database() as url:
        server = Server(tmp_path, DATABASE_URL=url)
        server.run("restore", RELEASE / "backup.zip")
        assert_released_data_preserved(server)


def test_export(tmp_path):
    server = Server(tmp_path)
    # An export holds ids and answers; the titles come from the importing server's catalogue.
    films = {
        case["result"]["film"]["imdb_id"]: case["result"]["film"] for case in EXPECTED["lookups"]
    }
    rows = [f"{imdb_id},{film['title']},{film['year']}" for imdb_id, film in films.items()]
    (tmp_path / "films.csv").write_text("\n".join(["imdb_id,title,year", *rows]))
    server.run("import_films", "films.csv")
    server.run("import_answers", RELEASE / "export.jsonl")
    exported = [
        case
        for case in EXPECTED["lookups"]
        if case["result"]["status"] in ("predicted", "reviewed")
    ]
    assert len(exported) == 3
    with server.running():
        for case in exported:
            [result] = server.lookup(case["query"])
            assert {name: result[name] for name in case["result"]} == case["result"]


@pytest.mark.parametrize("sample", [MILD, STRONG], ids=["mild", "strong"])
def test_model_directory(tmp_path, sample):
    output = Server(tmp_path).run("rate", sample.path, "--json", "--model", RELEASE / "model")
    result, expected = json.loads(output.stdout), dict(EXPECTED["model"][sample.path.name])
    assert result["probabilities"] == pytest.approx(expected.pop("probabilities"), abs=0.001)
    assert {name: result[name] for name in expected} == expected
