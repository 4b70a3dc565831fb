import logging
import threading
from collections.abc import Callable

from django.db import Error, connection

logger = logging.getLogger(__name__)


class PeriodicWriter(threading.Thread):
    """Calls `write` periodically, despite database errors, until its `with` block exits."""

    def __init__(self, write: Callable[[], None], interval_seconds: float) -> None:
        super().__init__(daemon=True)
        self.write, self.interval_seconds, self.stopped = write, interval_seconds, threading.Event()

    def run(self) -> None:
        while not self.stopped.wait(self.interval_seconds):
            try:
                self.write()
            except Error as error:
                logger.warning("The database is unavailable: %s", error)
            finally:
                connection.close()

    def __enter__(self) -> None:
        self.start()

    def __exit__(self, *_: object) -> None:
        self.stopped.set()
        self.join()
