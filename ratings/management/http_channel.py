"""A waitress connection with server-wide limits on idle connections and buffered bodies."""

import socket
from contextlib import suppress
from typing import Any

from waitress.channel import HTTPChannel
from waitress.utilities import Error, RequestEntityTooLarge

from ratings.web.errors import BUFFER_FULL_HEADER

MAX_CONNECTIONS = 480
# Request bodies stay in memory, so their total is limited. A lookup is below the exempt size.
MAX_BUFFERED_BYTES = 256 * 1024 * 1024
EXEMPT_BODY_BYTES = 256 * 1024


class BufferFullError(Error):
    """The bodies of all connections together exceed MAX_BUFFERED_BYTES."""


class BoundedChannel(HTTPChannel):
    server: Any
    request: Any
    has_unread_body = False

    def __init__(self, server: Any, *args: Any, **kwargs: Any) -> None:
        if len(server.active_channels) >= MAX_CONNECTIONS:
            _close_longest_idle_channel(server)
        super().__init__(server, *args, **kwargs)

    def received(self, data: bytes) -> bool:
        request = self.request
        is_large = request and request.body_bytes_received > EXEMPT_BODY_BYTES
        if is_large and _count_buffered_bytes(self.server) > MAX_BUFFERED_BYTES:
            request.error, request.completed = BufferFullError(""), True
        return super().received(data)

    def service(self) -> None:
        """Pass a refused request to Django without its body, so that it gets the usual error."""
        request: Any = self.requests[0]
        if isinstance(request.error, RequestEntityTooLarge | BufferFullError):
            if isinstance(request.error, BufferFullError):
                request.headers[BUFFER_FULL_HEADER] = "1"
            # A chunked request declares no length.
            request.headers.setdefault("CONTENT_LENGTH", str(request.body_bytes_received))
            request.close()
            request.error = request.body_rcv = None
            request.body_bytes_received = 0
            request.connection_close = self.has_unread_body = True
        super().service()

    def handle_write(self) -> None:
        if not (self.has_unread_body and self.close_when_flushed):
            super().handle_write()
            return
        # Closing with unread data resets the connection, and the client may lose the response.
        # Half-close instead; waitress discards the rest of the body until the client closes.
        self.close_when_flushed = False
        super().handle_write()
        if self.total_outbufs_len:
            self.close_when_flushed = True
        elif self.socket:
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)


def _close_longest_idle_channel(server: Any) -> None:
    idle_channels = [channel for channel in server.active_channels.values() if not channel.requests]
    if idle_channels:
        min(idle_channels, key=lambda channel: channel.last_activity).handle_close()


def _count_buffered_bytes(server: Any) -> int:
    return sum(
        request.body_bytes_received
        for channel in list(server.active_channels.values())
        for request in (channel.request, *channel.requests)
        if request
    )
