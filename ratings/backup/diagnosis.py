"""Recognizes a corrupt database and a full disk, and names the remedy of each."""

import errno
import logging
import sqlite3
from collections.abc import Iterator

CORRUPTION_MESSAGE = (
    "The database is damaged. Stop Matinee and run `matinee restore FILE --replace` with a backup."
)
DISK_FULL_MESSAGE = "The disk is full or failing. Free some space and try again."


def diagnose_storage_error(error: BaseException) -> str | None:
    """Return the cause and remedy of `error`, or None if it is not a storage failure."""
    # The rollback after a failed write often raises a second error, which hides the first.
    for cause in _iterate_causes(error):
        sqlite_code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        postgres_code = getattr(cause, "pgcode", None)
        if sqlite_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return CORRUPTION_MESSAGE
        if postgres_code in ("XX001", "XX002"):  # data_corrupted, index_corrupted
            return CORRUPTION_MESSAGE
        if (
            sqlite_code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
            or postgres_code == "53100"  # disk_full
            or getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        ):
            return DISK_FULL_MESSAGE
    return None


class StorageErrorFilter(logging.Filter):
    """Replaces the traceback of a storage failure, as in a worker, with its cause and remedy."""

    def filter(self, record: logging.LogRecord) -> bool | logging.LogRecord:
        error = record.exc_info[1] if record.exc_info else None
        if not (error and (diagnosis := diagnose_storage_error(error))):
            return True
        message = f"{record.getMessage()}: {error}. {diagnosis}"
        changes = {"msg": message, "args": None, "exc_info": None, "exc_text": None}
        return logging.makeLogRecord(vars(record) | changes)


def _iterate_causes(error: BaseException | None) -> Iterator[BaseException]:
    seen_ids = set()
    while error is not None and id(error) not in seen_ids:
        seen_ids.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
