"""The production web server."""

import socket
from typing import Any

import psutil
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from ratings.management.http_channel import MAX_CONNECTIONS, BoundedChannel

IDLE_TIMEOUT_SECONDS = 20


def create_web_server(host: str, port: int) -> Any:
    """Create and bind the server, so that a port in use is reported before workers start."""
    proxy_options: dict[str, Any] = {
        "trusted_proxy": "*",
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }
    server: Any = create_server(
        get_wsgi_application(),
        host=host,
        port=port,
        threads=8,
        # Above MAX_CONNECTIONS, so that a new connection is accepted and evicts an idle one.
        connection_limit=MAX_CONNECTIONS + 20,
        channel_timeout=IDLE_TIMEOUT_SECONDS,
        cleanup_interval=2,
        recv_bytes=64 * 1024,
        # Waitress refuses a body of exactly its limit.
        max_request_body_size=settings.MAX_REQUEST_BYTES + 1,
        # Larger bodies would be spooled to a temporary file, and they may hold a user's script.
        inbuf_overflow=2 * settings.MAX_REQUEST_BYTES,
        outbuf_overflow=2 * settings.MAX_REQUEST_BYTES,
        ident="Matinee",
        **(proxy_options if settings.HTTPS_URL else {}),
    )
    server.channel_class = BoundedChannel
    return server


def get_network_hosts() -> list[str]:
    """Return this machine's non-loopback IPv4 addresses, followed by its hostnames."""
    addresses = [
        address.address
        for interface in psutil.net_if_addrs().values()
        for address in interface
        if address.family == socket.AF_INET and not address.address.startswith("127.")
    ]
    hostname = socket.gethostname().lower().removesuffix(".local")
    return [*addresses, hostname, f"{hostname}.local"]
