"""Sanitizes UTF-8 text and detects corruption. It works on bytes, which is faster than str."""

import re

from ml.scripts.script import UnreadableScript

_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\f"))
_BARE_CR = re.compile(rb"\r[^\r\n]")
_TERMINAL_STYLE = re.compile(rb"\x1b\[[\d;]{0,20}m")
# Caption rippers leave single NULs; a run of them is a block that was never written.
_NUL_RUN = bytes(8)
_MAX_REPLACEMENT_CHARACTERS = 20
# " -->" in an 8-bit encoding, read as UTF-16 from an even and from an odd byte.
_MISDECODED_ARROWS = [arrow.decode("utf-16-le").encode() for arrow in (b" -->", b"--> ")]


def sanitize_utf8(data: bytes) -> bytes:
    """Normalize line endings and strip control characters. Raise UnreadableScript if corrupt."""
    if b"\x1b" in data:
        data = _TERMINAL_STYLE.sub(b"", data)
    if b"\r" in data and _BARE_CR.search(data):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # A file may use a control character or two for musical notes; binary data uses them all.
    control_bytes = bytes(code for code in _CONTROL_BYTES if code in data)
    if len(control_bytes) > 9 or _contains_bytes(data, _NUL_RUN):
        raise UnreadableScript("This file is damaged: part of it is not text. Download it again.")
    if _is_misdecoded(data):
        raise UnreadableScript(
            "Part of this file is garbled, as when two encodings are mixed. Get another copy."
        )
    data = data.translate(None, control_bytes) if control_bytes else data
    return data.replace(b"\xc2\xa0", b" ") if _contains_bytes(data, b"\xc2\xa0") else data


def _is_misdecoded(data: bytes) -> bool:
    # One such cue is the advert that a download site appends.
    if sum(data.count(arrow) for arrow in _MISDECODED_ARROWS if _contains_bytes(data, arrow)) > 1:
        return True
    if not _contains_bytes(data, "\ufffd".encode()):
        return False
    text = data.decode()
    return text.count("\ufffd") > max(len(text) // 100, _MAX_REPLACEMENT_CHARACTERS)


def _contains_bytes(data: bytes, pattern: bytes) -> bool:
    """Return `pattern in data`. Searching for each byte first is 20 times faster on a miss."""
    return all(map(data.__contains__, pattern)) and pattern in data
