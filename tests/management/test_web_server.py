"""The production web server, run in a thread of the test process."""

import socket
import tempfile
import threading
from contextlib import ExitStack
from http.client import HTTPConnection

import pytest
import requests
from waitress import wasyncore

from ratings.management import http_channel
from ratings.management.web_server import create_web_server
from tests.servers import wait_until

pytestmark = pytest.mark.django_db(transaction=True)
MEGABYTE = 1024 * 1024
LOOKUP = {"titles": [{"title": "Harbour Lights"}]}


@pytest.fixture
def server():
    server = create_web_server("127.0.0.1", 0)
    server.address = ("127.0.0.1", int(server.effective_port))
    server.url = f"http://127.0.0.1:{server.effective_port}"
    thread = threading.Thread(target=server.run)
    thread.start()
    yield server
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: wasyncore.close_all(server._map))
    thread.join()


def test_lookups_are_answered_despite_idle_connections_which_time_out(server):
    server.adj.channel_timeout = 600
    with ExitStack() as stack:
        # Client and server share this process's file descriptors, and select() takes only 1,024.
        stack.enter_context(pytest.MonkeyPatch.context()).setattr(
            http_channel, "MAX_CONNECTIONS", 80
        )
        server.adj.connection_limit = 100
        idle = [
            stack.enter_context(socket.create_connection(server.address, 60)) for _ in range(120)
        ]
        assert requests.post(f"{server.url}/api/v1/lookup", json=LOOKUP, timeout=60).ok
        assert idle[0].recv(1) == b""
        server.adj.channel_timeout = server.next_channel_cleanup = 0
        server.pull_trigger()
        assert idle[-1].recv(1) == b""


@pytest.mark.parametrize("path", ["/api/v1/rate", "/rate/"])
def test_an_upload_never_reaches_a_temporary_file(server, monkeypatch, path):
    created_files = []
    monkeypatch.setattr(tempfile, "_sanitize_params", lambda *args: created_files.append(args))
    # Refused after the whole body has been parsed, so that no model is loaded.
    response = requests.post(
        server.url + path,
        {"target": "nonsense", "csrfmiddlewaretoken": "a" * 32},
        files={"file": b"x" * 5 * MEGABYTE},
        cookies={"csrftoken": "a" * 32},
    )
    assert response.status_code == 400 and "not a valid choice" in response.text
    assert not created_files


@pytest.mark.parametrize("path", ["/rate/", "/admin/ratings/script/add/", "/api/v1/rate"])
@pytest.mark.parametrize("is_chunked", [False, True])
def test_an_oversized_upload_gets_the_usual_error(server, path, is_chunked):
    body = b"x" * 40 * MEGABYTE
    # Unlike requests, http.client fails if the connection is reset while it sends.
    connection = HTTPConnection(*server.address, timeout=60)
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    connection.request("POST", path, iter([body]) if is_chunked else body, headers)
    response = connection.getresponse()
    text = response.read().decode()
    connection.close()
    assert response.status == 413 and "20 MB" in text
    assert ('"too_large"' if path.startswith("/api") else "· Matinee</title>") in text


def test_the_total_size_of_buffered_uploads_is_limited(server, monkeypatch):
    monkeypatch.setattr(http_channel, "MAX_BUFFERED_BYTES", 3 * MEGABYTE)

    def post_upload():
        files = {"file": b"x" * 2 * MEGABYTE}
        return requests.post(f"{server.url}/api/v1/rate", {"text": "Hello."}, files=files)

    with socket.create_connection(server.address) as stalled:
        head = f"POST /rate/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: {9 * MEGABYTE}\r\n\r\n"
        stalled.sendall(head.encode() + b"x" * 2 * MEGABYTE)
        wait_until(lambda: http_channel._count_buffered_bytes(server) == 2 * MEGABYTE)
        response = post_upload()
        assert (response.status_code, response.json()["error"]["code"]) == (503, "unavailable")
        assert requests.post(f"{server.url}/api/v1/lookup", json=LOOKUP).ok
    wait_until(lambda: post_upload().status_code == 400)
