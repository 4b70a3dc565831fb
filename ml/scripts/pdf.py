"""Extracts a PDF's text, reconstructing indents and blank lines. Call it through run_isolated."""

import re
from itertools import pairwise
from statistics import median_low

import pypdfium2 as pdfium

from ml.scripts.credits import has_profanity
from ml.scripts.limits import MAX_PDF_PAGES, check_size
from ml.scripts.screenplay import PAGE_BREAK
from ml.scripts.script import UnreadableScript

_POINTS_PER_COLUMN = 7.2  # of 12-point Courier
_MAX_INDENT = 100
_MIN_PAGE_CHARACTERS = 100  # a scanned page may still carry a number or a watermark as text
_MAX_TITLE_PAGE_WORDS = 80


def extract_pdf_text(data: bytes) -> str:
    """Return the text of every page, joined with PAGE_BREAK."""
    try:
        # PDFium would silently recover part of a truncated file.
        if b"%%EOF" not in data.rstrip(b"\0")[-2048:]:
            raise UnreadableScript("This PDF is cut off. Download or export it again.")
        pages = _extract_pages(pdfium.PdfDocument(data))
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise UnreadableScript("This PDF needs a password. Export it without one.") from error
        raise UnreadableScript("This PDF is damaged. Download or export it again.") from error
    return PAGE_BREAK.join(pages[1:] if len(pages) > 1 and _is_title_page(pages[0]) else pages)


def _extract_pages(document: pdfium.PdfDocument) -> list[str]:
    if len(document) > MAX_PDF_PAGES:
        raise UnreadableScript(
            f"This PDF has too many pages ({len(document):,}; the limit is {MAX_PDF_PAGES}). "
            "Give one screenplay."
        )
    pages, scanned, character_count = [], [], 0
    for number, page in enumerate(document, 1):
        text_page = page.get_textpage()
        character_count += text_page.count_chars()
        check_size(character_count)
        pages.append(_reconstruct_layout(text_page))
        images = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
        if text_page.count_chars() < _MIN_PAGE_CHARACTERS and next(images, None):
            scanned.append(number)
        page.close()
    unread = scanned if len(pages) == 1 else [number for number in scanned if number > 1]
    if unread or not "".join(pages).strip():
        subject = f"Page {unread[0]} of this PDF" if 0 < len(scanned) < len(pages) else "This PDF"
        raise UnreadableScript(
            f"{subject} is a scanned picture with no text. "
            "Run OCR on it, or export the PDF from the program it was written in."
        )
    return pages


def _reconstruct_layout(text_page: pdfium.PdfTextPage) -> str:
    rows, offset = [], 0
    for row in text_page.get_text_range().split("\r\n"):
        start = offset + len(row) - len(row.lstrip())
        index = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(text_page, start)
        if row.strip():
            left, bottom, *_ = text_page.get_charbox(max(index, 0), loose=True)
            rows.append((row.strip(), left, bottom))
        offset += len(row) + 2
    # PDFium joins a row that ends in a hyphen to the next, and marks the join with U+FFFE.
    spacings = [
        (above[2] - below[2]) / (above[0].count("\ufffe") + 1) for above, below in pairwise(rows)
    ]
    line_height = min(median_low([spacing for spacing in spacings if spacing > 5] or [12]), 13)
    lines = []
    for (row, left, _), spacing in zip(rows, [0, *spacings], strict=False):
        indent = min(max(round(left / _POINTS_PER_COLUMN), 0), _MAX_INDENT)
        gap = "" if -5 < spacing < line_height * 1.4 else "\n"
        lines.append(gap + " " * indent + row.replace("\ufffe", "-").removesuffix(" *"))
    return "\n".join(lines) + "\n"


def _is_title_page(text: str) -> bool:
    is_short = len(text.split()) < _MAX_TITLE_PAGE_WORDS
    return is_short and not re.search(r"\b(?:INT|EXT)\b|FADE IN", text) and not has_profanity(text)
