"""A deterministic model, subtitles for it, and the `library` command."""

import io
import json
from types import SimpleNamespace

from django.core.management import call_command

from ml.scale import RATINGS, TOPICS
from ml.types import Estimate
from ratings.models import ModelVersion
from tests.acquisition.subtitles import ENGLISH, build_srt

_RATING_BY_WORD = {"massacre": "R", "brawl": "PG-13"}


class KeywordModel:
    """Predicts R for "massacre", PG-13 for "brawl", and otherwise PG."""

    def __init__(self):
        self.info, self.script_count = ModelVersion(directory_name="").info, 0

    def estimate(self, script, facts):
        self.script_count += 1
        return self._estimate(" ".join(script.lines), "dialogue")

    def estimate_metadata(self, titles):
        return [self._estimate(facts.plot, "plot") if facts.plot else None for facts in titles]

    def _estimate(self, text, basis):
        rating = next((rating for word, rating in _RATING_BY_WORD.items() if word in text), "PG")
        levels = dict.fromkeys(TOPICS, 1) | {"violence": RATINGS.index(rating)}
        probabilities = [0.97 if name == rating else 0.01 for name in RATINGS]
        return Estimate(probabilities, levels, levels, basis=(basis,))


def build_subtitles(word="picnic", minutes=92):
    return build_srt(minutes, [*ENGLISH, f"I think that there was a {word} at the harbour."])


MILD, MIDDLING, HARSH = map(build_subtitles, ("picnic", "brawl", "massacre"))


def run_library(*arguments):
    stdout, stderr = io.StringIO(), io.StringIO()
    call_command("library", *map(str, arguments), stdout=stdout, stderr=stderr)
    return SimpleNamespace(stdout=stdout.getvalue(), stderr=stderr.getvalue())


def sync_library(*arguments):
    """Run `sync --json` on the library "home", and return its rows by title."""
    lines = run_library("sync", "home", "--json", *arguments).stdout.splitlines()
    return {row["title"]: row for row in map(json.loads, lines)}


def get_own_tags(item):
    return {tag.lower() for tag in item.tags if tag.lower().startswith("matinee-")}
