import logging
import sqlite3
from contextlib import closing

from ratings.backup.diagnosis import StorageErrorFilter


def test_only_a_storage_failure_is_logged_without_its_traceback(caplog, monkeypatch):
    monkeypatch.setattr(caplog.handler, "filters", [StorageErrorFilter()])
    with closing(sqlite3.connect(":memory:")) as database:
        for script in ("PRAGMA max_page_count=1; CREATE TABLE example (id)", "SELECT missing"):
            try:
                database.executescript(script)
            except sqlite3.Error:
                logging.getLogger(__name__).exception("%s failed", "A job")
    disk_full, other = caplog.records
    assert disk_full.exc_info is None and "Free some space" in disk_full.getMessage()
    assert other.exc_info
