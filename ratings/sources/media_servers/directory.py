"""A directory of videos, whose ratings are kept in NFO files."""

import hashlib
import os
import stat
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ml.scripts.limits import read_bounded
from ml.scripts.nfo import MAX_NFO_BYTES
from ratings.sources.errors import SourceError
from ratings.sources.media_servers.base import Adapter, require_unchanged
from ratings.sources.media_servers.nfo_editing import ROOT_NAMES, NfoDocument, format_element
from ratings.sources.media_servers.types import (
    ItemError,
    ItemNotFoundError,
    ItemState,
    Listing,
    MediaItem,
    Snapshot,
    SubtitleSource,
)
lazy from ratings.sources.media_servers.directory_items import decode_path, list_directory


class DirectoryAdapter(Adapter):
    unrated_hint = (
        "In the server that reads these NFO files, block items with no rating in the child's"
        " profile. Kodi has no age limit, so filter by Matinee's tags in a smart playlist."
    )
    write_batch_size = 100

    def test_connection(self) -> str:
        self._check_root()
        access = "writable" if os.access(self.location, os.W_OK) else "read-only"
        return f"a {access} directory"

    def list_items(self) -> Iterator[Listing]:
        self._check_root()
        return list_directory(Path(self.location))

    def compute_revision(self) -> str:
        # Ten times faster than matching sidecars to videos.
        self._check_root()
        digest, directories = hashlib.blake2b(digest_size=16), [os.fsencode(self.location)]
        while directories:
            entries = []
            with suppress(OSError):
                entries = list(os.scandir(directories.pop()))
            for entry in entries:
                digest.update(entry.path)
                if entry.is_dir(follow_symlinks=False):
                    directories.append(entry.path)
                    continue
                with suppress(OSError):
                    status = entry.stat()
                    fields = status.st_size, status.st_mtime_ns, status.st_ctime_ns
                    digest.update(b"%d %d %d" % fields)
        return digest.hexdigest()

    def open_subtitles(self, item: MediaItem) -> Generator[SubtitleSource]:
        for discs in item.subtitles:
            paths = [Path(self.location, decode_path(disc)) for disc in discs]
            # Checked here, so that an I/O error is retried and not cached as an unreadable file.
            with _translate_errors(paths[0], "read"):
                for path in paths:
                    path.open("rb").close()
            yield paths

    def read_snapshot(self, item: MediaItem) -> Snapshot:
        content = self._read_nfo(self._resolve_nfo_path(item))
        return Snapshot(_parse_document(content, item).read_state(), content)

    def write_state(
        self, item: MediaItem, current: Snapshot, state: ItemState, original: Snapshot | None = None
    ) -> None:
        path = self._resolve_nfo_path(item)
        content = self._read_nfo(path)
        if content != current.content:
            require_unchanged(_parse_document(content, item).read_state(), current.state)
        # If Matinee's write is the only change since `original`, restore it byte for byte.
        is_exact = original and content == _render_nfo(original.content, item, current.state)
        with _translate_errors(path, "written"):
            if not (original and is_exact and state == original.state):
                _replace_file(path, _render_nfo(content, item, state))
            elif original.content is None:
                path.unlink()
            else:
                _replace_file(path, original.content)

    def recover_write(self, item: MediaItem, before: Snapshot) -> None:
        path = _get_temporary_path(self._resolve_nfo_path(item))
        if path.exists():
            with _translate_errors(path, "deleted"):
                path.unlink()

    def _check_root(self) -> None:
        try:
            with os.scandir(self.location) as entries:
                is_empty = next(entries, None) is None
        except OSError as error:
            message = f"The directory {self.location} cannot be read: {error.strerror}."
            raise SourceError(f"{message} Check its path, and that it is mounted.") from error
        if is_empty:
            raise SourceError(f"The directory {self.location} is empty. Check that it is mounted.")

    def _resolve_nfo_path(self, item: MediaItem) -> Path:
        path = Path(self.location, decode_path(item.locator))
        if not path.is_symlink():
            return path
        if not path.resolve().is_relative_to(Path(self.location).resolve()):
            raise ItemError("Its NFO file is a symbolic link to a file outside the library.")
        return path.resolve()

    def _read_nfo(self, path: Path) -> bytes | None:
        with _translate_errors(path, "read"):
            if path.is_file():
                content = read_bounded(path, MAX_NFO_BYTES)
                if len(content) > MAX_NFO_BYTES:
                    raise ItemError(f"Its NFO file is over {MAX_NFO_BYTES // 10**6} MB.")
                return content
            if path.parent.is_dir():
                return None
        self._check_root()
        raise ItemNotFoundError("Its directory no longer exists.")


@contextmanager
def _translate_errors(path: Path, verb: str) -> Generator[None]:
    try:
        yield
    except OSError as error:
        hint = " Check its permissions, and that the mount is not read-only." * (verb != "read")
        raise ItemError(f"{str(path)!r} cannot be {verb}: {error.strerror}.{hint}") from error


def _parse_document(content: bytes | None, item: MediaItem) -> NfoDocument:
    return NfoDocument(content or b"", ROOT_NAMES[item.kind])


def _render_nfo(content: bytes | None, item: MediaItem, state: ItemState) -> bytes:
    if not content or content.isspace():
        content = _build_empty_nfo(item)
    return _parse_document(content, item).render_state(state)


def _build_empty_nfo(item: MediaItem) -> bytes:
    # Kodi skips scraping if an NFO file has XML, unless it also has a URL or this attribute.
    root = ROOT_NAMES[item.kind]
    if item.imdb_id:
        return f"<{root}>\n</{root}>\nhttps://www.imdb.com/title/{item.imdb_id}/\n".encode()
    fields = {"title": item.title, "year": item.year}
    lines = [f"  {format_element(name, str(value))}\n" for name, value in fields.items() if value]
    return f'<{root} override="true">\n{"".join(lines)}</{root}>\n'.encode()


def _get_temporary_path(path: Path) -> Path:
    # A fixed name, so that recovery finds the file after a crash. Writes are sequential.
    return path.with_name(".matinee-nfo.tmp")


def _replace_file(path: Path, content: bytes) -> None:
    """Replace `path` atomically, keeping its owner and mode. A new file gets its directory's."""
    exists = path.exists()
    reference = (path if exists else path.parent).stat()
    # Checked by mode, because renaming ignores a file's permissions, and root ignores them all.
    if not reference.st_mode & path.parent.stat().st_mode & stat.S_IWUSR:
        raise PermissionError(0, "It or its directory is read-only")
    temporary_path = _get_temporary_path(path)
    temporary_path.unlink(missing_ok=True)
    try:
        with temporary_path.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        created = temporary_path.stat()
        if (created.st_uid, created.st_gid) != (reference.st_uid, reference.st_gid):
            try:
                os.chown(temporary_path, reference.st_uid, reference.st_gid)
            except PermissionError:
                if exists:
                    raise PermissionError(0, "Matinee's user cannot keep its owner") from None
        mode = stat.S_IMODE(reference.st_mode) & (0o7777 if exists else 0o666)
        if stat.S_IMODE(created.st_mode) != mode:
            temporary_path.chmod(mode)
        temporary_path.replace(path)
    except BaseException:
        temporary_path.unlink(missing_ok=True)
        raise
