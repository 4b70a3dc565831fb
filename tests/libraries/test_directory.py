import os
import shutil
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError
from hypothesis import given, settings
from hypothesis import strategies as st

from ratings.sources.media_servers.nfo_editing import NfoDocument
from ratings.sources.media_servers.types import ItemError, ItemState
from tests.factories import make_film
from tests.libraries.helpers import HARSH, MILD, run_library, sync_library

STATE = ItemState("PG", frozenset({"matinee-predicted"}), True, True)
NFO = """<?xml version="1.0"?>
<!-- <mpaa>R</mpaa> -->
<movie>
\t<title>Café &amp; Bar</title>
</movie>
"""


def write_film(directory, name="Fog (2015)", nfo=None, subtitles=MILD):
    """Write a video and its sidecar, and return the path of its NFO file."""
    path = directory.root / f"{name}.nfo"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".mkv").touch()
    path.with_suffix(".en.srt").write_bytes(subtitles)
    if nfo is not None:
        path.write_bytes(nfo)
    return path


def is_subsequence(original, updated):
    remaining = iter(updated)
    return all(byte in remaining for byte in original)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_splicing_keeps_every_other_byte(encoding, newline):
    text = NFO + "https://www.imdb.com/title/tt9000001/?a=1&b=2"
    added = "\t<mpaa>PG</mpaa>\n\t<lockedfields>OfficialRating|Tags</lockedfields>\n"
    expected = text.replace("</movie>", f"{added}\t<tag>matinee-predicted</tag>\n</movie>")
    original, expected = (row.replace("\n", newline).encode(encoding) for row in (text, expected))
    assert NfoDocument(original, "movie").render_state(STATE) == expected
    assert NfoDocument(expected, "movie").render_state(ItemState()) == original


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *("<mpaa/>", "<mpaa >NR</mpaa>", "<mpaa><![CDATA[NR]]></mpaa>", "<tag>a</tag>"),
                *("<tag>Matinee-Age-7</tag>", "<lockedfields>Name</lockedfields>", "<tag />"),
                *("<set><mpaa>R</mpaa></set>", "<!-- </movie> -->", '<a b=">"/>', "\r\n", " ", "é"),
                *("<", "&", "</movie>", "<movie>"),
            ]
        ),
        max_size=8,
    )
)
def test_a_document_is_rejected_or_gets_exactly_the_state(fragments):
    content = f"<movie>{''.join(fragments)}</movie>".encode()
    try:
        document = NfoDocument(content, "movie")
    except ItemError:
        with pytest.raises(ElementTree.ParseError):
            ElementTree.fromstring(content)
        return
    updated = document.render_state(STATE)
    assert NfoDocument(updated, "movie").read_state() == STATE
    assert NfoDocument(updated, "movie").render_state(STATE) == updated
    for fragment in (b"<tag>a</tag>", b"<set><mpaa>R</mpaa></set>", b"Name", b"<!-- </movie> -->"):
        assert updated.count(fragment) == content.count(fragment)


@pytest.mark.parametrize(
    "content",
    [b"<movie><title>Fog", b"<movie>Tom & Jerry</movie>", b"Release notes \xdb\xdb", b"<album/>"],
)
def test_an_unparseable_file_is_left_alone(directory, content):
    path = write_film(directory, nfo=content)
    [row] = sync_library("--apply").values()
    assert (row["action"], path.read_bytes()) == ("unrated", content)
    assert "NFO" in row["note"]


def test_new_xml_does_not_stop_kodi_from_scraping(directory):
    film, url = make_film("Known"), b"https://www.themoviedb.org/movie/1\n"
    known, unknown = write_film(directory, "Known (2015)"), write_film(directory, "Unknown")
    linked = write_film(directory, "Linked", url)
    episode = write_film(directory, "Lantern Bay/Season 1/Lantern Bay S01E01")
    original = directory.dump()
    sync_library("--apply")
    assert known.read_text().endswith(f"</movie>\nhttps://www.imdb.com/title/{film.pk}/\n")
    assert linked.read_bytes().endswith(b"</movie>\n" + url)
    assert ElementTree.parse(unknown).getroot().get("override") == "true"
    assert all("<mpaa>PG</mpaa>" in path.read_text() for path in (known, unknown, linked))
    assert not episode.exists()
    assert "<mpaa>TV-PG</mpaa>" in (directory.root / "Lantern Bay/tvshow.nfo").read_text()
    assert "Items written: 0." in run_library("sync", "home", "--apply").stdout
    run_library("undo", "home")
    assert directory.dump() == original

    run_library("change", "home", "--require-scraper-url")
    sync_library("--apply")
    assert known.exists() and not unknown.exists()


