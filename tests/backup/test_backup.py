import json
import stat
import zipfile

import pytest

from tests.servers import ROOT, Server, create_postgres_database

pytestmark = pytest.mark.slow

POPULATE_DATABASE_CODE = f"""
import sys; sys.path.insert(0, {str(ROOT)!r})
from django.conf import settings
from tests.factories import *
from ratings.moderation.reports import submit_report
film = make_film("Amélie’s \\"Boats\\"", guide_levels={{"sex": 1}})
make_film("\\\\.\\r\\n\\\\N,\\t%s\\u2028", year=None)
make_prediction(film)
user = User.objects.create(username="keeper")
user.groups.add(Group.objects.get(name="Moderator"))
make_verdict(film, moderator=user, reason="Two\\nlines")
submit_report(film, "too_low", "A note")
(settings.MODELS_DIR / "mine").mkdir(parents=True)
(settings.MODELS_DIR / "mine" / "model.json").write_text("{{}}")
"""
# A restore drops the indexes and constraints while it loads the rows.
PRINT_SCHEMA_CODE = """
from django.db import connection
cursor, introspection = connection.cursor(), connection.introspection
print(*sorted({
    f"{table}:{kind}:{','.join(map(str, constraint['columns']))}"
    for table in introspection.table_names()
    for constraint in introspection.get_constraints(cursor, table).values()
    for kind in ("primary_key", "foreign_key", "unique", "index")
    if constraint[kind]
}))
"""


def read_backup(backup):
    """Return the parsed rows of each file, since PostgreSQL reorders the keys of stored JSON."""
    with zipfile.ZipFile(backup) as archive:
        return {
            name: [*map(json.loads, archive.read(name).splitlines())] for name in archive.namelist()
        }


def create_backup(server):
    file = server.directory / f"backup-{len([*server.directory.glob('*.zip')])}.zip"
    server.run("backup", file)
    return file


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("original"))
    server.run("migrate")
    server.run_python(POPULATE_DATABASE_CODE)
    return server, create_backup(server)


@pytest.mark.service
def test_a_backup_round_trips_on_both_databases(original, tmp_path):
    _, backup = original
    saved = read_backup(backup)
    assert saved["tables/ratings_verdict.jsonl"] and saved["models/mine/model.json"]
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    with create_postgres_database() as url:
        for server in (
            Server(tmp_path / "postgres", DATABASE_URL=url),
            Server(tmp_path / "sqlite"),
        ):
            code = "from django.core.management import *; call_command('migrate', verbosity=0)"
            expected_schema = server.run_python(code + PRINT_SCHEMA_CODE).split()
            server.run("restore", backup)
            backup = create_backup(server)
            assert read_backup(backup) == saved
            code = f"print(User.objects.create(username='next').pk){PRINT_SCHEMA_CODE}"
            next_id, *schema = server.run_python(code).split()
            assert next_id == "2" and schema == expected_schema


def test_a_refused_or_failed_restore_changes_nothing(original, tmp_path):
    server, backup = original
    assert "--replace" in server.run("restore", backup, check=False).stderr

    damaged = tmp_path / "damaged.zip"
    with zipfile.ZipFile(backup) as complete, zipfile.ZipFile(damaged, "w") as partial:
        for name in complete.namelist():
            if "verdict" not in name:
                partial.writestr(name, complete.read(name))
    assert "damaged" in server.run("restore", "--replace", damaged, check=False).stderr
    assert read_backup(create_backup(server)) == read_backup(backup)
