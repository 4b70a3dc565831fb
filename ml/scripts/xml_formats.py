"""Parses XML safely, and TTML/DFXP subtitles."""

import html
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from ml.scripts.cues import Cues
from ml.scripts.limits import MAX_XML_DEPTH, MAX_XML_TAGS
from ml.scripts.script import UnreadableScript
from ml.scripts.signatures import BITMAP_SUBTITLES_MESSAGE

# Caption tools write HTML's entities and bare ampersands, which XML does not allow.
_NON_XML_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)(?:\w{1,30};)?")
_CLOCK_TIME = re.compile(r"(?:(\d{1,4}):)??(?:(\d{1,4}):)?(\d{1,6}(?:\.\d*)?)")
_FRAME_TIME = re.compile(r"(\d+:\d\d:\d\d)[:;][\d.]+")
_OFFSET_TIME = re.compile(r"(\d{1,18}(?:\.\d*)?)(h|ms|m|s|f|t)")
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def read_ttml(text: str) -> Cues:
    root = parse_xml(text)
    rates = {name.rpartition("}")[2]: value for name, value in root.items()}
    units = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
    units["f"] = 1 / _parse_rate(rates.get("frameRate", "30"))
    units["t"] = 1 / _parse_rate(rates.get("tickRate", "1"))
    paragraphs = [
        entry for body in root.iter("body") for entry in _iter_paragraphs(body, 0, "", units)
    ]
    if not paragraphs and "image" in text.lower():
        raise UnreadableScript(BITMAP_SUBTITLES_MESSAGE)
    # One file may hold a division for each of several languages.
    if any(language.startswith("en") for *_, language in paragraphs):
        paragraphs = [entry for entry in paragraphs if entry[2][:2] in ("en", "")]
    texts = ["".join(_iter_text(paragraph)) for paragraph, *_ in paragraphs]
    return Cues(texts, [int(round(begin, 3)) for _, begin, _ in paragraphs]).remove_hour_offset()


def parse_xml(text: str) -> Element:
    """Parse `text` and return its root element, with namespaces stripped from tags."""
    if text.count("<") > MAX_XML_TAGS:
        raise UnreadableScript(f"This XML has over {MAX_XML_TAGS:,} tags. Give one film's script.")
    text = _NON_XML_ENTITY.sub(lambda entity: html.escape(html.unescape(entity[0])), text)
    try:
        root = ElementTree.fromstring(text[text.find("<") :])
    except DefusedXmlException as error:
        raise UnreadableScript(
            "This XML defines its own entities, which can expand without limit. "
            "Export the script again, or give it as SRT or plain text."
        ) from error
    except ParseError as error:
        raise UnreadableScript(
            f"This XML is cut off or damaged ({error}). Get another copy."
        ) from error
    level = [root]
    for _ in range(MAX_XML_DEPTH):
        for element in level:
            element.tag = element.tag.rpartition("}")[2]
        level = [child for element in level for child in element]
    if level:
        raise UnreadableScript(f"This XML nests over {MAX_XML_DEPTH} deep. Export it again.")
    # Neither a writer's notes nor the outline are part of the film.
    for tag in ("ScriptNote", "SceneProperties", "metadata"):
        for element in list(root.iter(tag)):
            element[:], element.text = [], None
    return root


def _iter_paragraphs(
    element: Element, parent_begin: float, language: str, units: dict[str, float]
) -> Iterator[tuple[Element, float, str]]:
    """Yield (element, begin in seconds, language) for each <p>. Nested begin times add."""
    begin = parent_begin + _parse_seconds(element.get("begin", ""), units)
    if element.tag != "p":
        language = element.get(_XML_LANG, language).lower()
        for child in element:
            yield from _iter_paragraphs(child, begin, language, units)
        return
    if "begin" not in element.attrib and (span := element.find(".//*[@begin]")) is not None:
        begin += _parse_seconds(span.attrib["begin"], units)
    yield element, begin, language


def _iter_text(element: Element) -> Iterator[str]:
    yield "\n" if element.tag == "br" else (element.text or "").replace("\n", " ")
    for child in element:
        yield from _iter_text(child)
        yield (child.tail or "").replace("\n", " ")


def _parse_rate(value: str) -> float:
    return float(value) if re.fullmatch(r"[1-9]\d{0,12}(?:\.\d+)?", value) else 1


def _parse_seconds(time: str, units: dict[str, float]) -> float:
    time = _FRAME_TIME.sub(r"\1", time.strip()[:50].replace(",", ".")) or "0"
    if clock := _CLOCK_TIME.fullmatch(time):
        hours, minutes, seconds = map(float, clock.groups("0"))
        return hours * 3600 + minutes * 60 + seconds
    if offset := _OFFSET_TIME.fullmatch(time):
        return float(offset[1]) * units[offset[2]]
    raise UnreadableScript(f"These subtitles are damaged: '{time}' is no time. Get another copy.")
