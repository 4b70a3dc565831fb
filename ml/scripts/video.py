"""Reads video text tracks and SCC captions with FFmpeg. Call these through run_isolated."""

import io
import re
from pathlib import Path
from typing import Any

import av
import av.logging

from ml.scripts.cues import TRUNCATED_MESSAGE, Cues
from ml.scripts.limits import check_size
from ml.scripts.script import UnreadableScript
from ml.scripts.signatures import BITMAP_SUBTITLES_MESSAGE
from ml.scripts.subtitles import simplify_ass_markup

_BITMAP_CODECS = {"dvdsub", "dvbsub", "pgssub", "xsub"}
_PARTIAL_TRACK = re.compile(r"(?<!non-)forced|foreign|signs|commentary", re.IGNORECASE)
_SCC_LINE = re.compile(r"\d\d:\d\d:\d\d[:;.]\d\d(?:\s+[0-9a-fA-F]{4})+")
_HINT = "Put English subtitles such as SRT beside it, under the same name."
_CORRUPT = "This video is cut off or damaged. Copy it again, or give its subtitles as a file."
_MAX_MISSING_SECONDS = 60


def read_video(path: Path, format_name: str) -> Cues:
    """Return the cues of the English text track with the most text."""
    av.logging.set_level(av.logging.ERROR)
    try:
        with path.open("rb") as file, av.open(file, "r", format_name) as container:
            tracks = {track.index: Cues([], []) for track in _select_english_tracks(container)}
            max_end, size = 0.0, 0
            # FFmpeg skips corrupt data and only logs it.
            with av.logging.Capture() as errors:
                for packet in container.demux():
                    if packet.pts is not None:
                        end = (packet.pts + (packet.duration or 0)) * packet.time_base
                        max_end = max(max_end, float(end))
                    if packet.stream_index in tracks:
                        size += packet.size
                        check_size(size)
                        _append_packet(tracks[packet.stream_index], packet)
            missing_seconds = (container.duration or 0) / av.time_base - max_end
    except av.FFmpegError as error:
        raise UnreadableScript(_CORRUPT) from error
    if missing_seconds > _MAX_MISSING_SECONDS or any(format_name in name for _, name, _ in errors):
        raise UnreadableScript(_CORRUPT)
    return max(tracks.values(), key=lambda cues: sum(map(len, cues.texts)))


def read_scc(text: str) -> Cues:
    _, *lines = filter(None, map(str.strip, text[text.index("Scenarist_SCC") :].split("\n")))
    if not all(map(_SCC_LINE.fullmatch, lines)):
        raise UnreadableScript(TRUNCATED_MESSAGE)
    # The decoder emits a caption when it is erased, so append an erase command for the last one.
    erase_command = [f"{line[:11]}\t942c 942c" for line in lines[-1:]]
    source = "\n\n".join(["Scenarist_SCC V1.0", *lines, *erase_command, ""])
    cues = Cues([], [])
    try:
        with av.open(io.BytesIO(source.encode()), "r", "scc") as container:
            for packet in container.demux():
                _append_packet(cues, packet)
    except av.FFmpegError as error:
        raise UnreadableScript(TRUNCATED_MESSAGE) from error
    return cues.remove_hour_offset()


def _select_english_tracks(container: Any) -> list[Any]:
    tracks = list(container.streams.subtitles)
    if not tracks:
        raise UnreadableScript(f"This video has no subtitle track. {_HINT}")
    tracks = [track for track in tracks if (track.language or "und")[:2] in ("en", "un")]
    if not tracks:
        raise UnreadableScript(f"This video has no English subtitle track. {_HINT}")
    full_tracks = [track for track in tracks if not _is_partial(track)]
    if not full_tracks:
        raise UnreadableScript(
            f"This video's English track is forced-only, so it omits most dialogue. {_HINT}"
        )
    text_tracks = [
        t for t in full_tracks if t.codec_context and t.codec_context.name not in _BITMAP_CODECS
    ]
    if not text_tracks:
        raise UnreadableScript(BITMAP_SUBTITLES_MESSAGE)
    return [t for t in text_tracks if (t.language or "").startswith("en")] or text_tracks


def _is_partial(track: Any) -> bool:
    flags = av.stream.Disposition.forced | av.stream.Disposition.comment
    names = " ".join(track.metadata.get(key, "") for key in ("title", "name", "handler_name"))
    return bool(track.disposition & flags or _PARTIAL_TRACK.search(names))


def _append_packet(cues: Cues, packet: Any) -> None:
    decoded = packet.stream.codec_context.decode2(packet) if packet.size else None
    if decoded is None:
        return
    for subtitle in decoded:
        text = subtitle.ass.decode(errors="replace").split(",", 8)[-1]
        cues.texts.append(simplify_ass_markup(text).replace("\0", ""))
        cues.starts.append(max(decoded.pts // av.time_base, 0))
