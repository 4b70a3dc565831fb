"""Creates the adapter for a library type."""

from typing import NamedTuple

lazy from ratings.sources.media_servers.base import Adapter
lazy from ratings.sources.media_servers.directory import DirectoryAdapter
lazy from ratings.sources.media_servers.emby import EmbyAdapter
lazy from ratings.sources.media_servers.jellyfin import JellyfinAdapter
lazy from ratings.sources.media_servers.plex import PlexAdapter


class Connection(NamedTuple):
    """An adapter's arguments. Picklable, so that worker processes fetch their own subtitles."""

    type: str
    location: str
    token: str

    def __repr__(self) -> str:
        return f"Connection({self.type!r}, {self.location!r})"

    def create_adapter(self) -> Adapter:
        # Not a dict, which would import every adapter.
        match self.type:
            case "jellyfin":
                return JellyfinAdapter(self.location, self.token)
            case "emby":
                return EmbyAdapter(self.location, self.token)
            case "plex":
                return PlexAdapter(self.location, self.token)
        return DirectoryAdapter(self.location, self.token)
