"""Jellyfin. A POST replaces the whole item, so every write starts from a fresh GET."""

import json
from collections.abc import Generator, Iterator
from functools import cached_property, partial
from typing import Any

from ml.scripts.limits import MAX_SCRIPT_BYTES
from ratings.sources.errors import AuthenticationError, SourceError
from ratings.sources.http import RequestLimits
from ratings.sources.media_servers.base import Adapter, require_unchanged
from ratings.sources.media_servers.client import ServerClient
from ratings.sources.media_servers.jellyfin_items import (
    ITEM_KINDS,
    Dto,
    get_tags,
    parse_descendant,
    parse_item,
    parse_state,
    quote_id,
)
from ratings.sources.media_servers.labels import US_SCORES
from ratings.sources.media_servers.types import (
    DescendantState,
    ItemNotFoundError,
    ItemState,
    Listing,
    MediaItem,
    Snapshot,
    SubtitleSource,
    merge_tags,
)

PAGE_SIZE = 200
# The first request for an embedded track extracts every track, for up to 30 minutes.
SUBTITLE_LIMITS = RequestLimits(MAX_SCRIPT_BYTES, 1800, 1860)


class JellyfinAdapter(Adapter):
    unrated_hint = (
        "In Jellyfin, open Dashboard > Users > the child > Parental Control, and select Movies and"
        " Shows under “Block items with no or unrecognized rating information”."
    )
    product = "Jellyfin"
    listing_parameters = {
        "collapseBoxSetItems": "false",
        "fields": "Genres,ProviderIds,Tags,Path,CustomRating,MediaSources,Settings,OriginalTitle",
    }

    @cached_property
    def client(self) -> ServerClient:
        return ServerClient(self.location, {"Authorization": f'MediaBrowser Token="{self.token}"'})

    def test_connection(self) -> str:
        version, _ = self._version, self.admin_id
        page = self._fetch_page("Movie,Series,Episode", startIndex=0, limit=1)
        return f"{self.product} {version} with {page['TotalRecordCount']:,} items"

    def list_items(self) -> Iterator[Listing]:
        season_ratings = {
            dto["Id"]: rating
            for dto in self._list_dtos("Season")
            if (rating := dto.get("CustomRating") or dto.get("OfficialRating"))
        }
        for dto in self._list_dtos("Movie,Series,Episode"):
            # A virtual item is a missing or unaired episode.
            if dto.get("Type") in ITEM_KINDS and dto.get("LocationType") != "Virtual":
                season_rating = season_ratings.get(dto.get("SeasonId"), "")
                yield Listing(dto["Id"], partial(parse_item, dto, season_rating))

    def open_subtitles(self, item: MediaItem) -> Generator[SubtitleSource]:
        for (path,) in item.subtitles:
            yield self.client.fetch_body("GET", path, SUBTITLE_LIMITS)

    def read_snapshot(self, item: MediaItem) -> Snapshot:
        state = parse_state(self._fetch_item(item.id))
        return Snapshot(state, descendants=self._fetch_descendants(item, "Season,Episode"))

    def write_state(
        self, item: MediaItem, current: Snapshot, state: ItemState, original: Snapshot | None = None
    ) -> None:
        dto = self._fetch_item(item.id)
        require_unchanged(parse_state(dto), current.state)
        locks = state.merge_locks(dto.get("LockedFields") or [])
        self.post_item(dto, state.tags, OfficialRating=state.rating or None, LockedFields=locks)
        self.recover_write(item, current)

    def recover_write(self, item: MediaItem, before: Snapshot) -> None:
        """Restore the seasons and episodes to which the server copied the series' fields."""
        if not before.descendants:
            return
        ancestors = [parse_descendant(self._fetch_item(item.id))]
        # Posting a season overwrites its episodes in turn, so they are listed afterwards.
        for item_type in ("Season", "Episode"):
            for item_id, actual in self._fetch_descendants(item, item_type).items():
                saved = before.descendants.get(item_id, actual)
                # A value that no ancestor has was not copied: a person set it.
                is_copy = actual.rating in {ancestor.rating for ancestor in ancestors}
                is_custom_copy = actual.custom_rating in {row.custom_rating for row in ancestors}
                rating = (saved if is_copy else actual).rating
                custom_rating = (saved if is_custom_copy else actual).custom_rating
                if DescendantState(rating, custom_rating, saved.tags) != actual:
                    self.post_item(
                        self._fetch_item(item_id),
                        saved.tags,
                        OfficialRating=rating or None,
                        CustomRating=custom_rating or None,
                    )
            if item_type == "Season":
                ancestors += self._fetch_descendants(item, item_type).values()

    def recognizes_rating(self, text: str) -> bool:
        if text in self._scores:
            return True
        # Before version 12, Plex's "gb/15" format is unrated.
        is_split = self._version.partition(".")[0] not in ("10", "")
        if text[2:3] == "/" and not is_split:
            return False
        return super().recognizes_rating(text)

    def format_rating(self, label: str) -> str:
        scores, age = self._scores, US_SCORES[label]
        is_us_table = not scores or {"PG-13", "NC-17", "TV-MA"} <= scores.keys()
        # G, PG and R are other countries' labels too: PG scores 15 in Australia.
        is_us_only = "-" in label and label not in scores
        return label if is_us_table or is_us_only or scores.get(label) == age else str(age)

    @cached_property
    def admin_id(self) -> str:
        for user in self.fetch_users():
            if (user.get("Policy") or {}).get("IsAdministrator"):
                return str(user["Id"])
        raise AuthenticationError("The server lists no administrator. Use an API key.")

    def fetch_users(self) -> list[Dto]:
        return self.fetch_json("/Users", list)

    def fetch_item_json(self, quoted_id: str) -> Dto:
        return self.fetch_json(f"/Items/{quoted_id}", dict, userId=self.admin_id)

    def post_item(self, dto: Dto, own_tags: frozenset[str], **changes: Any) -> None:
        # Before version 12, a missing Tags or ProviderIds is rejected after a partial write.
        body = {"ProviderIds": {}, **dto, **changes}
        body["Tags"] = merge_tags(get_tags(dto), own_tags)
        body.pop("Trickplay", None)  # causes HTTP 500
        self.client.fetch_body("POST", f"/Items/{quote_id(dto['Id'])}", json=body)

    def fetch_json[Body](self, path: str, expected_type: type[Body], **parameters: Any) -> Body:
        content = self.client.fetch_body("GET", path, params=parameters)
        try:
            body = json.loads(content)
        except ValueError:
            body = None
        if not isinstance(body, expected_type):
            raise self._build_protocol_error()
        return body

    def _build_protocol_error(self) -> SourceError:
        return SourceError(f"The response is not {self.product}'s. Check the URL and the type.")

    @cached_property
    def _version(self) -> str:
        return str(self.fetch_json("/System/Info/Public", dict).get("Version", ""))

    @cached_property
    def _scores(self) -> dict[str, int]:
        """The labels of the server's country."""
        try:
            rows = self.fetch_json("/Localization/ParentalRatings", list)
        except ItemNotFoundError:
            return {}
        return {row["Name"]: row["Value"] for row in rows if row.get("Value") is not None}

    def _fetch_item(self, item_id: str) -> Dto:
        dto = self.fetch_item_json(quote_id(item_id))
        if dto.get("Id") != item_id:
            raise self._build_protocol_error()
        return dto

    def _fetch_page(self, types: str, **parameters: Any) -> Dto:
        parameters |= self.listing_parameters
        page = self.fetch_json(
            "/Items", dict, recursive="true", includeItemTypes=types, **parameters
        )
        if not {"Items", "TotalRecordCount"} <= page.keys():
            raise self._build_protocol_error()
        return page

    def _list_dtos(self, types: str, **filters: str) -> Iterator[Dto]:
        # Many episodes share a name, and an ambiguous order would skip items between pages.
        filters["sortBy"] = "SortName,DateCreated"
        offset, total = 0, 1
        while offset < total:
            page = self._fetch_page(types, startIndex=offset, limit=PAGE_SIZE, **filters)
            yield from page["Items"]
            offset += len(page["Items"])
            total = page["TotalRecordCount"] if page["Items"] else 0

    def _fetch_descendants(self, item: MediaItem, types: str) -> dict[str, DescendantState]:
        dtos = self._list_dtos(types, parentId=item.id) if item.kind == "series" else ()
        return {dto["Id"]: parse_descendant(dto) for dto in dtos}
