"""The design system's tags: {% load matinee %}."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

from django import template
from django.utils.html import format_html

from ml.editing import Cut
from ml.profanity import mask_profanity
from ml.scale import BASES, LEVELS, RATINGS, TopicLevels
from ml.types import Assessment, format_disclaimer
from ratings.acquisition.imports import has_imdb_import
from ratings.answers.types import Answer
from ratings.answers.wording import TOPIC_NAMES, format_badge_text, format_basis, format_headline
from ratings.models import Source

IMDB_CREDIT = "Information courtesy of IMDb (https://www.imdb.com). Used with permission."

register = template.Library()
register.filter("headline", format_headline)
register.filter("basis_name", format_basis)
register.filter("masked", mask_profanity)


@register.simple_tag(takes_context=True, name="nav_link")
def render_nav_link(context: template.Context, path: str, text: str) -> str:
    current_path = context["request"].path if "request" in context else ""
    is_current = current_path.startswith("/films/" if path == "/" else path) or current_path == path
    attribute = ' aria-current="page"' if is_current else ""
    return format_html(f'<a href="{{}}"{attribute}>{{}}</a>', path, text)


@register.simple_tag(name="badge")
def render_badge(answer: Answer, size: str = "") -> str:
    if not answer.today:
        return _render_badge_span(answer, size, format_badge_text(answer))
    # `answer.today` is a prediction, so it gets a separate badge from the certificate.
    today = Answer("predicted", rating=answer.today, ceiling=answer.ceiling, basis=answer.basis)
    today_text = format_badge_text(today).replace("Likely", "Today likely")
    certificate = _render_badge_span(answer, size, str(answer.rating))
    prediction = _render_badge_span(today, size, today_text)
    return format_html('<span class="badges">{} {}</span>', certificate, prediction)


def _render_badge_span(answer: Answer, size: str, text: str) -> str:
    is_predicted = answer.status == "predicted"
    return format_html(
        '<span class="badge {0} up-to-{1} {2}"{5} data-status="{0}" data-rating="{3}">{4}</span>',
        answer.status,
        answer.ceiling or "unknown",
        size,
        answer.rating or "",
        text,
        format_html(' title="From its {}"', format_basis(answer.basis)) if is_predicted else "",
    )


@register.simple_tag(name="blind_spot")
def get_blind_spot(basis: Sequence[str] = ("dialogue",)) -> str:
    return format_disclaimer(basis)


@register.filter("combined_basis")
def combine_bases(answers: Sequence[Answer]) -> list[str]:
    """Return the members of BASES that any of `answers` rests on."""
    return [name for name in BASES if any(name in answer.basis for answer in answers)]


@register.filter("topic_name")
def get_topic_name(topic: str) -> str:
    return TOPIC_NAMES.get(topic, topic)


@register.filter("level_name")
def get_level_name(level: int) -> str:
    return LEVELS[level]


@register.filter("counts")
def format_counts(assessment: Assessment) -> list[tuple[int, str]]:
    """Return (count, phrase) pairs. Phrases are stored in the plural, so singularize for 1."""
    return [
        (count, re.sub(r"s\b", "", phrase, count=1) if count == 1 else phrase)
        for phrase, count in assessment.counts.items()
    ]


@register.filter("segments")
def split_segments(cut: Cut) -> list[tuple[str, bool]]:
    """Split `cut.text` at `cut.words` into (text, is_at_fault) pairs."""
    spans = pairwise([0, *chain.from_iterable(cut.words), len(cut.text)])
    return [(cut.text[start:end], index % 2 == 1) for index, (start, end) in enumerate(spans)]


@register.simple_tag(name="data_credit")
def render_data_credit() -> str:
    """Render the attribution that IMDb's licence requires, if its data is in use."""
    if has_imdb_import() or Source.objects.filter(name="imdb", succeeded_at__isnull=False).exists():
        return format_html("<p>{}</p>", IMDB_CREDIT)
    return ""


@register.inclusion_tag("components/topics.html", name="topics")
def render_topics(levels: TopicLevels, ceilings: TopicLevels | None = None) -> dict[str, Any]:
    rows = []
    for topic, name in TOPIC_NAMES.items():
        level = levels.get(topic)
        if level is None:
            continue
        ceiling = max(level, (ceilings or {}).get(topic, level))
        pips = ["reached"] * level + ["possible"] * (ceiling - level) + [""] * (3 - ceiling)
        rows.append((name, pips, LEVELS[level], LEVELS[ceiling]))
    return {"rows": rows}


@register.inclusion_tag("components/probabilities.html", name="probabilities")
def render_probabilities(assessment: Assessment) -> dict[str, Any]:
    probabilities = assessment.probabilities or {}
    # PostgreSQL does not keep the order of a JSON object's keys.
    rows = [(rating, 100 * probabilities[rating]) for rating in RATINGS if rating in probabilities]
    return {"rows": rows, "rating": assessment.rating}


@register.inclusion_tag("components/timeline.html", name="timeline")
def render_timeline(assessment: Assessment) -> dict[str, Any]:
    rows = []
    for topic, name in TOPIC_NAMES.items():
        if strengths := assessment.timeline.get(topic):
            peak_third = 3 * strengths.index(max(strengths)) // len(strengths)
            peak = ("near the start", "around the middle", "near the end")[peak_third]
            rows.append((name, strengths, f"strongest {peak}" if max(strengths) else "none found"))
    return {"rows": rows}
