"""Stand-ins that enforce the documented behaviour of Jellyfin, Emby and Plex, and a directory.

All four have the same test interface: `add`, `get`, `edit`, `dump` and `list_visible_titles`.
"""

import copy
import itertools
import json
import re
from dataclasses import dataclass, field
from xml.etree import ElementTree

from tests.sources.fakes import FakeResponse, FakeServer, Handler

TOKEN = "token-5be0c1d9"
ADMIN_ID = "ad0000000000000000000000000000ad"
US_SCORES = {"G": 0, "TV-G": 0, "TV-Y7": 7, "PG": 10, "TV-PG": 10, "PG-13": 13, "TV-14": 14}
US_SCORES |= {"R": 17, "TV-MA": 17, "NC-17": 17}
# Shorter than the adapters request, which servers are allowed to do.
MAX_PAGE_SIZE = 3


@dataclass
class Item:
    title: str
    kind: str = "film"
    year: int | None = 2015
    imdb_id: str | None = None
    rating: str = ""
    custom_rating: str = ""
    tags: list = field(default_factory=lambda: ["Holiday"])
    locks: list = field(default_factory=list)
    overview: str = "A summary."
    runtime_minutes: int | None = None
    subtitles: bytes | None = None
    is_embedded: bool = False
    parent: Item | None = None
    season: int | None = None
    episode: int | None = None
    id: str = ""

    @property
    def ancestors(self):
        return [self.parent, *self.parent.ancestors] if self.parent else []


class FakeMediaServer(FakeServer):
    def __init__(self):
        super().__init__()
        self.server.RequestHandlerClass = type("PutHandler", (Handler,), {"do_PUT": Handler.do_GET})
        self.items, self.ids = {}, itertools.count(100)
        self.arguments = ["--type", self.type, "--url", self.url]

    def add(self, title, series=None, **fields):
        if series:
            fields |= {"kind": "episode", "parent": self._get_season(series, fields["season"])}
        item = Item(title, id=str(next(self.ids)), **fields)
        self.items[item.id] = item
        return item

    def _get_season(self, series, number):
        seasons = (row for row in self.items.values() if row.parent is series)
        return next((row for row in seasons if row.season == number), None) or self.add(
            f"Season {number}", kind="season", parent=series, season=number
        )

    def get(self, item):
        return item

    def edit(self, item, **fields):
        vars(item).update(fields)

    def dump(self):
        items = copy.deepcopy(self.items)
        for item in items.values():
            item.tags.sort()  # a set, to a server
        return items

    def count_subtitle_requests(self):
        return sum(map(self.count_requests, ("/Subtitles/", "/streams/", "/parts/")))

    def count_writes(self):
        return sum(request.method != "GET" for request in self.requests)

    def list_visible_titles(self, limit):
        """Apply a profile's maximum rating, with unrated items blocked."""
        titles = set()
        for item in self.items.values():
            chain = [item, *item.ancestors]
            labels = [row.custom_rating for row in chain] + [row.rating for row in chain]
            score = US_SCORES.get(next(filter(None, labels), ""), 99)
            if score <= US_SCORES[limit] and item.kind != "season":
                titles.add(item.title)
        return titles


