"""Local fake servers for the external services. Every response is synthetic.

with run_fake_services() as services:
    services.omdb.add("tt9000001", "Harbour Lights", 2015, rated="TV-MA")
    services.omdb.queue_response(FakeResponse(401))
    os.environ.update(services.environment)
"""

import contextlib
import io
import json
import re
import threading
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from ratings.sources.boards import LABEL_BY_ITEM, WIKIDATA_BOARDS
from ratings.sources.wikidata import RATING_ITEMS

KEY, PASSWORD, TOKEN = "key-4f9a71c2", "pass-phrase-88b1", "token-c07d55e3"
SECRETS = (KEY, PASSWORD, TOKEN)
CONTACT = "admin@example.org"
CREDENTIALS = {
    "imdb_datasets": {},
    "wikidata": {"contact": CONTACT},
    "wikipedia": {"contact": CONTACT},
    "omdb": {"api_key": KEY},
    "opensubtitles": {"api_key": KEY, "username": "projectionist", "password": PASSWORD},
    "subdl": {"api_key": KEY},
    "imdb": {"agent": "MatineeTest"},
}


@dataclass
class FakeResponse:
    status: int = 200
    # Bytes, a dict to send as JSON, or an iterator of byte chunks.
    body: object = b""
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    json: dict


HTML_ERROR = b"<!DOCTYPE html><html><body><h1>Bad gateway</h1></body></html>"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        response = self.server.fake_server.handle_request(request)
        content = (
            json.dumps(response.body).encode() if isinstance(response.body, dict) else response.body
        )
        with contextlib.suppress(ConnectionError):
            self.send_response(response.status)
            if isinstance(content, bytes):
                self.send_header("Content-Length", str(len(content)))
            for name, value in response.headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [content] if isinstance(content, bytes) else content:
                self.wfile.write(b"" if self.command == "HEAD" else chunk)

    do_POST = do_HEAD = do_GET

    def log_message(self, *_):
        pass


class FakeServer:
    def __init__(self):
        self.requests, self.queued_responses = [], []
        self.closing = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.fake_server = self
        self.host = f"127.0.0.1:{self.server.server_port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def queue_response(self, response, path="", times=1):
        """Override the next requests whose path contains `path`. `response` may be callable."""
        self.queued_responses += [(path, response)] * times

    def hang(self, request):
        self.closing.wait()
        return FakeResponse(504)

    def count_requests(self, path=""):
        return sum(path in request.path for request in self.requests)

    def handle_request(self, request):
        self.requests.append(request)
        for index, (path, response) in enumerate(self.queued_responses):
            if path in request.path:
                del self.queued_responses[index]
                return response(request) if callable(response) else response
        return self.build_response(request)

    def build_response(self, request):
        return FakeResponse(404)


class FakeImdbDatasets(FakeServer):
    def __init__(self):
        super().__init__()
        self.files = {"title.ratings": b""}  # gzipped, by name

    def build_response(self, request):
        name = request.path.removeprefix("/").removesuffix(".tsv.gz")
        return FakeResponse(200, self.files[name]) if name in self.files else FakeResponse(404)


class FakeWikidata(FakeServer):
    def __init__(self):
        super().__init__()
        self.rows = defaultdict(list)  # by property
        self.wikipedia = None  # the FakeWikipedia whose articles the items link to

    def add(self, imdb_id, rating, **columns):
        item = next(item for item, name in RATING_ITEMS.items() if name == rating)
        entity = f"http://www.wikidata.org/entity/{item}"
        self.rows["P1657"].append({"imdb": imdb_id, "value": entity, **columns})

    def add_certificate(self, imdb_id, country, label):
        item = next(item for item, pair in LABEL_BY_ITEM.items() if pair == (country, label))
        entity = f"http://www.wikidata.org/entity/{item}"
        self.rows[WIKIDATA_BOARDS[country][0]].append({"imdb": imdb_id, "value": entity})

    def build_response(self, request):
        if request.path.endswith("/api.php"):
            return self.wikipedia.build_wikidata_response(request.query)
        query = request.query["query"]
        # The service predefines no prefix, and has no label service.
        prefixes = set(re.findall(r"\b([a-z]+):[A-Za-z]", query))
        if prefixes - set(re.findall(r"PREFIX (\w+): <", query)) or "SERVICE" in query:
            return FakeResponse(400, b"Invalid SPARQL query")
        imdb_ids = re.findall(r'"(tt\d+)"', query)
        properties = re.findall(r"wdt:(P\d+) \?value", query)
        rows = [row for property_id in properties for row in self.rows[property_id]]
        bindings = [
            {name: {"value": str(value)} for name, value in row.items()}
            for row in rows
            if not imdb_ids or row["imdb"] in imdb_ids
        ]
        return FakeResponse(200, {"results": {"bindings": bindings}})


