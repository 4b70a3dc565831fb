import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ratings.domain.normalization import MAX_KEY_LENGTH, build_match_key
from ratings.domain.title_parsing import clean_title, detect_edition, parse_title_variants

deterministic = settings(derandomize=True, deadline=None, database=None)
plain_titles = st.lists(
    st.sampled_from(["Salt", "Marsh", "Night", "Café", "Mr.", "Owl:", "7", "Zoë", "Don't"]),
    min_size=1,
    max_size=6,
).map(" ".join)
SUFFIXES = [" (4K UHD)", " [English Subtitled]", " (Dubbed)", " (Tamil Version)", " [dt./OV]"]


@pytest.mark.parametrize(
    "title, other",
    [
        ("Zoë's Café", "ZOES CAFE"),
        ("Salt & Marsh", "Salt and Marsh"),
        ("The Salt Marsh", "Salt Marsh, The"),
        ("A Salt Marsh", "Salt-Marsh"),
        ("Salt Marsh II", "Salt Marsh: Part Two"),
        ("Marsh³", "Marsh 3"),
        ("A.I. Marsh", "AI Marsh"),
        ("Straße", "Strasse"),
        ("Doctor Owl vs. Fox", "Dr. Owl Versus Fox"),
    ],
)
def test_spellings_of_one_title_share_a_key(title, other):
    assert build_match_key(title) == build_match_key(other)


@pytest.mark.parametrize(
    "title, other",
    [("Marsh", "Marsh 2"), ("Marsh II", "Marsh III"), ("X", "10"), ("$", "?"), ("Owl", "Owls")],
)
def test_different_titles_have_different_keys(title, other):
    assert build_match_key(title) != build_match_key(other)


@pytest.mark.parametrize(
    "displayed",
    [
        "\u2068Salt Marsh\u2069",
        "Salt\u00a0Marsh™ (2011) (4K UHD) [English Subtitled]",
        "Marvel Studios’ Salt Marsh",
        "Salt Marsh: Remastered",
        "Salt Marsh - The Director’s Cut",
        "Salt Marsh (Unrated & Extended Edition)",
        "Salt Marsh (Theatrical)",
        "Salt Marsh: The Heron Cut",
        "Salt Marsh: Theatrical Cut",
        "Salt Marsh (25th Anniversary Edition)",
        "Salt Marsh (Plus Bonus Features)",
        "Salt Marsh Sing-Along",
        "Salt Marsh – Season 1",
        "Salt Marsh Season 12 (4K UHD)",
        "Salt Marsh - Staffel 1 [dt./OV]",
        "Salt Marsh: The Complete First Season",
    ],
)
def test_noise_is_removed(displayed):
    assert clean_title(displayed) == "Salt Marsh"


@pytest.mark.parametrize(
    "title",
    ["Mr. Owl", "Marsh 2049", "F2 The Movie", "Marsh: Low Tide", "Marsh (Part 2)", "Bob English"],
)
def test_a_titles_own_words_are_kept(title):
    assert clean_title(title) == title


@pytest.mark.parametrize(
    "displayed, own_title, edition",
    [
        ("Marsh (UNRATED)", "Marsh", "unrated"),
        ("Marsh Extended Edition", "Marsh", "extended"),
        ("Marsh: Director’s Definitive Cut", "Marsh", "director's cut"),
        ("Marsh - The Heron Cut", "Marsh", "alternate"),
        ("Marsh (Rated R Version)", "Marsh", "alternate"),
        ("Marsh Super Muddy Edition", "Marsh", "alternate"),
        ("Marsh (Tamil Version)", "Marsh", None),
        ("Marsh: 25th Anniversary Edition", "Marsh", None),
        ("Paper Cut (HD)", "Paper Cut", None),
        ("Marsh Redux", "Marsh", "redux"),
        ("Uncut Reeds (4K UHD)", "Uncut Reeds", None),
        ("Uncut Reeds (Uncut)", "Uncut Reeds", "uncut"),
        ("Marsh: The Theatrical Cut", "Marsh", None),
        ("Marsh (4K UHD)", "Marsh", None),
    ],
)
def test_editions_are_recognised(displayed, own_title, edition):
    assert detect_edition(displayed, own_title) == edition


@deterministic
@given(plain_titles, st.lists(st.sampled_from(SUFFIXES), max_size=3), st.booleans())
def test_no_mix_of_noise_or_case_changes_the_key(title, suffixes, is_upper_case):
    displayed = title + "".join(suffixes)
    assert build_match_key(
        clean_title(displayed.upper() if is_upper_case else displayed)
    ) == build_match_key(title)


@deterministic
@given(st.text(max_size=300) | st.lists(st.sampled_from([*"([]): -", "Uncut", "4K"])).map(" ".join))
def test_any_text_gives_a_bounded_number_of_variants_with_storable_keys(text):
    variants = parse_title_variants(text, has_year=True)
    assert 1 <= len(variants) <= 12
    assert all(len(build_match_key(variant.title)) <= MAX_KEY_LENGTH for variant in variants)
    assert all("\0" not in build_match_key(variant.title) for variant in variants)
