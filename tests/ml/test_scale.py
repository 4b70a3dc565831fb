import pytest

from ml.manifest import read_manifest
from ratings.importers.rows import parse_ratings


def read_mpaa_cell(tmp_path, cell):
    (tmp_path / "scripts.csv").write_text(f"path,mpaa\na.srt,{cell}\n")
    [row] = read_manifest(tmp_path / "scripts.csv")
    return row.mpaa, row.other_certificate


@pytest.mark.parametrize(
    ("cell", "certificate", "label"),
    [
        ("pg 13", "PG-13", None),
        ("TV-MA", None, "TV-MA"),
        ("16+", None, "16+"),
        ("Not Rated", None, "Not Rated"),
        ("N/A", None, None),
    ],
)
def test_manifests_and_catalogues_read_an_mpaa_cell_alike(tmp_path, cell, certificate, label):
    assert read_mpaa_cell(tmp_path, cell) == (certificate, label)
    expected = {"certificate": certificate or ("none" if label else ""), "label": label or ""}
    assert parse_ratings(cell, "") == expected


@pytest.mark.parametrize("cell", ["7", "PG-12", "banana"])
def test_both_refuse_an_unknown_mpaa_cell(tmp_path, cell):
    with pytest.raises(ValueError, match="known label"):
        read_mpaa_cell(tmp_path, cell)
    with pytest.raises(ValueError, match="known label"):
        parse_ratings(cell, "")
