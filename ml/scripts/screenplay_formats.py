"""Parses screenplays whose paragraphs are typed: Final Draft, Fade In and Celtx."""

import re
from collections.abc import Iterable
from html.parser import HTMLParser

from ml.scripts.screenplay import Passage, build_screenplay, is_transition, parse_speaker
from ml.scripts.script import Script, UnreadableScript
from ml.scripts.xml_formats import parse_xml

_FADE_IN_STYLE_ATTRIBUTES = ("basestylename", "basestyle", "name")


def read_final_draft(text: str) -> Script:
    return _build_script(
        (paragraph.get("Type", ""), "".join(run.text or "" for run in paragraph.iterfind("Text")))
        for paragraph in parse_xml(text).iterfind("Content//Paragraph")
    )


def read_fade_in(text: str) -> Script:
    """Parse the Open Screenplay Format, which is document.xml in a Fade In file."""
    paragraphs = []
    for paragraph in parse_xml(text).iterfind("paragraphs//para"):
        styles = {k.lower(): v for style in paragraph.iterfind("style") for k, v in style.items()}
        style = next(filter(None, map(styles.get, _FADE_IN_STYLE_ATTRIBUTES)), "")
        content = "".join(run.text or "" for run in paragraph.iterfind("text"))
        paragraphs.append((style, content))
    return _build_script(paragraphs)


def read_celtx(text: str) -> Script:
    if re.search(r"(?i)<body\b", text) and not re.search(r"(?i)</(?:body|html)>", text[-2000:]):
        raise UnreadableScript("This Celtx script is cut off. Export it again.")
    parser = _CeltxParser()
    parser.feed(text)
    parser.close()
    return _build_script((style, "".join(pieces)) for style, pieces in parser.paragraphs)


class _CeltxParser(HTMLParser):
    """Collects the class and text of each <p>, without the writer's notes."""

    def __init__(self) -> None:
        super().__init__()
        self.paragraphs: list[tuple[str, list[str]]] = []
        self._is_in_paragraph = self._is_in_note = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        style = next(iter((dict(attrs).get("class") or "").split()), "")
        if tag == "p":
            self.paragraphs.append((style, []))
            self._is_in_paragraph, self._is_in_note = True, False
        elif tag == "span":
            self._is_in_note |= style in ("note", "media")
        elif tag == "br":
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        self._is_in_paragraph &= tag != "p"
        self._is_in_note &= tag != "span"

    def handle_data(self, data: str) -> None:
        if self._is_in_paragraph and not self._is_in_note:
            self.paragraphs[-1][1].append(data.replace("\0", ""))


def _build_script(paragraphs: Iterable[tuple[str, str]]) -> Script:
    """Build a Script from (style name, text) pairs."""
    passages = [Passage(is_action=True)]
    for style_name, text in paragraphs:
        style, content = style_name.lower().replace(" ", ""), " ".join(text.split())
        if style == "character":
            speaker = parse_speaker(content.upper()) or content.upper()
            passages.append(Passage(is_action=False, speaker=speaker))
        elif style in ("dialogue", "dialog", "parenthetical"):
            if passages[-1].is_action:
                passages.append(Passage(is_action=False))
            passages[-1].rows.append(content)
        elif content and not is_transition(content.upper() if style == "transition" else content):
            passages.append(Passage(True, rows=[content], is_heading=style == "sceneheading"))
    return build_screenplay(passages)
