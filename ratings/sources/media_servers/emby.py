"""Emby. Its API is Jellyfin's, except for authentication, users, tags and rating scores."""

from functools import cached_property
from typing import Any

from ratings.sources.media_servers.base import Adapter
from ratings.sources.media_servers.client import ServerClient
from ratings.sources.media_servers.jellyfin import JellyfinAdapter
from ratings.sources.media_servers.jellyfin_items import Dto, get_tags, quote_id
from ratings.sources.media_servers.types import merge_tags


class EmbyAdapter(JellyfinAdapter):
    unrated_hint = (
        "In Emby, open Settings > Users > the child > Parental Control, and select Movies and TV"
        " Shows under “Block items with no or unrecognized rating information”."
    )
    product = "Emby"
    listing_parameters = {
        "GroupItemsIntoCollections": "false",
        "fields": JellyfinAdapter.listing_parameters["fields"] + ",ProductionYear,OfficialRating",
    }

    # Emby scores a rank, not an age, so labels are written as they are.
    recognizes_rating = Adapter.recognizes_rating
    format_rating = Adapter.format_rating

    @cached_property
    def client(self) -> ServerClient:
        base_url = self.location.removesuffix("/emby") + "/emby"
        return ServerClient(base_url, {"X-Emby-Token": self.token})

    def fetch_users(self) -> list[Dto]:
        return self.fetch_json("/Users/Query", dict).get("Items", [])

    def fetch_item_json(self, quoted_id: str) -> Dto:
        return self.fetch_json(f"/Users/{quote_id(self.admin_id)}/Items/{quoted_id}", dict)

    def post_item(self, dto: Dto, own_tags: frozenset[str], **changes: Any) -> None:
        path, existing = f"/Items/{quote_id(dto['Id'])}", get_tags(dto)
        self.client.fetch_body("POST", path, json=dto | changes)
        merged = merge_tags(existing, own_tags)
        tag_changes = {"Delete": {*existing} - {*merged}, "Add": {*merged} - {*existing}}
        for action, names in tag_changes.items():
            if names:
                body = {"Tags": [{"Name": name} for name in sorted(names)]}
                self.client.fetch_body("POST", f"{path}/Tags/{action}", json=body)