class FakeJellyfin(FakeMediaServer):
    type, write_path = "jellyfin", "/Items/"
    TYPES = {"film": "Movie", "series": "Series", "season": "Season", "episode": "Episode"}
    OPTIONAL_FIELDS = {"Genres", "ProviderIds", "Tags", "Path", "CustomRating", "MediaSources"}
    LIST_EXCLUDED = {"Overview", "Trickplay"}

    def __init__(self):
        super().__init__()
        self.version, self.scores = "10.11.11", US_SCORES

    def build_response(self, request):
        if request.path == "/System/Info/Public":
            return FakeResponse(200, {"Version": self.version})
        if request.headers.get("Authorization") != f'MediaBrowser Token="{TOKEN}"':
            return FakeResponse(401)
        if request.path == "/Users":
            return build_json_response(self.list_users())
        if request.path == "/Localization/ParentalRatings":
            rows = [{"Name": name, "Value": value} for name, value in self.scores.items()]
            return build_json_response([{"Name": "Unrated"}, *rows])
        if request.method == "GET" and (match := re.fullmatch(r"/Items/(\w+)", request.path)):
            is_user = request.query.get("userId") == ADMIN_ID
            return self.get_item(match[1]) if is_user else FakeResponse(400)
        return self.route_common(request, request.path)

    def list_users(self):
        return [
            {"Id": "c1", "Policy": {"IsAdministrator": False}},
            {"Id": ADMIN_ID, "Policy": {"IsAdministrator": True}},
        ]

    def route_common(self, request, path):
        if path == "/Items":
            return self.list_items(request.query)
        if match := re.fullmatch(r"/Videos/(\w+)/source\1/Subtitles/(\d+)/Stream\.srt", path):
            content = self.items[match[1]].subtitles
            return FakeResponse(200, content) if match[2] == "5" else FakeResponse(500)
        if request.method == "POST" and (item := self.items.get(path.removeprefix("/Items/"))):
            return self.replace_item(item, request.json)
        return FakeResponse(404)

    def get_item(self, item_id):
        item = self.items.get(item_id)
        return FakeResponse(200, self.serialize(item)) if item else FakeResponse(404)

    def list_items(self, query):
        parent = self.items.get(query.get("parentId"))
        items = [
            item
            for item in sorted(self.items.values(), key=lambda item: item.title)
            if self.TYPES[item.kind] in query["includeItemTypes"].split(",")
            if parent is None or any(row is parent for row in item.ancestors)
            if query.get("recursive") == "true"
        ]
        fields, start = {*query.get("fields", "").split(",")}, int(query["startIndex"])
        excluded = (self.OPTIONAL_FIELDS - fields) | self.LIST_EXCLUDED
        excluded |= set() if "Settings" in fields else {"LockedFields", "LockData"}
        page = [
            {name: value for name, value in self.serialize(item).items() if name not in excluded}
            for item in items[start : start + min(int(query["limit"]), MAX_PAGE_SIZE)]
        ]
        return FakeResponse(200, {"Items": page, "TotalRecordCount": len(items)})

    def serialize(self, item):
        text = {"Type": "Subtitle", "Language": "eng", "IsTextSubtitleStream": True}
        streams = [
            text | {"Index": 2, "IsForced": True, "IsExternal": True},
            text | {"Index": 3, "IsTextSubtitleStream": False, "IsExternal": True},
            text | {"Index": 4, "Language": "spa", "IsExternal": True},
        ]
        if item.subtitles:
            streams.append(text | {"Index": 5, "IsExternal": not item.is_embedded})
        source = {
            "Id": f"source{item.id}",
            "Size": len(item.subtitles or ""),
            "MediaStreams": streams,
        }
        dto = {
            "Id": item.id,
            "Type": self.TYPES[item.kind],
            "Name": item.title,
            "Overview": item.overview,
            "ProductionYear": item.year,
            "RunTimeTicks": item.runtime_minutes and item.runtime_minutes * 600_000_000,
            "OfficialRating": item.rating or None,
            "CustomRating": item.custom_rating or None,
            "Tags": item.tags,
            "LockedFields": item.locks,
            "LockData": False,
            "ProviderIds": {"Imdb": item.imdb_id} if item.imdb_id else {},
            "Trickplay": {f"source{item.id}": {"320": {"Width": 320}}},
            "MediaSources": [source] if item.kind in ("film", "episode") else None,
            "SeriesId": item.ancestors[-1].id if item.parent else None,
            "SeasonId": item.parent.id if item.kind == "episode" else None,
            "ParentIndexNumber": item.season if item.kind == "episode" else None,
            "IndexNumber": item.episode if item.kind == "episode" else item.season,
        }
        return {name: value for name, value in dto.items() if value is not None}

    def replace_item(self, item, dto):
        if dto.get("Trickplay"):
            return FakeResponse(500, b"Error processing request.")
        self.replace_scalars(item, dto)
        if "Tags" not in dto or "ProviderIds" not in dto:
            return FakeResponse(400)
        added = [tag for tag in dto["Tags"] if tag not in item.tags]
        removed = [tag for tag in item.tags if tag not in dto["Tags"]]
        item.tags = dto["Tags"]
        for row in self.items.values():
            if any(ancestor is item for ancestor in row.ancestors):
                row.custom_rating = item.custom_rating
                row.rating = row.rating if "OfficialRating" in row.locks else item.rating
                row.tags = [tag for tag in dict.fromkeys(row.tags + added) if tag not in removed]
        return FakeResponse(204)

    def replace_scalars(self, item, dto):
        item.title, item.overview = dto.get("Name"), dto.get("Overview")
        item.year, item.imdb_id = dto.get("ProductionYear"), dto.get("ProviderIds", {}).get("Imdb")
        item.rating = dto.get("OfficialRating") or ""
        item.custom_rating = dto.get("CustomRating") or ""
        item.locks = dto.get("LockedFields", item.locks)
        if item.kind == "episode":
            item.season, item.episode = dto.get("ParentIndexNumber"), dto.get("IndexNumber")


