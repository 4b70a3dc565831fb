"""A stub of the lookup API that returns configured answers and records requests."""

import contextlib
import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from ml.scale import TOPICS


def build_levels(*values):
    return dict(zip(TOPICS, values, strict=True))


def build_answer(status, title=None, rating=None, ceiling=None, **overrides):
    film = title and {
        "imdb_id": f"tt{zlib.crc32(title.encode()):010}",
        "title": title,
        "year": 2019,
    }
    return {
        "status": status,
        "film": film,
        "kind": film and "film",
        "rating": rating,
        "ceiling": ceiling or rating,
        "topics": None,
        "topic_ceilings": overrides.get("topics"),
        "candidates": [],
        **overrides,
    }


class StubServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.lookups, self.posts, self.pages = {}, [], [], {}
        self.is_failing = False
        self.response_gate = threading.Event()
        self.response_gate.set()

    def add_answer(self, status, title, rating=None, ceiling=None, **overrides):
        result = build_answer(status, title, rating, ceiling, **overrides)
        self.answers[title] = self.answers[result["film"]["imdb_id"]] = result
        return result

    def get_answer(self, query):
        return self.answers.get(query.get("imdb_id") or query.get("title"), build_answer("unknown"))

    @property
    def queries(self):
        return [query for lookup in self.lookups for query in lookup]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if url.path in self.server.pages:
            self.send_text(200, self.server.pages[url.path], "text/html; charset=utf-8")
        elif url.path == "/api/v1/films":
            search_text = parse_qs(url.query)["q"][0].lower()
            results = [
                result
                for name, result in self.server.answers.items()
                if search_text in name.lower()
            ]
            self.send_json({"results": results, "next": None})
        else:
            self.send_json({"status": "ok", "service": "matinee"})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/api/v1/lookup":
            self.server.lookups.append(body["titles"])
            self.server.response_gate.wait(60)
            self.send_json({"results": [self.server.get_answer(query) for query in body["titles"]]})
        else:
            self.server.posts.append((self.path, body))
            self.send_json(self.server.get_answer({"imdb_id": self.path.split("/")[-2]}))

    def send_json(self, content):
        if self.server.is_failing:
            self.send_text(503, json.dumps({"error": {"message": "The server is busy."}}))
        else:
            self.send_text(200, json.dumps(content))

    def send_text(self, status, text, content_type="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def run_stub_server(tls=None):
    with StubServer() as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
