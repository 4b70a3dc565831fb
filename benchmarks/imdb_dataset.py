"""Writes a dataset shaped like IMDb's: real titles, padded with obscure ones and episodes."""

import gzip
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.common import FILMS_PATH, read_rows

FULL_TITLE_COUNT = 1_300_000
EPISODES_PER_TITLE = 8
# The commonest name has this many obscure namesakes at any size, and the 100th a tenth as many.
MAX_NAMESAKE_COUNT = 500
COMMON_NAME_COUNT = 100

_BASICS_HEADER = (
    "tconst titleType primaryTitle originalTitle isAdult startYear endYear runtimeMinutes genres"
)

type Row = dict[str, str]


def select_real_films(title_count: int) -> tuple[list[Row], list[str]]:
    """Return the real films for a dataset of `title_count` titles, and their commonest names."""
    films = read_rows(FILMS_PATH)
    counts = Counter(film["title"] for film in films)
    names = dict(counts.most_common(COMMON_NAME_COUNT))
    step = max(1, FULL_TITLE_COUNT // title_count)
    return [film for i, film in enumerate(films) if i % step == 0 or film["title"] in names], [
        *names
    ]


def write_imdb_dataset(directory: Path, title_count: int) -> tuple[Path, Path]:
    """Write title.basics and title.ratings with `title_count` titles, and return their paths."""
    paths = directory / "title.basics.tsv.gz", directory / "title.ratings.tsv.gz"
    with (
        gzip.open(paths[0], "wt", compresslevel=1, encoding="utf-8") as basics,
        gzip.open(paths[1], "wt", compresslevel=1, encoding="utf-8") as ratings,
    ):
        basics.write(_BASICS_HEADER.replace(" ", "\t") + "\n")
        ratings.write("tconst\taverageRating\tnumVotes\n")
        for number, (cells, votes) in enumerate(_generate_titles(title_count)):
            basics.write("\t".join(cell or "\\N" for cell in cells) + "\n")
            episode = f"tvEpisode\tEpisode #{number}\tEpisode #{number}\t0\t2015\t\\N\t30\tDrama\n"
            basics.write(f"tt9{number:08}\t{episode}" * EPISODES_PER_TITLE)
            if votes:
                ratings.write(f"{cells[0]}\t6.0\t{votes}\n")
    return paths


def _generate_titles(title_count: int) -> Iterator[tuple[Sequence[str], int]]:
    rng = random.Random(0)
    films, common_names = select_real_films(title_count)
    for film in films:
        title, genres = film["title"], film["genres"].replace("|", ",")
        cells = film["imdb_id"], "movie", title, title, "0", film["year"], "", "90", genres
        yield cells, int(film["imdb_votes"] or 0)
    words = [word for film in films for word in film["title"].split()]

    def generate_name() -> str:
        return " ".join(rng.choices(words, k=rng.randint(2, 5)))

    names = [
        name
        for rank, name in enumerate(common_names, 1)
        for _ in range(int(MAX_NAMESAKE_COUNT / rank**0.5))
    ]
    names += [generate_name() for _ in range(title_count - len(films) - len(names))]
    rng.shuffle(names)
    for number, name in enumerate(names, 500_000_000):
        title_type = rng.choices(["movie", "tvSeries", "short"], [6, 2, 2])[0]
        has_votes = title_type == "short" or rng.random() < 0.4
        year = str(max(1900, 2026 - int(rng.expovariate(1 / 20)))) if rng.random() < 0.9 else ""
        original = generate_name() if rng.random() < 0.1 else name
        cells = f"tt{number}", title_type, name, original, "0", year, "", "90", "Comedy,Drama"
        yield cells, 5 + int(rng.lognormvariate(3, 1.5)) if has_votes else 0
