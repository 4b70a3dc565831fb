"""Writes cues, given as (second, text), in each format that Matinee reads."""

import html
import io
import textwrap
import zipfile
import zlib
from fractions import Fraction

import av


def format_time(second, fraction=",000"):
    return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}{fraction}"


def build_cues(texts, step=3):
    return [(step * index, text) for index, text in enumerate(texts, 1)]


def write_srt(cues):
    return "".join(
        f"{number}\n{format_time(start)} --> {format_time(start + 2)}\n{text}\n\n"
        for number, (start, text) in enumerate(cues, 1)
    )


def _format_vtt_timing(start, begin=".000", end=".990"):
    return f"{format_time(start, begin)} --> {format_time(start, end)} align:start position:0%"


def write_vtt(cues):
    blocks = (
        f"cue-{start}\n{_format_vtt_timing(start)}\n{html.escape(text)}\n\n" for start, text in cues
    )
    return "WEBVTT\n\nNOTE made for a test\n\n" + "".join(blocks)


def write_youtube_vtt(cues):
    """Write roll-up captions: each row appears word by word under the previous one."""
    blocks, previous_row = ["WEBVTT\nKind: captions\nLanguage: en\n\n"], " "
    for start, text in cues:
        first, *rest = words = html.escape(text).split()
        timed = first + "".join(f"<{format_time(start, '.100')}><c> {word}</c>" for word in rest)
        blocks.append(f"{_format_vtt_timing(start)}\n{previous_row}\n{timed}\n\n")
        previous_row = " ".join(words)
        blocks.append(f"{_format_vtt_timing(start, '.990', '.999')}\n{previous_row}\n \n\n")
    return "".join(blocks)


def write_sbv(cues):
    return "".join(
        f"{format_time(start, '.000')[1:]},{format_time(start, '.900')[1:]}\n{text}\n\n"
        for start, text in cues
    )


def write_ass(cues):
    events = (
        f"Dialogue: 0,{format_time(start, '.00')[1:]},{format_time(start + 2, '.00')[1:]},"
        + "Default,,0,0,0,,{\\i1}"
        + text.replace("\n", "\\N")
        for start, text in cues
    )
    fields = "Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text"
    return "\n".join(["[Script Info]", "", "[Events]", f"Format: {fields}", *events, ""])


def _escape_markup(text):
    return html.escape(text).replace("\n", "<br/>")


def write_ttml(cues):
    paragraphs = "".join(
        f'<p begin="{start * 10**7}t"><span>{_escape_markup(text)}</span></p>\n'
        for start, text in cues
    )
    return (
        '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttp="http://www.w3.org/ns/ttml#parameter" '
        f'ttp:tickRate="10000000"><body><div>\n{paragraphs}</div></body></tt>'
    )


def write_sami(cues):
    syncs = "".join(
        f"<SYNC Start={start * 1000}><P Class=ENCC>{_escape_markup(text)}\n" for start, text in cues
    )
    return f"<SAMI><BODY>\n{syncs}</BODY></SAMI>"


def write_microdvd(cues):
    lines = (
        f"{{{start * 25}}}{{{start * 25 + 50}}}" + text.replace("\n", "|") for start, text in cues
    )
    return "\n".join(["{1}{1}25.000", *lines, ""])


def write_mpl2(cues):
    return "".join(f"[{s * 10}][{s * 10 + 20}]/{text.replace('\n', '|')}\n" for s, text in cues)


def write_tmplayer(cues):
    return "".join(f"{format_time(s, '')}:{text.replace('\n', '|')}\n" for s, text in cues)


def write_scc(cues):
    """Write pop-on captions of up to four rows."""
    lines = ["Scenarist_SCC V1.0"]
    for start, text in cues:
        words = ["94ae", "9420"]
        for address, row in zip(
            ("1340", "13e0", "9440", "94e0"), textwrap.wrap(text, 32), strict=False
        ):
            codes = bytes(c | (c.bit_count() + 1) % 2 << 7 for c in row.encode("ascii", "replace"))
            words += [address, (codes + b"\x80" * (len(codes) % 2)).hex(" ", 2)]
        lines.append(f"{format_time(start, ':00')}\t{' '.join(words)} 942c 942f")
    return "\n\n".join([*lines, ""])


SUBTITLE_WRITERS = (
    write_srt,
    write_vtt,
    write_youtube_vtt,
    write_sbv,
    write_ass,
    write_ttml,
    write_sami,
    write_microdvd,
    write_mpl2,
    write_tmplayer,
    write_scc,
)


def build_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


SCANNED_PAGE = b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"


def build_text_page(text):
    """Build a PDF content stream that draws `text` in 12-point Courier, preserving indents."""
    rows = (
        f"BT /F 12 Tf {72 + 7.2 * (len(row) - len(row.lstrip()))} {720 - 12 * number} Td "
        f"<{row.strip().encode('cp1252').hex()}> Tj ET"
        for number, row in enumerate(text.split("\n"))
    )
    return "\n".join(rows).encode()


def build_pdf(pages):
    """Build a PDF from one content stream per page."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 612 792]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        stream = zlib.compress(page, 1)
        resources = b"/Resources<</Font<</F 3 0 R>>>>"
        objects += [
            b"<</Type/Page/Parent 2 0 R%b/Contents %d 0 R>>" % (resources, len(objects) + 2),
            b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(stream), stream),
        ]
    body, xref_entries = bytearray(b"%PDF-1.4\n"), [b"0000000000 65535 f \n"]
    for number, content in enumerate(objects, 1):
        xref_entries.append(b"%010d 00000 n \n" % len(body))
        body += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    trailer = b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (
        len(xref_entries),
        len(body),
    )
    return bytes(body) + b"xref\n0 %d\n" % len(xref_entries) + b"".join(xref_entries) + trailer


def write_video(path, tracks, title=""):
    """Write an MKV or MP4 of subtitle `tracks`, each given as (language, is_forced, cues)."""
    is_mp4 = path.suffix == ".mp4"
    with av.open(path, "w") as container:
        packets = []
        for language, is_forced, cues in tracks:
            stream = container.add_mux_stream("mov_text" if is_mp4 else "subrip")
            stream.metadata.update(language=language, title=title)
            stream.time_base = Fraction(1, 1000)
            if is_forced:
                stream.disposition = av.stream.Disposition.forced.value
            for start, text in cues:
                content = text.encode()
                packet = av.Packet(len(content).to_bytes(2) * is_mp4 + content)
                packet.stream, packet.time_base = stream, Fraction(1, 1000)
                packet.pts = packet.dts = start * 1000
                packet.duration = 2000
                packets.append(packet)
        container.mux(sorted(packets, key=lambda packet: packet.pts))
    return path
