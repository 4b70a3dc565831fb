"""Packages the extension for each browser."""

import io
import json
import re
import zipfile
from pathlib import Path

from django.conf import settings

BROWSERS = ("chrome", "firefox")
INCLUDED_SUFFIXES = {".css", ".html", ".js", ".png"}
CONTENT_SCRIPT_DIRECTORIES = ("badge", "content", "sites")
_COMMENT_PATTERN = re.compile(rb"/\*\*.*?\*/|^ *//[^\n]*", re.DOTALL | re.MULTILINE)


def build_zip(browser: str) -> bytes:
    """Build a reproducible zip of the extension for `browser`."""
    if browser not in BROWSERS:
        raise ValueError(f"Unknown browser {browser!r}; choose from {', '.join(BROWSERS)}.")
    directory = Path(settings.EXTENSION_DIR)
    files = {"manifest.json": _build_manifest(directory, browser)}
    for path in sorted(directory.rglob("*")):
        if path.match("rules/*.json") or path.suffix in INCLUDED_SUFFIXES:
            files[path.relative_to(directory).as_posix()] = read_packaged_file(path)

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def read_packaged_file(path: Path) -> bytes:
    """Return the file's content; content scripts, which every page loads, lose their comments."""
    content = path.read_bytes()
    if path.suffix != ".js" or path.parent.name not in CONTENT_SCRIPT_DIRECTORIES:
        return content
    lines = map(bytes.strip, _COMMENT_PATTERN.sub(b"", content).splitlines())
    return b"\n".join(filter(None, lines))


def _build_manifest(directory: Path, browser: str) -> bytes:
    """Return manifest.json without the other browser's keys, which cause warnings."""
    manifest = json.loads((directory / "manifest.json").read_bytes())
    if browser == "chrome":
        del manifest["background"]["scripts"], manifest["browser_specific_settings"]
    else:
        del manifest["background"]["service_worker"], manifest["minimum_chrome_version"]
    return json.dumps(manifest, indent=2).encode()
