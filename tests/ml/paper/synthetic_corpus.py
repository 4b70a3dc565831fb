"""A synthetic corpus in which one marker word determines each rating."""

import csv
import random

from ml.scale import RATINGS
from ml.types import TrainingOptions

MARKER_WORDS = {"G": "kitten", "PG": "darn", "PG-13": "damn", "R": "murder"}
FILLER_WORDS = ["we", "should", "go", "home", "now", "happy", "friend", "tonight", "please", "wait"]


def make_marker_subtitles(rating, seed=0, cues=8):
    """Build an SRT file of six-word cues over 90 minutes. 220 cues pass the coverage check."""
    rng = random.Random(seed)
    blocks = []
    for index in range(cues):
        words = ["you", *rng.choices(FILLER_WORDS, k=4), MARKER_WORDS[rating]]
        second = 5400 * index // cues
        time = f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"
        blocks.append(f"{index + 1}\n{time},000 --> {time},900\n{' '.join(words)}\n")
    return "\n".join(blocks).encode()


def write_corpus(directory, cues=8, **sizes):
    """Return the manifest's path. `sizes` maps each split to its film count."""
    splits = [split for split, size in sizes.items() for _ in range(size)]
    manifest = directory / "films.csv"
    with manifest.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["path", "imdb_id", "split", "mpaa", "genres", "directors"])
        for index, split in enumerate(splits):
            rating = RATINGS[index % len(RATINGS)]
            (directory / f"{index}.srt").write_bytes(
                make_marker_subtitles(rating, index, cues + index % 3)
            )
            genres = "Drama|Comedy" if index % 3 else "Drama"
            writer.writerow([f"{index}.srt", f"tt{7000000 + index}", split, rating, genres, "Ann"])
    return manifest


def write_options(directory, **options):
    rng = random.Random(0)
    vectors = [
        " ".join([word, *(f"{rng.gauss(0, 1):.3f}" for _ in range(12))])
        for word in ["you", *FILLER_WORDS, *MARKER_WORDS.values()]
    ]
    (directory / "vectors.txt").write_text("\n".join(vectors))
    (directory / "bad-words.txt").write_text("damn\nmurder - a crime\n")
    return TrainingOptions(
        embeddings=directory / "vectors.txt", bad_words=directory / "bad-words.txt", **options
    )
