import socket
from typing import Any

from django.core.management import BaseCommand, CommandError

from ratings.management.base import convert_storage_errors
from ratings.models import Worker


class Command(BaseCommand):
    help = "Fail unless a worker or the schedule on this host is alive. For health checks."
    requires_system_checks: list[str] = []

    @convert_storage_errors()
    def handle(self, **_: Any) -> None:
        if not Worker.objects.alive().filter(name__endswith=f"@{socket.gethostname()}").exists():
            raise CommandError("Nothing on this host has sent a heartbeat lately.")