class FakeWikipedia(FakeServer):
    def __init__(self):
        super().__init__()
        self.items, self.pages, self.redirects = {}, {}, {}
        self.revision = 1000

    def add(self, imdb_id, plot, article=None, heading="Plot"):
        """Add or edit the article of `imdb_id`, and link a Wikidata item to it."""
        article = article or f"Film {imdb_id}"
        if (imdb_id, article) not in self.items.values():
            self.items[f"Q{len(self.items) + 1}"] = (imdb_id, article)
        self.revision += 1
        self.pages[article] = {
            "title": article,
            "extract": f"It is a film.\n\n\n== {heading} ==\n{plot}\n\n\n== Cast ==\nAn actor",
            "revisions": [{"revid": self.revision}],
        }

    def build_wikidata_response(self, query):
        if query["action"] == "wbgetentities":
            entities = {
                item: {"sitelinks": {"enwiki": {"title": self.items[item][1]}}}
                for item in query["ids"].split("|")
            }
            return FakeResponse(200, {"entities": entities})
        imdb_id = query["srsearch"].removeprefix("haswbstatement:P345=")
        results = [{"title": item} for item, link in self.items.items() if link[0] == imdb_id]
        return FakeResponse(200, {"query": {"search": results}})

    def build_response(self, request):
        if request.path != "/w/api.php":
            return FakeResponse(404)
        if not re.fullmatch(r"\w+/\S+ \(.+\)", request.headers["User-Agent"]):
            return FakeResponse(403, b"Please set a user-agent")
        if "titles" not in request.query:
            return self.build_wikidata_response(request.query)
        title, result = request.query["titles"], {}
        if redirect := self.redirects.get(title):
            result["redirects"], title = [{"from": title, **redirect}], redirect["to"]
        result["pages"] = [self.pages.get(title, {"title": title, "missing": True})]
        return FakeResponse(200, {"query": result})


class FakeOmdb(FakeServer):
    def __init__(self):
        super().__init__()
        self.titles = {}

    def add(self, imdb_id, title, year=2015, rated="N/A", kind="movie", runtime="95 min"):
        summary = {"Title": title, "Year": str(year), "imdbID": imdb_id, "Type": kind}
        self.titles[imdb_id] = (
            summary,
            {"Rated": rated, "Runtime": runtime, "Genre": "Drama, Family"},
        )

    def build_response(self, request):
        query = request.query
        if query.get("apikey") != KEY:
            return FakeResponse(401, {"Response": "False", "Error": "Invalid API key!"})
        if query.get("i") in self.titles:
            summary, details = self.titles[query["i"]]
            return FakeResponse(200, {**summary, **details, "Response": "True"})
        matches = [
            summary
            for summary, _ in self.titles.values()
            if "s" in query and query["s"].lower() in summary["Title"].lower()
            if query.get("y") in (None, summary["Year"])
        ]
        if not matches:
            return FakeResponse(200, {"Response": "False", "Error": "Movie not found!"})
        page = matches[(int(query["page"]) - 1) * 10 :][:10]
        return FakeResponse(
            200, {"Search": page, "totalResults": str(len(matches)), "Response": "True"}
        )


class FakeOpenSubtitles(FakeServer):
    def __init__(self):
        super().__init__()
        self.subtitles, self.files = [], []
        self.limit, self.used = 20, 0
        # The host for paying accounts needs the token on every request.
        self.is_vip = False
        self.seasons = {}  # each series' episode count by season, by IMDb id

    def add_episode(self, imdb_id, season, episode, content):
        details = {"parent_imdb_id": int(imdb_id[2:]), "imdb_id": 7_000_000 + len(self.files)}
        details |= {"season_number": season, "episode_number": episode}
        self.add(imdb_id, content, feature_details=details)

    def add(self, imdb_id, *parts, **attributes):
        """Add subtitles. Earlier additions get a higher download count."""
        numbers = enumerate(range(len(self.files), len(self.files) + len(parts)), 1)
        self.files += parts
        self.subtitles.append(
            {
                "language": "en",
                "release": f"Release.{len(self.subtitles)}",
                "download_count": 1000 - len(self.subtitles),
                "nb_cd": len(parts),
                "feature_details": {"imdb_id": int(imdb_id[2:])},
                "files": [{"file_id": number, "cd_number": disc} for disc, number in numbers],
                **attributes,
            }
        )

    def build_response(self, request):
        if request.path.startswith("/file/"):
            return FakeResponse(200, self.files[int(request.path.split("/")[2])])
        if request.headers["Api-Key"] != KEY:
            return FakeResponse(403, {"message": "You cannot consume this service"})
        if request.path == "/login":
            if request.json["password"] != PASSWORD:
                return FakeResponse(401, {"message": "Wrong password", "status": 401})
            user = {"allowed_downloads": self.limit}
            return FakeResponse(200, {"token": TOKEN, "base_url": self.host, "user": user})
        needs_token = self.is_vip or request.path == "/download"
        if needs_token and request.headers["Authorization"] != f"Bearer {TOKEN}":
            return FakeResponse(401, {"message": "Bad token"})
        if request.path == "/features":
            return self._list_features(int(request.query["imdb_id"]))
        if request.path == "/subtitles":
            if list(request.query) != sorted(request.query):
                return FakeResponse(400, {"message": "Parameters must be sorted"})
            filters = {name: int(value) for name, value in request.query.items() if value.isdigit()}
            matches = [
                item
                for item in self.subtitles
                if filters.items() <= item["feature_details"].items()
            ][:50]
            return FakeResponse(
                200, {"total_pages": 1, "data": [{"attributes": item} for item in matches]}
            )
        return self._create_link(request)

    def _list_features(self, imdb_number):
        seasons = [
            {"season_number": season, "episodes": [{"episode_number": n + 1} for n in range(count)]}
            for season, count in self.seasons.get(f"tt{imdb_number:07}", {}).items()
        ]
        features = [{"attributes": {"imdb_id": imdb_number, "seasons": seasons}}]
        return FakeResponse(200, {"data": features if seasons else []})

    def _create_link(self, request):
        self.used += 1
        quota = {
            "requests": self.used,
            "remaining": self.limit - self.used,
            "reset_time_utc": f"{datetime.now(UTC):%Y-%m-%d}T23:59:59.999Z",
        }
        if self.used > self.limit:
            return FakeResponse(406, {**quota, "message": "The quota is spent"})
        return FakeResponse(200, {**quota, "link": f"{self.url}/file/{request.json['file_id']}"})


