import sqlite3

import pytest
from django.db import DatabaseError
from django.test import Client

from ratings.api.lookup import LookupView

pytestmark = pytest.mark.django_db


def post_lookup(client, **headers):
    body = {"titles": [{"title": "Harbour Lights"}]}
    return client.post("/api/v1/lookup", body, "application/json", **headers)


def test_an_unknown_host_gets_a_page_and_one_log_line_that_name_the_variable(client, caplog):
    for _ in range(2):
        response = client.get("/", HTTP_HOST="box.fritz.box:8000")
    assert response.status_code == 400
    assert "box.fritz.box" in response.text and "MATINEE_HOSTS" in response.text
    assert (
        "MATINEE_HOSTS" in post_lookup(client, HTTP_HOST="box.fritz.box").json()["error"]["message"]
    )
    [message] = caplog.messages
    assert "box.fritz.box" in message and "MATINEE_HOSTS" in message


def test_a_damaged_database_gives_503_and_fails_the_health_check(
    client, monkeypatch, caplog, tmp_path
):
    def read_damaged_database(*_):
        (tmp_path / "damaged").write_text("not a database" * 100)
        database = sqlite3.connect(tmp_path / "damaged")
        try:
            database.execute("SELECT * FROM sqlite_master")
        except sqlite3.DatabaseError as error:
            raise DatabaseError(error) from error
        finally:
            database.close()

    assert client.get("/healthz").status_code == 200
    monkeypatch.setattr(LookupView, "post", read_damaged_database)
    response = post_lookup(client)
    assert (response.status_code, response.json()["error"]["code"]) == (503, "unavailable")
    assert "matinee restore" in caplog.text and "Traceback" not in caplog.text
    assert client.get("/healthz").status_code == 503


def test_an_unexpected_error_keeps_the_api_error_format(monkeypatch):
    monkeypatch.setattr(LookupView, "post", lambda *_: 1 / 0)
    response = post_lookup(Client(raise_request_exception=False))
    assert (response.status_code, response.json()["error"]["code"]) == (500, "server_error")
