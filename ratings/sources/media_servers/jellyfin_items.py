"""Parses the item objects of Jellyfin and Emby."""

import json
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import quote

from ratings.sources.media_servers.tracks import Track, select_track_paths
from ratings.sources.media_servers.types import (
    DescendantState,
    ItemKind,
    ItemState,
    MediaItem,
    filter_own_tags,
)

Dto = dict[str, Any]

ITEM_KINDS: dict[str, ItemKind] = {"Movie": "film", "Series": "series", "Episode": "episode"}
TICKS_PER_MINUTE = 600_000_000


def quote_id(item_id: str) -> str:
    return quote(item_id, safe="")


def get_tags(dto: Dto) -> list[str]:
    # Emby returns TagItems, and leaves Tags null.
    return dto.get("Tags") or [tag["Name"] for tag in dto.get("TagItems") or []]


def parse_descendant(dto: Dto) -> DescendantState:
    state = parse_state(dto)
    return DescendantState(state.rating, dto.get("CustomRating") or "", state.tags)


def parse_state(dto: Dto) -> ItemState:
    locks = dto.get("LockedFields") or ()
    tags = filter_own_tags(get_tags(dto))
    return ItemState(
        dto.get("OfficialRating") or "", tags, "OfficialRating" in locks, "Tags" in locks
    )


def parse_item(dto: Dto, season_rating: str) -> MediaItem:
    sources = dto.get("MediaSources") or []
    subtitles = select_track_paths(
        Track(
            f"/Videos/{quote_id(dto['Id'])}/{quote_id(source['Id'])}"
            f"/Subtitles/{int(stream['Index'])}/Stream.srt",
            stream.get("Language") or "",
            stream.get("Title") or "",
            bool(stream.get("IsForced")),
            bool(stream.get("IsExternal")),
        )
        for source in sources
        for stream in source.get("MediaStreams") or []
        if stream.get("Type") == "Subtitle" and stream.get("IsTextSubtitleStream")
    )
    # The server reports no size or modification time for a sidecar.
    files = [
        [source.get("Size"), [stream.get("Path") for stream in source.get("MediaStreams") or []]]
        for source in sources
    ]
    provider_ids = {key.lower(): value for key, value in (dto.get("ProviderIds") or {}).items()}
    return MediaItem(
        id=dto["Id"],
        kind=ITEM_KINDS[dto["Type"]],
        title=dto.get("Name") or "",
        state=parse_state(dto),
        names=tuple(filter(None, [dto.get("Name"), dto.get("OriginalTitle")])),
        file_name=PureWindowsPath(dto.get("Path") or "").stem,
        year=dto.get("ProductionYear"),
        imdb_id=provider_ids.get("imdb"),
        genres=tuple(dto.get("Genres") or ()),
        runtime_minutes=round((dto.get("RunTimeTicks") or 0) / TICKS_PER_MINUTE) or None,
        series_id=dto.get("SeriesId") or "",
        season=dto.get("ParentIndexNumber"),
        episode=dto.get("IndexNumber"),
        custom_rating=dto.get("CustomRating") or "",
        season_rating=season_rating,
        subtitles=subtitles,
        fingerprint=json.dumps(files),
    )
