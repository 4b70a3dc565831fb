import pytest

from ml.scripts import UnreadableScript, read_file
from tests.ml.scripts.writers import build_cues, write_video

ENGLISH = build_cues(f"The ferry, at {hour}, is late." for hour in range(300))
FRENCH = build_cues(["Le bac est en retard, comme toujours."] * 400)


@pytest.mark.parametrize("suffix", [".mkv", ".mp4"])
def test_the_full_english_track_is_read(tmp_path, suffix):
    tracks = [("fra", False, FRENCH), ("eng", True, ENGLISH[:3]), ("eng", False, ENGLISH)]
    script = read_file(write_video(tmp_path / f"film{suffix}", tracks))
    assert list(zip(script.positions, script.lines, strict=True)) == ENGLISH


@pytest.mark.parametrize(
    ("track", "cause"),
    [(("eng", True, ENGLISH), "forced-only"), (("fra", False, FRENCH), "no English")],
)
def test_a_video_without_a_full_english_track_is_rejected(tmp_path, track, cause):
    with pytest.raises(UnreadableScript, match=cause):
        read_file(write_video(tmp_path / "film.mkv", [track]))


@pytest.mark.parametrize("suffix", [".mkv", ".mp4"])
def test_a_truncated_video_is_rejected(tmp_path, suffix):
    path = write_video(tmp_path / f"film{suffix}", [("eng", False, ENGLISH)])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    with pytest.raises(UnreadableScript, match="cut off"):
        read_file(path)


def test_a_video_with_a_corrupt_block_is_rejected(tmp_path):
    path = write_video(tmp_path / "film.mkv", [("eng", False, ENGLISH)])
    data = path.read_bytes()
    path.write_bytes(data[:6000] + bytes(2000) + data[8000:])
    with pytest.raises(UnreadableScript, match="damaged"):
        read_file(path)


def test_metadata_that_is_not_utf_8_does_not_prevent_reading(tmp_path):
    path = write_video(tmp_path / "film.mkv", [("eng", False, ENGLISH)], title="Caf? subtitles")
    path.write_bytes(path.read_bytes().replace(b"Caf?", b"Caf\xe9"))
    assert len(read_file(path).lines) == len(ENGLISH)
