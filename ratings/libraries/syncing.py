"""The operations on a library that the command and the admin share."""

from collections.abc import Callable, Generator
from contextlib import contextmanager

from django.conf import settings
from django.utils import timezone
from filelock import FileLock, Timeout

from ratings.libraries.journal import Journal, JournalResult
from ratings.libraries.preview import preview_library
from ratings.models.libraries import Library, LibrarySync
from ratings.sources.errors import SourceError


class LibrarySession:
    """Exclusive access to one library. Create it with `open_session`."""

    def __init__(
        self, library: Library, on_progress: Callable[[str], None], is_parallel: bool
    ) -> None:
        self.library, self.on_progress, self.is_parallel = library, on_progress, is_parallel
        self.adapter = library.connection.create_adapter()
        self.journal = Journal(library, self.adapter, on_progress)

    def build_preview(self) -> None:
        preview_library(self.library, self.adapter, self.on_progress, self.is_parallel)

    def apply_preview(self) -> JournalResult:
        """Write the selected proposals of the last preview. Recover the journal before that."""
        self.journal.apply_proposals()
        Library.objects.filter(pk=self.library.pk).update(last_sync_at=timezone.now())
        return self.journal.outcome

    def undo_sync(self, sync: LibrarySync) -> JournalResult:
        # A scheduled sync would repeat the writes, and the last preview no longer holds.
        Library.objects.filter(pk=self.library.pk).update(last_sync_at=None, previewed_at=None)
        self.journal.undo_sync(sync)
        return self.journal.outcome


@contextmanager
def open_session(
    library: Library, on_progress: Callable[[str], None], *, is_parallel: bool = False
) -> Generator[LibrarySession]:
    """Lock `library`. `is_parallel` allows child processes, which a Celery worker cannot have."""
    try:
        lock = FileLock(settings.DATA_DIR / f"library-{library.pk}.lock").acquire(blocking=False)
    except Timeout as error:
        raise SourceError(f"Another sync of {library} is running.") from error
    with lock:
        yield LibrarySession(library, on_progress, is_parallel)


def find_last_sync(library: Library) -> LibrarySync | None:
    return library.syncs.exclude(writes=None).order_by("pk").last()
