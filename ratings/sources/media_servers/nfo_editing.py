"""Reads and splices Matinee's elements in an NFO file, keeping every other byte.

An XML library would reserialize the document, and accepts neither several roots nor a trailing
URL. Here expat only validates each root.
"""

import codecs
import html
import re
from dataclasses import dataclass, field
from pyexpat import ExpatError, ParserCreate

from ratings.sources.media_servers.types import TAG_PREFIX, ItemError, ItemState, filter_own_tags

ROOT_NAMES = {"film": "movie", "series": "tvshow", "episode": "episodedetails"}
_TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<[?!][^<>]*>"
    r"""|<(?P<slash>/?)(?P<name>[^\s/<>]++)(?:"[^"<]*+"|'[^'<]*+'|[^<>"'])*+>""",
    re.DOTALL,
)
_URLS_ONLY = re.compile(r"\ufeff?(?:\s*+https?://[^\s<]++)*+\s*+")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class _Element:
    name: str
    start: int
    content_start: int
    content_end: int = 0
    end: int = 0
    children: list[_Element] = field(default_factory=list)

    def find_all(self, name: str) -> list[_Element]:
        return [child for child in self.children if child.name == name]


class NfoDocument:
    """Raises ItemError unless `content` is empty, a list of URLs, or `root_name` elements."""

    def __init__(self, content: bytes, root_name: str) -> None:
        self.root_name, self.encoding = root_name, _detect_code_unit_encoding(content)
        try:
            # Every byte survives this decoding, and all inserted text is ASCII.
            self.text = content.decode(self.encoding, "surrogateescape")
            self.text.encode(self.encoding, "surrogateescape")
            self.roots = _parse_roots(self.text)
        except (ExpatError, ValueError) as error:
            raise ItemError("Its NFO file is not well-formed XML.") from error
        is_supported = {root.name for root in self.roots} == {root_name}
        if not (is_supported or _URLS_ONLY.fullmatch(self.text)):
            raise ItemError(f"Its NFO file has no <{root_name}> root element.")

    def get_values(self, name: str) -> list[str]:
        """Return the distinct non-empty values of the roots' `name` children."""
        values = (self._get_text(child) for root in self.roots for child in root.find_all(name))
        return list(dict.fromkeys(filter(None, values)))

    def read_state(self) -> ItemState:
        ratings = self.get_values("mpaa")
        if len(ratings) > 1:
            raise ItemError(f"Its NFO file has several ratings: {', '.join(ratings)}.")
        locks = "|".join(self.get_values("lockedfields")).split("|")
        tags = filter_own_tags(self.get_values("tag"))
        return ItemState("".join(ratings), tags, "OfficialRating" in locks, "Tags" in locks)

    def render_state(self, state: ItemState) -> bytes:
        """Return the file's content with `state` in every root."""
        newline = re.search(r"\r\n|\n|\r|$", self.text)[0] or "\n"  # type: ignore[index]
        if not self.roots:
            # Scrapers read URLs only after the XML.
            start = int(self.text.startswith("\ufeff"))
            root = f"<{self.root_name}>{newline}</{self.root_name}>{newline}"
            text = self.text[:start] + root + self.text[start:]
            content = text.encode(self.encoding, "surrogateescape")
            return NfoDocument(content, self.root_name).render_state(state)
        text = self.text
        splices = [
            splice for root in self.roots for splice in self._plan_splices(root, state, newline)
        ]
        for start, end, replacement in sorted(splices, reverse=True):
            text = text[:start] + replacement + text[end:]
        return text.encode(self.encoding, "surrogateescape")

    def _plan_splices(
        self, root: _Element, state: ItemState, newline: str
    ) -> list[tuple[int, int, str]]:
        """Return the (start, end, replacement) splices that give `root` this `state`."""
        existing_locks = "|".join(map(self._get_text, root.find_all("lockedfields"))).split("|")
        locks = state.merge_locks(existing_locks)
        splices, additions = [], []
        for name, value in (("mpaa", state.rating), ("lockedfields", "|".join(locks))):
            elements = root.find_all(name)
            if value and not elements:
                additions.append(format_element(name, value))
            for element in elements:
                if self._get_text(element) != value:
                    splices.append(self._set_text(element, value))
        missing_tags = set(state.tags)
        for element in root.find_all("tag"):
            tag = self._get_text(element).lower()
            missing_tags.discard(tag)
            if tag.startswith(TAG_PREFIX) and tag not in state.tags:
                splices.append(self._set_text(element, ""))
        additions += [format_element("tag", tag) for tag in sorted(missing_tags)]

        if root.content_end == root.end:  # <movie/>
            return [self._replace_content(root, "".join(additions))] if additions else []
        separator = f"{newline}  "
        if root.children:
            child_start = root.children[-1].start
            separator = self.text[self._skip_indentation(child_start) : child_start]
        offset = self._skip_indentation(root.content_end)
        return [*splices, (offset, offset, "".join(separator + line for line in additions))]

    def _get_text(self, element: _Element) -> str:
        markup = self.text[element.content_start : element.content_end]
        text = re.sub(r"(?s)<!--.*?-->|<!\[CDATA\[|\]\]>", "", markup)
        return _SURROGATE.sub("\ufffd", html.unescape(text)).strip()

    def _skip_indentation(self, offset: int) -> int:
        """Return `offset` moved back over spaces and one line break."""
        preceding = self.text[max(offset - 200, 0) : offset]
        stripped = preceding.rstrip(" \t").removesuffix("\n").removesuffix("\r")
        return offset - len(preceding) + len(stripped)

    def _set_text(self, element: _Element, value: str) -> tuple[int, int, str]:
        """Return the splice that sets the text of `element`, or removes it if `value` is empty."""
        if not value:
            return self._skip_indentation(element.start), element.end, ""
        return self._replace_content(element, _escape_text(value))

    def _replace_content(self, element: _Element, markup: str) -> tuple[int, int, str]:
        if element.content_end == element.end:
            return element.end - len("/>"), element.end, f">{markup}</{element.name}>"
        return element.content_start, element.content_end, markup


def format_element(name: str, value: str) -> str:
    return f"<{name}>{_escape_text(value)}</{name}>"


def _escape_text(value: str) -> str:
    printable = "".join(filter(str.isprintable, value))
    return html.escape(printable, quote=False).encode("ascii", "xmlcharrefreplace").decode()


def _detect_code_unit_encoding(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, b"<\0", b"h\0")):
        return "utf-16-le"
    return "utf-16-be" if content.startswith((codecs.BOM_UTF16_BE, b"\0<", b"\0h")) else "utf-8"


def _parse_roots(text: str) -> list[_Element]:
    document = _Element("", 0, 0)
    stack = [document]
    for token in _TOKEN.finditer(text):
        if not token["name"]:
            continue
        if not token["slash"]:
            element = _Element(token["name"], *token.span())
            stack[-1].children.append(element)
            stack.append(element)
        if token["slash"] or token[0].endswith("/>"):
            if len(stack) == 1:
                raise ValueError(f"unmatched {token[0]}")
            element = stack.pop()
            element.content_end = token.start() if token["slash"] else token.end()
            element.end = token.end()
    for root in document.children:
        ParserCreate().Parse(_SURROGATE.sub("?", text[root.start : root.end]), True)
    return document.children
