"""Encodes the MPA's stated reason for a rating."""

import re

# Patterns matched against the MPA's rating reasons.
REASON_PATTERNS = (
    *("language", "violen", "sex|sensual", "drug", "nudity", "bloody|gore|grisly|gruesome"),
    *("disturbing|terror|horror", "thematic", "crude|rude", "mild", "action"),
    "strong|graphic|brutal",
)


def build_reason_flags(reason: str) -> list[bool]:
    return [bool(re.search(pattern, reason.lower())) for pattern in REASON_PATTERNS]