class FakeEmby(FakeJellyfin):
    type = "emby"
    OPTIONAL_FIELDS = FakeJellyfin.OPTIONAL_FIELDS | {"ProductionYear", "OfficialRating"}

    def build_response(self, request):
        if request.headers.get("X-Emby-Token") != TOKEN:
            return FakeResponse(401)
        path = request.path.removeprefix("/emby") if request.path.startswith("/emby/") else ""
        if path == "/System/Info/Public":
            return FakeResponse(200, {"Version": "4.9.5.0"})
        if path == "/Users/Query":
            return FakeResponse(200, {"Items": self.list_users()})
        if match := re.fullmatch(rf"/Users/{ADMIN_ID}/Items/(\d+)", path):
            return self.get_item(match[1])
        if match := re.fullmatch(r"/Items/(\d+)/Tags/(Add|Delete)", path):
            item, names = self.items[match[1]], [tag["Name"] for tag in request.json["Tags"]]
            item.tags = [tag for tag in item.tags if tag not in names] + names * (match[2] == "Add")
            return FakeResponse(204)
        return self.route_common(request, path)

    def serialize(self, item):
        dto = super().serialize(item)
        del dto["Trickplay"]
        return dto | {"Tags": None, "TagItems": [{"Name": tag, "Id": 1} for tag in item.tags]}

    def replace_item(self, item, dto):
        self.replace_scalars(item, dto)
        item.tags = [tag["Name"] for tag in dto.get("TagItems", [])]
        return FakeResponse(200)


class FakePlex(FakeMediaServer):
    type, write_path = "plex", "/all"
    TYPES = {"film": ("1", "movie"), "series": ("2", "show"), "episode": ("4", "episode")}
    LOCK_NAMES = {"contentRating": "OfficialRating", "label": "Tags"}

    def build_response(self, request):
        if request.headers.get("X-Plex-Token") != TOKEN:
            return FakeResponse(401, b"<html><body><h1>401 Unauthorized</h1></body></html>")
        root, path = ElementTree.Element("MediaContainer"), request.path
        if path == "/":
            root.attrib |= {"machineIdentifier": "fake", "version": "1.43.1"}
        elif path == "/library/sections":
            for key, kind in enumerate(("movie", "show", "artist"), 1):
                add_element(root, "Directory", key=key, type=kind, title=kind)
        elif match := re.fullmatch(r"/library/sections/([12])/all", path):
            items = [
                item
                for item in self.items.values()
                if self.TYPES.get(item.kind, "3")[0] == request.query["type"]
                if (item.kind == "film") == (match[1] == "1")
            ]
            if request.method == "PUT":
                return self.edit_items(items, request.query)
            start = int(request.headers["X-Plex-Container-Start"])
            root.attrib |= {"totalSize": str(len(items)), "offset": str(start)}
            for item in items[start : start + MAX_PAGE_SIZE]:
                self.serialize(root, item, is_detailed=False)
        elif match := re.fullmatch(r"/library/metadata/([\d,]+)", path):
            if not {*match[1].split(",")} & {*self.items}:
                return FakeResponse(404)
            for key in match[1].split(","):
                self.serialize(root, self.items[key], is_detailed=True)
        elif match := re.fullmatch(r"/library/(streams|parts)/(\d+)(?:/1/file.mkv)?", path):
            item = self.items[match[2]]
            is_served = item.is_embedded == (match[1] == "parts")
            return FakeResponse(200, item.subtitles) if is_served else FakeResponse(501)
        else:
            return FakeResponse(404)
        return FakeResponse(200, ElementTree.tostring(root))

    def edit_items(self, items, query):
        # Without an id, every item of the type changes.
        for item in [item for item in items if item.id in query.get("id", item.id).split(",")]:
            if "contentRating.locked" in query:
                item.rating = query.get("contentRating.value", "")
            labels = [value for name, value in query.items() if re.match(r"label\[\d", name)]
            labels = [label[0].upper() + label[1:] for label in labels] or item.tags
            removed = query.get("label[].tag.tag-", "").split(",")
            item.tags = [label for label in labels if label not in removed]
            for name, lock in self.LOCK_NAMES.items():
                if value := query.get(f"{name}.locked"):
                    item.locks = [row for row in item.locks if row != lock] + [lock] * int(value)
        return FakeResponse(200)

    def serialize(self, root, item, is_detailed):
        element = add_element(
            root,
            "Directory" if item.kind == "series" else "Video",
            ratingKey=item.id,
            key=f"/library/metadata/{item.id}",
            type=self.TYPES[item.kind][1],
            title=item.title,
            year=item.year,
            contentRating=item.rating or None,
            duration=item.runtime_minutes and item.runtime_minutes * 60_000,
            grandparentRatingKey=item.ancestors[-1].id if item.parent else None,
            parentIndex=item.season,
            index=item.episode,
        )
        if item.imdb_id:
            add_element(element, "Guid", id=f"imdb://{item.imdb_id}")
        if not is_detailed:
            return
        for tag in item.tags:
            add_element(element, "Label", tag=tag)
        for name, lock in self.LOCK_NAMES.items():
            if lock in item.locks:
                add_element(element, "Field", name=name, locked=1)
        if item.subtitles:
            key, size = f"/library/parts/{item.id}/1/file.mkv", len(item.subtitles)
            part = add_element(add_element(element, "Media"), "Part", key=key, size=size)
            key = None if item.is_embedded else f"/library/streams/{item.id}"
            english = {"streamType": 3, "languageCode": "eng", "codec": "srt"}
            add_element(part, "Stream", **english, key="/library/streams/0", forced=1)
            add_element(part, "Stream", **english, key=key)