def test_movie_nfo_takes_precedence_and_extras_are_skipped(directory):
    named = write_film(directory, "Fog (2015)/Fog (2015)", b"<movie/>", HARSH)
    write_film(directory, "Fog (2015)/Featurettes/Making Fog")
    named.with_name("movie.nfo").write_text("<movie/>")
    assert list(sync_library("--apply")) == ["Fog"]
    assert ElementTree.parse(named.with_name("movie.nfo")).findtext("mpaa") == "R"
    assert named.read_text() == "<movie/>"


def test_the_owner_and_the_mode_are_kept(directory):
    path = write_film(directory, nfo=NFO.encode())
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(path, *owner)
    path.chmod(0o640)
    sync_library("--apply")
    assert "<mpaa>PG</mpaa>" in path.read_text()
    assert (path.stat().st_uid, path.stat().st_gid, path.stat().st_mode & 0o777) == (*owner, 0o640)


def test_a_file_name_that_is_not_utf8(directory):
    path = write_film(directory, os.fsdecode(b"Caf\xe9 100% (2015)"))
    sync_library("--apply")
    assert ElementTree.parse(path).findtext("mpaa") == "PG"


def test_a_link_out_of_the_library_is_not_followed(directory, tmp_path):
    (tmp_path / "other.nfo").write_text("<movie/>")
    write_film(directory).symlink_to(tmp_path / "other.nfo")
    with pytest.raises(CommandError, match="outside the library"):
        sync_library("--apply")
    assert (tmp_path / "other.nfo").read_text() == "<movie/>"


def test_a_read_only_directory_is_reported(directory):
    path = write_film(directory, nfo=NFO.encode())
    directory.root.chmod(0o555)
    with pytest.raises(CommandError, match=r"Fog \(2015\)\.nfo.*read-only"):
        sync_library("--apply")
    directory.root.chmod(0o755)
    assert path.read_text() == NFO
    assert "no applied sync" in run_library("undo", "home").stdout


def test_a_vanished_directory_is_reported_and_keeps_its_journal(directory, tmp_path):
    path = write_film(directory, "Fog/Fog", NFO.encode())
    sync_library("--apply")
    shutil.move(directory.root, tmp_path / "unmounted")
    for message in ("cannot be read", "is empty"):
        for operation in ("sync", "undo"):
            with pytest.raises(CommandError, match=f"{message}.*mounted"):
                run_library(operation, "home")
        directory.root.mkdir(exist_ok=True)
    (tmp_path / "unmounted").replace(directory.root)
    run_library("undo", "home")
    assert path.read_text() == NFO


@pytest.mark.shared
def test_captured_nfo_files_survive_an_update_and_an_undo(directory, shared):
    paths = []
    for index, capture in enumerate(sorted((shared / "services/media-captures").glob("*.nfo"))):
        name = f"Show/Show S01E0{index}" if "episode" in capture.name else f"Film {index}"
        if capture.name == "nfo_tvshow.nfo":
            paths.append(shutil.copyfile(capture, directory.root / "Show/tvshow.nfo"))
        else:
            paths.append(write_film(directory, name, capture.read_bytes(), HARSH))
    run_library("change", "home", "--tag-rated")
    original = directory.dump()
    sync_library("--apply", "--accept", "all")
    for path in paths:
        unrated = original[path][0].replace(b"Australia:M<", b"<")
        assert b"<tag>matinee-age-17</tag>" in path.read_bytes()
        assert is_subsequence(unrated, path.read_bytes())
    run_library("undo", "home")
    assert directory.dump() == original
