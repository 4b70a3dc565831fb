import gzip
import os
import subprocess
import sys
import time

import pytest

from ml.scripts import MAX_SCRIPT_BYTES, UnreadableScript, read_file, read_script
from ml.scripts.isolation import run_isolated
from tests.ml.scripts.writers import build_pdf, build_text_page, build_zip, write_srt

SRT = write_srt([(1, "Hello.")])
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
INVALID_INPUTS = {
    "empty": (lambda: b"", "is empty"),
    "blank": (lambda: b"\xef\xbb\xbf \r\n", "is empty"),
    "no cues": (lambda: b"WEBVTT\n", "no cues"),
    "only credits": (lambda: write_srt([(1, "Subtitles by heron")]).encode(), "no dialogue"),
    "binary": (lambda: bytes(range(256)) * 9, "not text"),
    "blu-ray": (lambda: b"PG" + bytes(8) + b"\x16" + bytes(40), "pictures.*SRT"),
    "vobsub": (lambda: b"# VobSub index file, v7", "pictures.*SRT"),
    "ttml images": (lambda: b'<tt><body><div backgroundImage="1.png"/></body></tt>', "pictures"),
    "photo": (lambda: b"\x89PNG\r\n\x1a\n" + bytes(40), "a picture"),
    "video": (lambda: b"\x1aE\xdf\xa3" + bytes(40), "a video"),
    "word": (lambda: build_zip({"[Content_Types].xml": "<a/>"}), "office document"),
    "rar": (lambda: b"Rar!\x1a\x07", "Unpack"),
    "web page": (lambda: b"<!DOCTYPE html><p>Not found</p>", "web page"),
    "json": (lambda: b'{"error": "too many downloads"}', "not a script"),
    "table": (lambda: b"tt0000001,The Goats,2031,film\n" * 30, "not a script"),
    "code": (lambda: b"total = add(total, item.price)\n" * 30, "not a script"),
    "document": (lambda: b"The terms of the lease bind the tenant.\n" * 90, "nobody speaks"),
    "empty zip": (lambda: build_zip({}), "no script"),
    "two films": (lambda: build_zip({"a.srt": SRT, "b.srt": SRT}), "several scripts"),
    "one disc": (lambda: build_zip({"a.cd1.srt": SRT}), "some of a film's discs"),
    "forced": (lambda: build_zip({"a.en.forced.srt": SRT}), "only forced"),
    "large": (lambda: bytes(MAX_SCRIPT_BYTES + 1), "20 MB"),
    "zip bomb": (lambda: build_zip({"a.srt": bytes(MAX_SCRIPT_BYTES + 1)}), "20 MB"),
    "gzip bomb": (lambda: gzip.compress(bytes(10**6)) * 5000, "20 MB"),
    "too many members": (lambda: build_zip({f"{n}.srt": "" for n in range(101)}), "over 100 files"),
    "nested": (lambda: gzip.compress(gzip.compress(gzip.compress(b"Hi"))), "within archives"),
    "entity bomb": (lambda: f"<!DOCTYPE tt [{ENTITIES}]><tt>&e10;</tt>".encode(), "entities"),
    "deep xml": (lambda: b"<tt>" + b"<a>" * 999 + b"</a>" * 999 + b"</tt>", "nests"),
    "long pdf": (lambda: build_pdf([build_text_page("Hello.")] * 5000), "too many pages"),
    "overlong line": (lambda: b"and on " * 10**5, "line is too long"),
    "overlong cue": (lambda: write_srt([(1, "and on " * 10**5)]).encode(), "line is too long"),
    "overlong sami": (lambda: b"<SAMI><SYNC Start=1>" + b"<br>" * 10**6 + b"</SAMI>", "too long"),
    "too many segments": (lambda: b"WEBVTT\n" * 10**6 + SRT.encode(), "too many lines"),
    "too many lines": (lambda: b"Hi\n" * 10**6, "too many lines"),
}


@pytest.mark.parametrize("name", INVALID_INPUTS)
def test_the_error_names_the_cause(name):
    build_data, cause = INVALID_INPUTS[name]
    with pytest.raises(UnreadableScript, match=cause):
        read_script(build_data())


def test_a_missing_file_is_rejected(tmp_path):
    with pytest.raises(UnreadableScript, match="No such file"):
        read_file(tmp_path / "missing.srt")


def test_an_isolated_read_gives_the_same_script_or_error():
    assert run_isolated(read_script, SRT.encode()) == read_script(SRT.encode())
    with pytest.raises(UnreadableScript, match="is empty"):
        run_isolated(read_script, b"")


def test_an_isolated_call_is_killed_on_timeout():
    with pytest.raises(UnreadableScript, match="took too long"):
        run_isolated(time.sleep, 600, timeout_seconds=0.2)


def test_an_isolated_call_fails_at_the_memory_limit():
    with pytest.raises(UnreadableScript, match="100 MB of memory"):
        run_isolated(bytearray, 2 * 10**8, memory_bytes=10**8)


def test_a_crash_in_an_isolated_call_raises_unreadable_script():
    with pytest.raises(UnreadableScript, match="damaged"):
        run_isolated(os.abort)


def test_importing_the_readers_loads_no_heavy_library():
    heavy_modules = {"torch", "numpy", "av", "pypdfium2", "pysubs2", "django"}
    code = f"import sys, ml.scripts; print(*{heavy_modules} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
