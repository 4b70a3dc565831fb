"""Plex, through plexapi."""

import shutil
import tempfile
from collections.abc import Generator, Iterator
from functools import cached_property, partial
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace
from typing import Any
from xml.etree.ElementTree import ParseError

from plexapi import BASE_HEADERS
from plexapi.server import PlexServer
from plexapi.utils import joinArgs, searchType

from ml.scripts.limits import MAX_SCRIPT_BYTES
from ratings.sources.errors import SourceError
from ratings.sources.http import RequestLimits
from ratings.sources.media_servers.base import Adapter, require_unchanged
from ratings.sources.media_servers.client import ServerClient
from ratings.sources.media_servers.labels import is_us_label
from ratings.sources.media_servers.tracks import Track, select_track_paths
from ratings.sources.media_servers.types import (
    ItemError,
    ItemKind,
    ItemNotFoundError,
    ItemState,
    Listing,
    MediaItem,
    Snapshot,
    SubtitleSource,
    filter_own_tags,
    merge_tags,
)

PAGE_SIZE = 100
MAX_VIDEO_BYTES = 20 * 10**9
SUBTITLE_LIMITS = RequestLimits(MAX_SCRIPT_BYTES, 30, 120)
_KINDS: dict[str, ItemKind] = {"movie": "film", "show": "series", "episode": "episode"}
_TYPES_BY_SECTION = {"movie": ["movie"], "show": ["show", "episode"]}
_BITMAP_CODECS = {"pgs", "vobsub", "dvd_subtitle", "dvb_subtitle", "hdmv_pgs_subtitle", "idx"}


class _PlexSession:
    """Replaces plexapi's requests.Session, which follows redirects and has no size limit."""

    def __init__(self, client: ServerClient) -> None:
        self.client = client

    def get(self, url: str, **options: Any) -> SimpleNamespace:
        return self._send_request("GET", url, **options)

    def put(self, url: str, **options: Any) -> SimpleNamespace:
        return self._send_request("PUT", url, **options)

    def _send_request(self, method: str, url: str, **options: Any) -> SimpleNamespace:
        body = self.client.fetch_body(method, url.removeprefix(self.client.base_url), **options)
        return SimpleNamespace(status_code=200, text=body.decode(errors="replace"))


