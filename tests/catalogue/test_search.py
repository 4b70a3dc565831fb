import random
from string import ascii_lowercase

import pytest

from ratings.catalogue import search
from ratings.catalogue.metadata import record_aliases, record_metadata
from ratings.models import Film

TITLES = [
    ("The Owl of Salt Marsh", 2011, 9000),
    ("Salt Marsh II", 2014, 500),
    ("Marshal Zoë", 1999, 70),
    ("Marsh", 1999, 0),
    ("Basalt", 2020, 99_000),
    ("Sea-Dog 2049", 2017, 10),
]


@pytest.fixture(autouse=True)
def _populate_catalogue(db):
    for number, (title, year, votes) in enumerate(TITLES, 1):
        record_metadata(f"tt000010{number}", "omdb", title=title, year=year, votes=votes)
    record_aliases("omdb", [("tt0000101", "Le Hibou du marais")])


def search_titles(text, limit=10):
    return [film.title for film in search.search_films(text, limit)]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("salt", ["The Owl of Salt Marsh", "Salt Marsh II"]),
        ("marsh ow", ["The Owl of Salt Marsh"]),
        ("the owl", ["The Owl of Salt Marsh"]),
        ("the", ["The Owl of Salt Marsh"]),
        ("hibou", ["The Owl of Salt Marsh"]),
        ("ZOE", ["Marshal Zoë"]),
        ("marsh 2", ["Salt Marsh II", "Marsh"]),
        ("seadog", ["Sea-Dog 2049"]),
        ("dog 2049", ["Sea-Dog 2049"]),
        ("marsh (1999)", ["Marsh", "Marshal Zoë"]),
        ("Sea-Dog 2049! 2017", ["Sea-Dog 2049"]),
        ("basalt! (2020)", ["Basalt"]),
        ("2020 basalt", ["Basalt"]),
        ("basalt 2019", ["Basalt"]),
        ("basalt 1950", ["Basalt"]),
        ("basalt movie", ["Basalt"]),
        ("basalt: the movie (2020)", ["Basalt"]),
        ("baslat 2020 film", ["Basalt"]),
        ("owl of salt mrash", ["The Owl of Salt Marsh"]),
        ("hibuo", ["The Owl of Salt Marsh"]),
        ("salt marsh tow", ["Salt Marsh II"]),
        ("https://www.imdb.com/title/tt0000105/", ["Basalt"]),
        *((text, []) for text in ["", " ", "%", "_", "\0", "\ud800", "heron", "tt0000404"]),
    ],
)
def test_search_returns_the_expected_titles(text, expected):
    assert search_titles(text) == expected


def test_an_exact_match_is_listed_regardless_of_votes():
    assert search_titles("marsh", 2) == ["The Owl of Salt Marsh", "Marsh"]


def test_a_very_common_word_still_finds_popular_titles(monkeypatch):
    monkeypatch.setattr(search, "MAX_KEYS", 1)
    assert search_titles("mars")[0] == "The Owl of Salt Marsh"


def test_a_renamed_film_is_found_by_its_new_title_only():
    film = Film.objects.get(title="Basalt")
    film.title = "Old Granite"
    film.save(update_fields=["title"])
    assert (search_titles("granite"), search_titles("basalt")) == (["Old Granite"], [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("owlet", "Owlet"),
        ("owlet movie", "The Owlet Movie"),
        ("the heron", "The Heron"),
        ("heron", "Heron"),
        ("heron series", "Heron!"),
        ("heron season 2", "Heron"),
    ],
)
def test_the_title_that_was_typed_comes_first(text, expected):
    titles = {"Owl Eternal": 800_000, "The Owlet Movie": 500, "Heron": 9000, "The Heron": 3000}
    for number, (title, votes) in enumerate((titles | {"Owlet": 0, "Heron!": 0}).items()):
        kind = "film" if votes else "series"
        record_metadata(f"tt000020{number}", "file:a.csv", title=title, votes=votes, kind=kind)
    assert search_titles(text)[0] == expected


def test_any_one_typo_finds_the_title_first():
    rng, title = random.Random(0), "The Owl of Salt Marsh"
    for index in range(len(title)):
        left, right, letter = title[:index], title[index:], rng.choice(ascii_lowercase)
        edits = [right[1:], letter + right, letter + right[1:], right[1::-1] + right[2:]]
        for text in (left + edit for edit in edits):
            assert search_titles(text)[:1] == [title], text
