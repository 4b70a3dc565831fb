"""tests/extension/rules/label-cases.json has the cases that the extension also runs."""

import pytest

from ml.tables import read_table
from ratings.domain.labels import canonicalize_label, is_known_label, map_label_to_certificate


@pytest.mark.parametrize(
    ("label", "is_known"),
    [("Not Rated", True), ("FR:Tous publics", True), ("GB:15", True), ("Spicy", False)],
)
def test_a_label_may_be_known_without_implying_a_certificate(label, is_known):
    assert is_known_label(label) == is_known


@pytest.mark.parametrize(
    ("text", "expected"), [("tv ma", "TV-MA"), ("us:m", "M"), ("AU:M", "AU:M"), ("VM18", "VM18")]
)
def test_only_american_labels_are_respelled(text, expected):
    assert canonicalize_label(text) == expected


@pytest.mark.shared
def test_every_boards_labels_are_known_and_those_for_adults_map_to_r(shared):
    for _, row in read_table(shared / "boards" / "scales.csv", ["country", "label", "age"]):
        for label in (f"{row['country']}:{row['label']}", f"{row['country']}-{row['label']}"):
            assert is_known_label(label), label
            certificate = map_label_to_certificate(label)
            if int(row["age"] or 18) >= 15 and row["label"] not in ("PG", "M"):
                assert certificate in ("R", "NC-17"), label
            elif int(row["age"]) <= 9:
                assert certificate in (None, "G", "PG"), label
