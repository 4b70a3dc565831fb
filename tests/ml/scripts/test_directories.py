from contextlib import nullcontext

import pytest

from ml.scripts import UnreadableScript, read_file, read_script
from ml.scripts.directories import find_films
from tests.ml.scripts.writers import build_zip, write_srt


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("a.mkv a.en.srt a.fr.srt a.en.forced.srt a.nfo notes.txt", ["a.en.srt or a.mkv"]),
        ("A.MKV a.eng.sdh.SRT a.sub a-trailer.mp4 ._a.srt", ["a.eng.sdh.SRT or A.MKV"]),
        ("a.mkv a.forced.srt", ["a.mkv"]),
        ("x/a.mp4 x/Subs/2_English.srt", ["x/Subs/2_English.srt or x/a.mp4"]),
        ("a.mp4 b.mp4 Subs/b/English.srt", ["a.mp4", "Subs/b/English.srt or b.mp4"]),
        ("a.mkv b.srt", ["a.mkv", "b.srt"]),
        ("a.srt a.vtt y/b.txt", ["a.srt", "a.vtt", "y/b.txt"]),
        ("a.avi a.cd2.srt a.cd1.srt", ["a.cd1.srt+a.cd2.srt or a.avi"]),
        ("a.cd1.srt a.cd2.srt", ["a.cd1.srt+a.cd2.srt"]),
        (
            "a.part1.srt a.part2.srt b.dvd01.srt b.dvd02.srt",
            ["a.part1.srt+a.part2.srt", "b.dvd01.srt+b.dvd02.srt"],
        ),
        ("a.1of2.x264.srt a.2of2.x264.srt", ["a.1of2.x264.srt+a.2of2.x264.srt"]),
        ("CD1/k-a.srt CD2/k-b.srt", ["CD1/k-a.srt+CD2/k-b.srt"]),
        ("CD1/a.avi CD1/a.srt CD2/a.avi CD2/a.srt", ["CD1/a.srt+CD2/a.srt or CD1/a.avi+CD2/a.avi"]),
        ("a.Part.2.srt a.Part.3.srt a.srt", ["a.Part.2.srt", "a.Part.3.srt", "a.srt"]),
        ("a.Part.1.2010.srt a.Part.2.2011.srt", ["a.Part.1.2010.srt", "a.Part.2.2011.srt"]),
        ("a.mk3d b.m2ts c.iso d.fadein", ["a.mk3d", "b.m2ts", "c.iso", "d.fadein"]),
        (
            "Bring.It.mkv Bring.It.en.srt Bring.mkv",
            ["Bring.It.en.srt or Bring.It.mkv", "Bring.mkv"],
        ),
    ],
)
def test_each_film_is_found_once_with_its_best_sidecar_first(tmp_path, files, expected):
    for name in files.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    actual = [
        " or ".join(
            "+".join(str(file.relative_to(tmp_path)) for file in source) for source in sources
        )
        for sources in find_films(tmp_path)
    ]
    assert actual == expected


def test_one_disc_alone_is_not_read_as_a_film(tmp_path):
    path = tmp_path / "The Goats CD1.srt"
    path.write_text(write_srt([(1, "Hello.")]))
    with pytest.raises(UnreadableScript, match="discs"):
        read_file(path)


@pytest.mark.parametrize(
    ("name", "minutes", "kind", "is_whole"),
    [
        ("Kites.part1.srt", 100, "film", False),
        ("Kites.pt2.en.srt", 50, "film", False),
        ("Kites.CD1.DVDRip.srt", 50, "film", False),
        ("Kites (2011) - Part 2.srt", 50, "film", False),
        ("CD1/Kites.srt", 50, "film", False),
        ("Kites Part 1.srt", 50, "film", False),
        ("Kites Part 1.srt", 100, "film", True),
        ("Kites Part 1.srt", 40, "episode", True),
        ("Kites Part 2.srt", 70, "film", True),
        ("Kites Part 1 (2011).srt", 70, "film", True),
        ("Kites.2011.DVD5.srt", 70, "film", True),
        ("Disc 1/Kites S01E05 Gale Part 1.srt", 20, "film", True),
    ],
)
def test_a_lone_part_is_rejected_unless_it_is_a_whole_title(
    tmp_path, name, minutes, kind, is_whole
):
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    path.write_text(write_srt([(minutes * 60, "Hello.")]))
    with nullcontext() if is_whole else pytest.raises(UnreadableScript, match="discs"):
        assert read_file(path, kind).lines == ["Hello."]


@pytest.mark.parametrize("template", ["Kites.CD{}.DVDRip.srt", "CD{}/Kites.srt", "k.part{}.srt"])
def test_a_zip_joins_discs_by_the_same_names(template):
    data = build_zip({template.format(n): write_srt([(9, f"Disc {n}.")]) for n in (2, 1)})
    assert read_script(data).lines == ["Disc 1.", "Disc 2."]


def test_an_unsupported_video_is_reported_as_a_video(tmp_path):
    (path := tmp_path / "Kites.m2ts").write_bytes(b"\0\0\0\0G@" * 99)
    with pytest.raises(UnreadableScript, match="only from MKV and MP4"):
        read_file(path)
