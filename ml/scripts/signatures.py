"""Magic-byte signatures of video containers and of unsupported file types."""

import re

from ml.scripts.script import UnreadableScript

BITMAP_SUBTITLES_MESSAGE = (
    "These subtitles are pictures, not text. "
    "Download text subtitles such as SRT, or convert these with an OCR program."
)
OFFICE_DOCUMENT_MESSAGE = "This is an office document. Export the script as PDF or plain text."

_VIDEO_MESSAGE = (
    "This is a video. Give its subtitles as a file, "
    "or run `matinee rate` on an MKV or MP4 that has a text track."
)
_ERROR_BY_SIGNATURE = {
    rb"PG.{8}[\x14-\x17\x80]|\0\0\x01\xba|# VobSub index": BITMAP_SUBTITLES_MESSAGE,
    rb"\x1aE\xdf\xa3|.{4}ftyp|RIFF.{4}AVI ": _VIDEO_MESSAGE,
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP": "This is a picture. Give the script as text.",
    rb"\xd0\xcf\x11\xe0|\{\\rtf": OFFICE_DOCUMENT_MESSAGE,
    rb"Rar!\x1a|7z\xbc\xaf|\xfd7zXZ|BZh\d1AY|.{257}ustar[\0 ]": (
        "Matinee opens only zip and gzip archives. Unpack this one and give the script in it."
    ),
}
_VIDEO_FORMATS = {rb"\x1aE\xdf\xa3": "matroska", rb".{4}ftyp|\0.{3}(?:moov|mdat|wide)": "mp4"}
HEAD_BYTES = 300


def reject_unsupported_types(data: bytes) -> None:
    for signature, message in _ERROR_BY_SIGNATURE.items():
        if re.match(signature, data, re.DOTALL):
            raise UnreadableScript(message)


def detect_video_format(head: bytes) -> str | None:
    """Return FFmpeg's name for the container that `head` starts, or None if unsupported."""
    formats = _VIDEO_FORMATS.items()
    return next((name for signature, name in formats if re.match(signature, head, re.DOTALL)), None)
