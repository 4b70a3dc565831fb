import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.scripts.nfo import Nfo, parse_nfo, read_nfo
from tests.ml.scripts.test_properties import deterministic

MOVIE = """<?xml version="1.0"?><!-- <movie><year>1900</year></movie> -->
<movie><set><title>Not this</title></set><title>Kites & Café</title><genre>Family / Comedy</genre>
<genre><![CDATA[Sci-Fi & Fantasy]]></genre><premiered>2011-05-01</premiered><thumb/>
<runtime>1h 32 min</runtime><uniqueid type="imdb">tt0000001</uniqueid></movie>
https://example.com/kites"""
EPISODE = "<episodedetails><season>1</season><episode>{}</episode><runtime>22</runtime>"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_movie_is_read_despite_malformed_xml(tmp_path, encoding):
    (path := tmp_path / "movie.nfo").write_text(MOVIE, encoding)
    assert read_nfo(path) == Nfo(
        "movie",
        "Kites & Café",
        year=2011,
        genres=("Family", "Comedy", "Sci-Fi", "Fantasy"),
        runtime_minutes=92,
        imdb_id="tt0000001",
    )


def test_the_runtimes_of_a_double_episode_add():
    nfo = parse_nfo("".join(f"{EPISODE.format(n)}</episodedetails>" for n in (1, 2)))
    assert (nfo.season, nfo.episodes, nfo.runtime_minutes) == (1, (1, 2), 44)


def test_a_file_without_xml_gives_only_an_id(tmp_path):
    assert parse_nfo("See https://www.imdb.com/title/tt0000001/") == Nfo(imdb_id="tt0000001")
    assert read_nfo(tmp_path / "missing.nfo") is None


@deterministic
@given(st.integers(0, len(MOVIE)), st.text("<>/&![]-²9", max_size=4), st.integers(0, 30))
def test_a_mutated_file_is_parsed_without_error(start, patch, length):
    nfo = parse_nfo(MOVIE[:start] + patch + MOVIE[start + length :])
    assert nfo.root in ("movie", None)
