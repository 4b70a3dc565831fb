"""Tests the readers on third-party files."""

import re

import pytest

from ml.encoding import decode_text
from ml.manifest import read_manifest
from ml.model import load_model
from ml.rating import assess, assess_bytes
from ml.scripts import UnreadableScript, read_file
from tests.ml.scripts.writers import SUBTITLE_WRITERS

pytestmark = pytest.mark.shared


@pytest.fixture(scope="module")
def model():
    return load_model()


def test_nearly_every_corpus_file_is_read_and_keeps_all_its_f_words(corpus):
    rejected, undercounted = [], []
    for row in read_manifest(corpus / "subtitles.csv"):
        try:
            script = read_file(row.path)
        except UnreadableScript:
            rejected.append(row.imdb_id)
            continue
        raw_count = row.path.read_bytes().lower().count(b"fuck")
        if raw_count and "\n".join(script.lines).lower().count("fuck") < raw_count:
            undercounted.append(row.imdb_id)
    assert len(rejected) <= 5
    # These are roll-up captions, which show each row two or three times.
    assert set(undercounted) <= {"tt1531901", "tt2503154"}


@pytest.mark.parametrize(
    ("stem", "suffixes"),
    [
        ("screenplays/Big-Fish", "fountain fdx pdf"),
        ("screenplays/Brick-and-Steel", "fountain fdx pdf"),
        ("subtitles/example", "srt vtt sami xml"),
        ("subtitles/ttml_example", "ass ttml"),
        ("subtitles/ttml_example_apple", "ass ttml"),
    ],
)
def test_equivalent_files_give_the_same_result(shared, model, stem, suffixes):
    files = [shared / "formats" / f"{stem}.{suffix}" for suffix in suffixes.split()]
    first, *others = (assess(model, read_file(file)) for file in files)
    for other in others:
        for field in ("status", "rating", "ceiling", "topics", "counts"):
            assert getattr(other, field) == getattr(first, field)
        assert other.probabilities == pytest.approx(first.probabilities, abs=0.03)


@pytest.mark.parametrize("write", SUBTITLE_WRITERS)
@pytest.mark.parametrize("imdb_id", ["tt0020640", "tt0096969"])
def test_a_real_film_keeps_its_rating_in_each_format(corpus, model, imdb_id, write):
    script = read_file(corpus / "subtitles" / f"{imdb_id}.srt")
    original = assess(model, script)
    cues = list(zip(script.positions, script.lines, strict=True))
    converted = assess_bytes(model, write(cues).encode())
    assert original.status == "rated"
    assert (converted.rating, converted.ceiling) == (original.rating, original.ceiling)


@pytest.mark.parametrize(
    ("language", "letters"), [("chinese", "[的是]"), ("french", "[éà]"), ("german", "[üß]")]
)
def test_other_languages_are_decoded(shared, language, letters):
    text = decode_text((shared / "formats" / "not-english" / f"{language}.srt").read_bytes())
    assert len(re.findall(letters, text)) > 100
    assert "\ufffd" not in text
