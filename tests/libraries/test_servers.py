"""The behaviour that is particular to one server."""

import json
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ratings.models.libraries import Library
from ratings.sources.media_servers.types import ItemNotFoundError, ItemState, MediaItem, Snapshot
from tests.libraries.fakes import add_element
from tests.libraries.helpers import MIDDLING, MILD, run_library, sync_library
from tests.sources.fakes import FakeResponse

NODE_MODULES = Path(__file__).resolve().parents[2] / "node_modules"
SDK = NODE_MODULES / "@jellyfin/sdk/lib/generated-client"


def test_jellyfin_episodes_keep_the_fields_that_their_series_overwrites(jellyfin):
    series = jellyfin.add("Lantern Bay", kind="series")
    custom = jellyfin.add("A", series, season=1, episode=1, subtitles=MILD, custom_rating="TV-14")
    rated = jellyfin.add("B", series, season=1, episode=2, subtitles=MILD, rating="TV-PG")
    original = jellyfin.dump()
    sync_library("--apply")
    assert series.rating == "TV-14"
    assert (custom.custom_rating, custom.rating, rated.rating) == ("TV-14", "", "TV-PG")
    assert (custom.tags, custom.parent.rating) == (["Holiday"], "")
    run_library("undo", "home")
    assert jellyfin.dump() == original


def test_jellyfin_in_australia_gets_ages_for_ambiguous_labels(jellyfin):
    jellyfin.scores = {"G": 0, "PG": 15, "M": 15, "R": 18}
    mild, middling = jellyfin.add("A", subtitles=MILD), jellyfin.add("B", subtitles=MIDDLING)
    sync_library("--apply")
    assert (mild.rating, middling.rating) == ("10", "PG-13")
    assert {row["action"] for row in sync_library().values()} == {"keep"}


@pytest.mark.parametrize(
    ("library_type", "version", "current", "expected"),
    [
        ("jellyfin", "10.11.11", "gb/15", "R"),
        ("jellyfin", "12.1.0", "gb/15", None),
        ("plex", "", "gb/15", None),
        ("plex", "", "Rated R", "R"),
    ],
)
def test_an_unrecognized_rating_is_respelled(connect, library_type, version, current, expected):
    server = connect(library_type)
    server.version = version
    server.add("Film", rating=current, subtitles=MILD)
    assert sync_library()["Film"]["proposed"] == expected


def test_plex_refuses_an_edit_without_an_id(connect):
    server = connect("plex")
    server.add("Film")
    adapter, item = (
        Library.objects.get().connection.create_adapter(),
        MediaItem("", "film", "", ItemState(), locator="1"),
    )
    with pytest.raises(ItemNotFoundError):
        adapter.write_state(item, Snapshot(ItemState()), ItemState("G"))
    assert server.count_writes() == 0


@pytest.mark.shared
def test_captured_plex_items_are_parsed(connect, shared):
    def convert(parent, name, fields):
        scalars = {key: value for key, value in fields.items() if not isinstance(value, list)}
        flags = {key: int(value) for key, value in scalars.items() if isinstance(value, bool)}
        element = add_element(parent, name, **scalars | flags)
        for key in fields.keys() - scalars.keys():
            for child in fields[key]:
                convert(element, key, child)

    server = connect("plex")
    for name in ("movies", "shows", "episodes"):
        capture = json.loads((shared / f"services/media-captures/plex_{name}.json").read_text())
        [fields] = capture["response"]["body"]["MediaContainer"]["Metadata"]
        root = ElementTree.Element("MediaContainer", totalSize="1")
        convert(root, "Directory" if name == "shows" else "Video", fields)
        for path in ("/all", "/metadata/"):
            server.queue_response(FakeResponse(200, ElementTree.tostring(root)), path)
    adapter = Library.objects.get().connection.create_adapter()
    film, series, episode = (listing.load_item() for listing in adapter.list_items())
    assert (film.imdb_id, film.runtime_minutes, film.state.rating) == ("tt0000001", 116, "PG-13")
    assert (episode.series_id, episode.season, episode.episode) == (series.id, 1, 1)


def convert_query_value(name, value):
    if name in ("fields", "includeItemTypes", "sortBy"):
        return value.split(",")
    return (
        json.loads(value)
        if name in ("startIndex", "limit") or value in ("true", "false")
        else value
    )


@pytest.mark.slow
def test_jellyfin_requests_match_its_published_types(jellyfin, tmp_path):
    series = jellyfin.add("Lantern Bay", kind="series", imdb_id="tt9000001")
    jellyfin.add("Pilot", series, season=1, episode=1, subtitles=MILD, runtime_minutes=95)
    sync_library("--apply")
    run_library("undo", "home")

    sdk_source = "".join(path.read_text() for path in (SDK / "api").glob("*.js"))
    routes = re.findall(r"(?s)localVarPath = `(.+?)`.+?method: '(\w+)'", sdk_source)
    statements = {}
    for request in jellyfin.requests:
        assert any(
            method == request.method
            and re.fullmatch(re.sub(r"\{\w+\}", r"\\w+", route), request.path)
            for route, method in routes
        )
        value = {name: convert_query_value(name, text) for name, text in request.query.items()}
        if request.method == "POST":
            type_name = "ItemUpdateApiUpdateItemRequest"
            value |= {"itemId": request.json["Id"], "baseItemDto": request.json}
        elif request.path.startswith("/Items/"):
            type_name, value = "LibraryApiGetItemRequest", value | {"itemId": request.path[7:]}
        elif request.path == "/Items":
            type_name = "LibraryApiGetItemsRequest"
        else:
            assert value == {}
            continue
        statements[f"({json.dumps(value)}) satisfies api.{type_name};"] = type_name
    assert len({*statements.values()}) == 3

    # The directive fails the check unless the types are really being enforced.
    invalid = [
        "// @ts-expect-error",
        "({ sortBy: ['Nothing'] }) satisfies api.LibraryApiGetItemsRequest;",
    ]
    header = f"import type * as api from {json.dumps(str(SDK / 'api.js'))};"
    (tmp_path / "requests.ts").write_text("\n".join([header, *statements, *invalid]))
    options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "preserve", "requests.ts"]
    result = subprocess.run(
        [NODE_MODULES / ".bin/tsc", *options],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (result.returncode, result.stdout) == (0, "")