class FakeDirectory:
    type = "directory"
    ROOTS = {"film": "movie", "series": "tvshow", "episode": "episodedetails"}

    def __init__(self, root):
        self.root, self.items, self.nfo_paths = root, {}, {}
        self.arguments = ["--type", "directory", "--path", root]
        root.mkdir()
        (root / "README").touch()

    def add(self, title, series=None, **fields):
        item = Item(title, id=str(len(self.items)), parent=series, **fields)
        if series:
            item.kind = "episode"
            name = f"Season {item.season}/{series.title} S{item.season:02}E{item.episode:02}.nfo"
            path = self.nfo_paths[series.id].parent / name
        else:
            name = f"{title} ({item.year})" if item.year else title
            path = self.root / name / ("tvshow.nfo" if item.kind == "series" else f"{name}.nfo")
        self.items[item.id], self.nfo_paths[item.id] = item, path
        path.parent.mkdir(parents=True, exist_ok=True)
        root = ElementTree.Element(self.ROOTS[item.kind])
        values = {"title": title, "year": item.year, "mpaa": item.rating, "imdbid": item.imdb_id}
        values |= {"runtime": item.runtime_minutes, "tag": "Holiday"}
        values |= {"customrating": item.custom_rating}
        for name, value in values.items():
            if value:
                ElementTree.SubElement(root, name).text = str(value)
        ElementTree.indent(root)
        path.write_bytes(ElementTree.tostring(root))
        if item.kind != "series":
            path.with_suffix(".mkv").write_bytes(item.subtitles if item.is_embedded else b"")
        if item.subtitles and not item.is_embedded:
            self.edit(item, subtitles=item.subtitles)
        return item

    def get(self, item):
        root = ElementTree.parse(self.nfo_paths[item.id])
        return Item(
            root.findtext("title"),
            rating=root.findtext("mpaa", ""),
            custom_rating=root.findtext("customrating", ""),
            tags=[element.text for element in root.iterfind("tag")],
            locks=list(filter(None, root.findtext("lockedfields", "").split("|"))),
        )

    def edit(self, item, rating=None, subtitles=None, tags=None):
        path = self.nfo_paths[item.id]
        if subtitles is not None:
            path.with_suffix(".en.srt").write_bytes(subtitles)
            return
        tree = ElementTree.parse(path)
        root = tree.getroot()
        for name, values in {"mpaa": rating is not None and [rating], "tag": tags}.items():
            for element in root.findall(name) if values else ():
                root.remove(element)
            for value in values or ():
                ElementTree.SubElement(root, name).text = value
        tree.write(path)

    def dump(self):
        paths = sorted(path for path in self.root.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mode) for path in paths}

    def list_visible_titles(self, limit):
        items = map(self.get, self.items.values())
        return {row.title for row in items if US_SCORES.get(row.rating, 99) <= US_SCORES[limit]}


def add_element(parent, name, /, **attributes):
    values = {key: str(value) for key, value in attributes.items() if value is not None}
    return ElementTree.SubElement(parent, name, values)


def build_json_response(body):
    return FakeResponse(200, json.dumps(body).encode())
