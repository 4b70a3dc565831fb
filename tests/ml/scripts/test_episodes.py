from dataclasses import replace
from pathlib import PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.scripts import UnreadableScript, read_script
from ml.scripts.episodes import EpisodeName, is_episode_path, parse_episode_path
from ml.scripts.filenames import parse_filename
from ml.scripts.season_packs import split_season_pack
from tests.ml.scripts.test_properties import deterministic
from tests.ml.scripts.writers import build_zip, write_srt


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("Kites (2018)/Season 01/Kites - S01E02 - Gale.en.srt", ("Kites", 1, (2,), "Gale", 2018)),
        ("Downloads/Kite.Club.s02e03.720p.WEB.mkv", ("Kite Club", 2, (3,))),
        ("Kites/1x02.srt", ("Kites", 1, (2,))),
        ("Kites/Season 3/04 - Gale.srt", ("Kites", 3, (4,), "Gale")),
        ("Kites/Season 3/Gale.srt", ("Kites", 3, (), "Gale")),
        ("Kites Season 3/Episode 4.srt", ("Kites", 3, (4,))),
        ("Kites.S01E01E02.srt", ("Kites", 1, (1, 2))),
        ("Kites.S01E01-E02.srt", ("Kites", 1, (1, 2))),
        ("Kites 1x01-02.srt", ("Kites", 1, (1, 2))),
        ("Kites/Specials/S00E01.srt", ("Kites", 0, (1,))),
        ("Kites.S01.WEB/Subs/Kites.S01E02/2_English.srt", ("Kites", 1, (2,))),
    ],
)
def test_an_episode_path_is_parsed(path, expected):
    name = parse_episode_path(PurePath(path))
    assert name == EpisodeName(*expected)
    fast_name = parse_episode_path(PurePath(path), needs_title=False)
    assert replace(fast_name, title=name.title) == name


@pytest.mark.parametrize(
    "path",
    ["Open Season 2/Open Season 2.srt", "10x10 (2018).srt", "Kites.1920x1080.mkv", "Se7en.srt"],
)
def test_a_film_path_is_not_an_episode(path):
    assert parse_episode_path(PurePath(path)) is None


@deterministic
@given(st.lists(st.sampled_from([*"/. -_(x19²", "S01", "E02", "Season ", "cd", "part", "Subs"])))
def test_any_path_is_parsed_consistently(pieces):
    path = PurePath("".join(pieces) + ".srt")
    assert (parse_episode_path(path) is not None) == is_episode_path(path)
    assert parse_filename(path).disc in (None, *range(1, 10))


def test_a_season_pack_gives_the_english_file_of_each_episode_in_order():
    names = ["K.S01E10.srt", "K.S01E02.fr.srt", "K.S01E02.en.srt", "K.S01E03.cd1.srt"]
    names += ["K.S01E03.cd2.srt", "K.S01E04.forced.srt", "readme.txt"]
    episodes = split_season_pack(build_zip({name: write_srt([(1, name)]) for name in names}))
    assert [episode.name.episodes for episode in episodes] == [(2,), (3,), (4,), (10,)]
    assert read_script(episodes[0].data).lines == ["K.S01E02.en.srt"]
    assert read_script(episodes[1].data).lines == names[3:5]
    with pytest.raises(UnreadableScript, match="only forced"):
        read_script(episodes[2].data)


def test_a_season_pack_takes_its_series_and_season_from_the_zip_name():
    data = build_zip({"01 - Gale.srt": "", "02 - Calm.srt": ""})
    assert split_season_pack(data) == split_season_pack(b"not a zip") == []
    episodes = split_season_pack(data, PurePath("Kites Season 2.zip"))
    assert episodes[1].name == EpisodeName("Kites", 2, (2,), "Calm")


def test_a_truncated_season_pack_is_rejected():
    with pytest.raises(UnreadableScript, match="cut off"):
        split_season_pack(build_zip({"K.S01E01.srt": "Hello."})[:-12])