class PlexAdapter(Adapter):
    unrated_hint = (
        "In Plex, open Settings > Manage Library Access > the child > Restrictions, and allow only"
        " the listed ratings instead of excluding some. Then check that unrated items are hidden."
    )

    @cached_property
    def client(self) -> ServerClient:
        return ServerClient(self.location, {**BASE_HEADERS, "X-Plex-Token": self.token})

    def test_connection(self) -> str:
        titles = ", ".join(section.get("title", "") for section in self._list_sections())
        return f"Plex {self._server.version} with the sections: {titles or 'none'}"

    def list_items(self) -> Iterator[Listing]:
        for section in self._list_sections():
            for plex_type in _TYPES_BY_SECTION[section.get("type")]:
                for keys in self._list_key_pages(section.get("key"), plex_type):
                    # A listing has no streams, labels or locks.
                    for video in self._fetch_videos(keys):
                        load_item = partial(_parse_item, video, section.get("key"))
                        yield Listing(str(video.ratingKey), load_item)

    def open_subtitles(self, item: MediaItem) -> Generator[SubtitleSource]:
        for (path,) in item.subtitles:
            if path.startswith("/library/streams/"):
                parameters = {"encoding": "utf-8", "format": "srt"}
                yield self.client.fetch_body("GET", path, SUBTITLE_LIMITS, params=parameters)
                continue
            # Plex does not serve embedded tracks, so the video itself is downloaded.
            with tempfile.TemporaryDirectory(prefix="matinee-plex-") as directory:
                yield [self._download_video(path, Path(directory))]

    def read_snapshot(self, item: MediaItem) -> Snapshot:
        return Snapshot(_parse_state(self._fetch_video(item)))

    def write_state(
        self, item: MediaItem, current: Snapshot, state: ItemState, original: Snapshot | None = None
    ) -> None:
        video = self._fetch_video(item)
        require_unchanged(_parse_state(video), current.state)
        existing = [label.tag for label in video.labels]
        labels = merge_tags(existing, state.tags)
        edits = {
            "type": searchType(video.type),
            "id": video.ratingKey,
            "contentRating.value": state.rating,
            "contentRating.locked": int(state.is_rating_locked),
            "label.locked": int(state.are_tags_locked),
            **{f"label[{index}].tag.tag": label for index, label in enumerate(labels)},
        }
        if removed := [label for label in existing if label not in labels]:
            edits["label[].tag.tag-"] = ",".join(removed)
        path = f"/library/sections/{int(item.locator)}/all{joinArgs(edits)}"
        self._fetch_xml(path, method=_PlexSession(self.client).put)

    def recognizes_rating(self, text: str) -> bool:
        # Restrictions list exact labels. Other countries' are stored as "de/12".
        return is_us_label(text) or (text[2:3] == "/" and text[:2].isalpha())

    @cached_property
    def _server(self) -> PlexServer:
        try:
            server = PlexServer(self.location, self.token, _PlexSession(self.client))
        except ParseError, AttributeError:
            server = None
        if server is None or not getattr(server, "machineIdentifier", None):
            raise SourceError("The response is not Plex's. Check the URL and the type.")
        return server

    def _fetch_xml(self, path: str, **options: Any) -> Any:
        try:
            return self._server.query(path, **options)
        except ParseError as error:
            raise SourceError("The server's response is not valid XML.") from error

    def _list_sections(self) -> list[Any]:
        sections = self._fetch_xml("/library/sections")
        return [section for section in sections if section.get("type") in _TYPES_BY_SECTION]

    def _list_key_pages(self, section: str, plex_type: str) -> Iterator[list[str]]:
        # plexapi's own paging skips items if the server returns a shorter page than requested.
        path = f"/library/sections/{int(section)}/all?type={searchType(plex_type)}&includeGuids=1"
        offset, total = 0, 1
        while offset < total:
            headers = {
                "X-Plex-Container-Start": f"{offset}",
                "X-Plex-Container-Size": f"{PAGE_SIZE}",
            }
            page = self._fetch_xml(path, headers=headers)
            if not len(page):
                return
            yield [element.get("ratingKey") for element in page if element.get("ratingKey")]
            offset, total = offset + len(page), int(page.get("totalSize", 0))

    def _fetch_videos(self, keys: list[str]) -> list[Any]:
        if not keys:
            return []
        path = f"/library/metadata/{','.join(str(int(key)) for key in keys)}?includeGuids=1"
        videos = self._server.findItems(self._fetch_xml(path), initpath=path)
        for video in videos:
            video._autoReload = False  # or reading an empty attribute would send a request
        return [video for video in videos if video.type in _KINDS]

    def _fetch_video(self, item: MediaItem) -> Any:
        # An edit without an id changes every item of the section.
        videos = self._fetch_videos([item.id]) if item.id.isdecimal() else []
        if [str(video.ratingKey) for video in videos] != [item.id]:
            raise ItemNotFoundError(f"Plex has no item with the id {item.id!r}.")
        return videos[0]

    def _download_video(self, path: str, directory: Path) -> Path:
        # Each worker process may be downloading, so one video gets a fraction of the free space.
        max_bytes = min(MAX_VIDEO_BYTES, shutil.disk_usage(directory).free // 4)
        limits, video_path = RequestLimits(max_bytes, 60, 3600), directory / "video.mkv"
        try:
            with (
                self.client.stream_body("GET", path, limits) as chunks,
                video_path.open("wb") as file,
            ):
                file.writelines(chunks)
        except OSError as error:
            raise ItemError(f"The video cannot be saved: {error.strerror}.") from error
        return video_path


def _parse_state(video: Any) -> ItemState:
    locks = {field.name for field in video.fields if field.locked}
    tags = filter_own_tags([label.tag for label in video.labels])
    return ItemState(video.contentRating or "", tags, "contentRating" in locks, "label" in locks)


def _parse_item(video: Any, section: str) -> MediaItem:
    parts = [part for media in getattr(video, "media", []) for part in media.parts]
    tracks = [
        Track(
            stream.key or part.key,
            stream.languageCode or stream.languageTag or "",
            stream.title or "",
            bool(stream.forced),
            bool(stream.key),
        )
        for part in parts
        for stream in part.subtitleStreams()
        if stream.codec not in _BITMAP_CODECS and (stream.key or part.key).startswith("/library/")
    ]
    guids = [guid.id.partition("://") for guid in video.guids]
    is_episode = video.type == "episode"
    return MediaItem(
        id=str(video.ratingKey),
        kind=_KINDS[video.type],
        title=video.title or "",
        state=_parse_state(video),
        names=tuple(filter(None, [video.title, getattr(video, "originalTitle", None)])),
        file_name=" ".join(
            [PureWindowsPath(part.file or "").stem for part in parts[:1]]
            + [getattr(video, "editionTitle", None) or ""]
        ),
        year=video.year,
        imdb_id=next((value for scheme, _, value in guids if scheme == "imdb"), None),
        genres=tuple(genre.tag for genre in getattr(video, "genres", [])),
        runtime_minutes=round((video.duration or 0) / 60_000) or None,
        series_id=str(video.grandparentRatingKey or "") if is_episode else "",
        season=video.parentIndex if is_episode else None,
        episode=video.index if is_episode else None,
        locator=section,
        subtitles=select_track_paths(tracks),
        fingerprint=str([part.size for part in parts]),
    )
