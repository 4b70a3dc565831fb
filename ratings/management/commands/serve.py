import os
import signal
from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from ratings.management.base import DatabaseCommand, acquire_serve_lock
from ratings.management.supervision import CelerySupervisor
from ratings.management.web_server import create_web_server, get_network_hosts
from ratings.web.accounts.first_admin import create_first_admin_path


class Command(DatabaseCommand):
    help = "Run the web server, the workers and the schedule until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--network", action="store_true", help="Let other devices on this network connect."
        )
        parser.add_argument(
            "--web-only", action="store_true", help="The workers and the schedule run elsewhere."
        )

    def handle(self, *, port: int, network: bool, web_only: bool, **_: Any) -> None:
        try:
            server = create_web_server("0.0.0.0" if network else "127.0.0.1", port)
        except (OSError, ValueError) as error:
            raise CommandError(f"Cannot listen on port {port} ({error}). Try --port.") from error
        hosts = get_network_hosts() if network else []
        settings.ALLOWED_HOSTS += hosts

        for signal_number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signal_number, _handle_stop_signal)
        with ExitStack() as stack:
            if not web_only:
                stack.enter_context(acquire_serve_lock())
                stack.enter_context(CelerySupervisor())
            self.print_startup_message(server.effective_port, hosts)
            server.run()
        self.stdout.write("Matinee has stopped.")

    def print_startup_message(self, port: int, hosts: list[str]) -> None:
        url = settings.HTTPS_URL or f"http://127.0.0.1:{port}"
        self.stdout.write(f"Matinee is at {url}/ and keeps its data in {settings.DATA_DIR}")
        if hosts and not settings.HTTPS_URL:
            self.stdout.write(f"Other devices reach it at http://{hosts[0]}:{port}/")
        if path := create_first_admin_path():
            self.stdout.write(f"Create the first admin with this one-time link:\n  {url}{path}")
        if os.geteuid() == 0:
            self.stdout.write("Matinee is running as root. Run it as an unprivileged user instead.")
        self.stdout.write("Press Ctrl-C to stop.")
        self.stdout.flush()


def _handle_stop_signal(*_: object) -> None:
    """Exit `server.run()`, and ignore further signals so that they cannot interrupt cleanup."""
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, signal.SIG_IGN)
    raise SystemExit