class FakeSubdl(FakeServer):
    def __init__(self):
        super().__init__()
        self.subtitles, self.files = defaultdict(list), {}

    def add(self, imdb_id, content, **attributes):
        path = f"/subtitle/{len(self.files)}.zip"
        self.files[path] = (
            content if content.startswith((b"PK", b"Rar!")) else build_zip({"film.srt": content})
        )
        listing = {"release_name": "Release", "language": "EN", "url": f"{path}?api_key={KEY}"}
        self.subtitles[imdb_id].append(listing | attributes)

    def build_response(self, request):
        if request.query.get("api_key") != KEY:
            return FakeResponse(403, {"status": False, "error": "Not authorized"})
        if request.path in self.files:
            return FakeResponse(200, self.files[request.path])
        query = request.query
        matches = [
            {name: value for name, value in item.items() if name != "comment" or "comment" in query}
            for item in self.subtitles.get(query["imdb_id"], ())
            if query.get("season_number") in (None, str(item.get("season")))
            if query.get("episode_number") in (None, str(item.get("episode")))
            if bool(item.get("full_season")) == ("full_season" in query)
        ]
        if matches:
            return FakeResponse(200, {"status": True, "subtitles": matches[:30]})
        return FakeResponse(200, {"status": False, "error": "can't find movie or tv"})


class FakeImdb(FakeServer):
    def __init__(self):
        super().__init__()
        self.pages = {"/robots.txt": b"User-agent: MatineeTest\nAllow: /\n"}

    def add(self, imdb_id, *certificates, levels=None):
        """Each certificate is (country, rating, ratings body, reason)."""
        nodes = [
            {
                "country": {"id": country},
                "rating": rating,
                "ratingsBody": body and {"id": body},
                "ratingReason": reason,
            }
            for country, rating, body, reason in certificates
        ]
        main = {
            "certificates": {"edges": [{"node": node} for node in nodes]},
            "genres": {"genres": [{"text": "Thriller"}]},
        }
        self.pages[f"/title/{imdb_id}/reference/"] = build_imdb_page(
            {"aboveTheFoldData": {"runtime": {"seconds": 5700}}, "mainColumnData": main}
        )
        categories = [
            {"id": name, "severitySummary": {"text": text}} for name, text in (levels or {}).items()
        ]
        guide = build_imdb_page({"contentData": {"categories": categories}})
        self.pages[f"/title/{imdb_id}/parentalguide/"] = guide

    def build_response(self, request):
        return (
            FakeResponse(200, self.pages[request.path])
            if request.path in self.pages
            else FakeResponse(404)
        )


def build_imdb_page(page_props):
    data = json.dumps({"props": {"pageProps": page_props}})
    return f'<html><script id="__NEXT_DATA__" type="application/json">{data}</script>'.encode()


def build_zip(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


@contextlib.contextmanager
def run_fake_services():
    """Yield each fake server as an attribute, and the `environment` that holds their URLs."""
    classes = (
        FakeImdbDatasets,
        FakeWikidata,
        FakeWikipedia,
        FakeOmdb,
        FakeOpenSubtitles,
        FakeSubdl,
        FakeImdb,
    )
    with contextlib.ExitStack() as stack:
        servers = {
            name: stack.enter_context(server_class())
            for name, server_class in zip(CREDENTIALS, classes, strict=True)
        }
        servers["wikidata"].wikipedia = servers["wikipedia"]
        environment = {f"MATINEE_{name.upper()}_URL": item.url for name, item in servers.items()}
        yield SimpleNamespace(**servers, environment=environment)
