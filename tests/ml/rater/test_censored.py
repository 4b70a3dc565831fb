"""Hides the f-words of the dev split's films, and checks their ceilings."""

import re

import pytest

from ml.encoding import decode_text
from ml.manifest import read_manifest
from ml.model import load_model
from ml.rating import assess
from ml.scripts import read_script

pytestmark = [pytest.mark.shared, pytest.mark.slow]

F_WORD = re.compile(r"\w*fuck\w*", re.IGNORECASE)
MARKS = ["[beep]", "[censored]", "***", "f—", "f-ck", "@#$%!"]


def test_hiding_f_words_lowers_at_most_two_percent_of_r_ceilings(corpus):
    model = load_model()
    rows = [
        row
        for row in read_manifest(corpus / "subtitles.csv")
        if (row.split, row.mpaa) == ("dev", "R")
    ]
    lowered = dict.fromkeys(MARKS, 0)
    for row in rows:
        text = decode_text(row.path.read_bytes())
        for mark in MARKS:
            censored = read_script(F_WORD.sub(mark, text).encode())
            lowered[mark] += assess(model, censored, row.build_facts()).ceiling not in ("R", None)
    assert max(lowered.values()) <= 0.02 * len(rows), lowered
