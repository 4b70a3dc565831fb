"""Adapters that read and write media libraries: Jellyfin, Emby, Plex and NFO directories."""
