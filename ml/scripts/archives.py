"""Extracts one film's script from a gzip or zip archive, or from a zipped screenplay project."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePosixPath

from ml.scripts.filenames import (
    GENERIC_SUFFIXES,
    SCRIPT_SUFFIXES,
    check_discs,
    parse_filename,
    select_source,
)
from ml.scripts.limits import MAX_SCRIPT_BYTES, MAX_ZIP_FILES, check_size
from ml.scripts.script import UnreadableScript
from ml.scripts.signatures import OFFICE_DOCUMENT_MESSAGE

_GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
_ARCHIVE_ERRORS = (OSError, EOFError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
# The screenplay in a Fade In, Celtx or Highland project, which may also hold notes and images.
_PROJECT_SCRIPT = re.compile(
    r"document\.xml|script-\w+\.html|(?:[^/]*\.textbundle/)?text\.(?:md|markdown|fountain|txt)"
)
_SEVERAL_SCRIPTS_MESSAGE = "This zip holds several scripts. Unpack it and give one film's script."


def is_archive(data: bytes) -> bool:
    return data.startswith((_GZIP_MAGIC, *ZIP_MAGIC))


def extract_archive(data: bytes) -> list[bytes]:
    """Return the script's bytes: one item, or one per disc."""
    if data.startswith(_GZIP_MAGIC):
        with _translate_errors():
            content = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_SCRIPT_BYTES + 1)
        check_size(len(content))
        return [content]
    with open_zip(data, MAX_ZIP_FILES) as archive:
        return _extract_project(archive) or read_members(archive, _select_film_members(archive))


@contextmanager
def open_zip(data: bytes, max_files: int) -> Iterator[zipfile.ZipFile]:
    """Open the zip `data`. Decompression errors within the block raise UnreadableScript."""
    if data.count(b"PK\x01\x02") > max_files:
        raise UnreadableScript(f"This zip holds over {max_files} files. Unpack it first.")
    with _translate_errors(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise UnreadableScript(OFFICE_DOCUMENT_MESSAGE)
        yield archive


def list_scripts(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    """Return the members that are most likely to be scripts, by path."""
    files = {
        PurePosixPath(member.filename.replace("\\", "/")): member
        for member in archive.infolist()
        if not member.is_dir()
    }
    visible = [file for file in files if not file.name.startswith(".")]
    scripts = (
        [file for file in visible if file.suffix.lower() in SCRIPT_SUFFIXES]
        or [file for file in visible if file.suffix.lower() in GENERIC_SUFFIXES]
        or [file for file in visible if file.suffix.lower() != ".nfo"]
    )
    return {file: files[file] for file in scripts}


def read_members(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo]) -> list[bytes]:
    check_size(sum(member.file_size for member in members))
    # zipfile decompresses other methods without a bound, whatever size the zip declares.
    methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if any(member.flag_bits & 1 or member.compress_type not in methods for member in members):
        raise UnreadableScript(
            "This zip needs a password or is packed in an unusual way. Unpack it first."
        )
    return [archive.open(member).read(member.file_size + 1) for member in members]


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except UnreadableScript:
        raise
    except (*_ARCHIVE_ERRORS, NotImplementedError) as error:
        raise UnreadableScript("This archive is cut off or damaged. Download it again.") from error


def _extract_project(archive: zipfile.ZipFile) -> list[bytes]:
    members = [item for item in archive.infolist() if _PROJECT_SCRIPT.fullmatch(item.filename)]
    scripts = read_members(archive, members)
    if len(scripts) > 1:  # Celtx stores text documents under the same kind of name
        scripts = [script for script in scripts if re.search(rb"class=.?dialog", script)]
        if len(scripts) != 1:
            raise UnreadableScript(_SEVERAL_SCRIPTS_MESSAGE)
    return scripts


def _select_film_members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    members = list_scripts(archive)
    if not members:
        raise UnreadableScript("This zip holds no script. Give one film's script.")
    if len({parse_filename(file).film for file in members}) > 1:
        raise UnreadableScript(_SEVERAL_SCRIPTS_MESSAGE)
    selected = select_source({file: member.file_size for file, member in members.items()})
    if not selected:
        raise UnreadableScript(
            "This zip holds only forced subtitles, which omit most dialogue. Get the full ones."
        )
    check_discs(selected)
    return [members[file] for file in selected]


def pack_files(files: Mapping[str, bytes]) -> bytes:
    """Return a zip of `files`. A ZipInfo has a fixed date, so equal files give equal bytes."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()
