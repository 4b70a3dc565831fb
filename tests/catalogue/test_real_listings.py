import csv

import pytest

from ml.tables import read_table
from ratings.answers.decision import decide_match_answer
from ratings.catalogue.matching import match_titles
from ratings.catalogue.query import Query
from ratings.domain.normalization import build_match_key
from ratings.domain.title_parsing import parse_title_variants
from ratings.models import FinishedImport

pytestmark = pytest.mark.shared


def read_rows(path):
    return [cells for _, cells in read_table(path, ["title"])]


def match_in_batches(queries):
    return [
        match
        for start in range(0, len(queries), 200)
        for match in match_titles(queries[start:][:200])
    ]


@pytest.fixture
def import_candidates(shared, run_command, tmp_path):
    """Return a function that imports only the candidates for `titles`, to save time."""

    def import_titles(titles):
        keys = {
            build_match_key(variant.title)
            for title in titles
            for variant in parse_title_variants(title, True)
        }
        aliases = shared / "catalogue" / "aliases.csv"
        by_alias = {
            row["imdb_id"] for row in read_rows(aliases) if build_match_key(row["title"]) in keys
        }
        films = read_rows(shared / "catalogue" / "films.csv.xz")
        with (tmp_path / "films.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(films[0]))
            writer.writeheader()
            writer.writerows(
                row
                for row in films
                if row["imdb_id"] in by_alias or build_match_key(row["title"]) in keys
            )
        assert not run_command("import_films", tmp_path / "films.csv", "--aliases", aliases).failed

    return import_titles


def test_real_listings_are_matched_and_no_series_gets_a_films_ceiling(
    shared, run_command, import_candidates
):
    listings = read_rows(shared / "catalogue" / "streaming-titles.csv")
    series = read_rows(shared / "catalogue" / "series.csv")
    import_candidates([row["title"] for row in listings + series])

    for with_year, min_match_rate, max_error_rate in [(True, 0.96, 0.007), (False, 0.78, 0.015)]:
        queries = [Query(row["title"], int(row["year"]) if with_year else None) for row in listings]
        mismatches = [
            match.films[0].pk != row["imdb_id"]
            for row, match in zip(listings, match_in_batches(queries), strict=True)
            if len(match.films) == 1
        ]
        assert len(mismatches) >= min_match_rate * len(listings)
        assert sum(mismatches) <= max_error_rate * len(mismatches)

    assert not run_command("import_films", shared / "catalogue" / "series.csv").failed
    names = [Query(row["title"]) for row in series]
    assert all(match.uncertain for match in match_in_batches(names))
    # The full dataset removes that uncertainty, so each series must be among the candidates.
    FinishedImport("imdb", 1).save()
    for row, match in zip(series, match_in_batches(names), strict=True):
        ceiling = decide_match_answer(match.films, match.edition, match.uncertain).ceiling
        assert ceiling is None or row["imdb_id"] in [film.pk for film in match.films], row
