"""Encoding detection and decoding, shared by all readers."""

lazy import chardet

# Common subtitle and spreadsheet encodings. With every code page allowed, an English file
# with a few accents is sometimes detected as a rare one.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "mac-roman", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("gb18030", "big5hkscs", "cp932", "cp949"),
)


class NotTextError(ValueError):
    """The data is not text in any supported encoding."""


def detect_encoding(data: bytes) -> str:
    detection = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    if detection["encoding"] is None:
        raise NotTextError("it is not a text file")
    return detection["encoding"]


def decode_text(data: bytes) -> str:
    return data.decode(detect_encoding(data), errors="replace")
