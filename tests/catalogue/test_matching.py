import random
from datetime import date

import pytest

from ratings.answers.decision import decide_answer, decide_match_answer
from ratings.catalogue import candidates
from ratings.catalogue.loading import load_films
from ratings.catalogue.matching import match_titles
from ratings.catalogue.pins import pin_card
from ratings.catalogue.query import Query
from ratings.domain.disambiguation import MAX_CANDIDATES
from ratings.models import Alias, Film, FinishedImport, ServiceId
from tests.factories import make_film, make_prediction, make_verdict

pytestmark = pytest.mark.django_db


@pytest.fixture
def full_imdb_dataset():
    FinishedImport("imdb", 1).save()


def match_title(*arguments, **fields):
    return match_titles([Query(*arguments, **fields)])[0]


def find_films(*arguments, **fields):
    return list(match_title(*arguments, **fields).films)


def get_ceiling(*arguments, **fields):
    match = match_title(*arguments, **fields)
    return decide_match_answer(match.films, match.edition, match.uncertain).ceiling


def test_an_imdb_id_overrides_the_title_even_if_it_is_unknown():
    film, _ = make_film("Marsh"), make_film("Reeds")
    assert find_films("Reeds", imdb_id=film.pk) == [film]
    assert find_films("Reeds", imdb_id="tt0000404") == []


def test_a_service_id_disambiguates_unless_the_query_contradicts_it():
    old = make_film("Marsh", year=1990, certificate="PG")
    new = make_film("Marsh", year=2015)
    link = ServiceId.objects.create(film=old, service="netflix", service_id="80001")
    card = {"service": "netflix", "service_id": "80001"}
    assert get_ceiling("Marsh", **card) == get_ceiling(**card) == "PG"
    assert find_films("Marsh", 2015, **card) == [new]
    assert find_films("Marsh", kind="series", **card) == []
    assert find_films(service="tubi", service_id="80001") == []
    link.rejected = True
    link.save()
    assert find_films(**card) == []


def test_a_name_alone_has_no_ceiling_until_the_full_imdb_dataset_is_imported():
    make_film("Marsh", year=2015, certificate="PG")
    assert get_ceiling("Marsh", 2015) == get_ceiling("Marsh (2015)") == "PG"
    assert match_title("Marsh").uncertain and match_title("Marsh", kind="film").uncertain
    FinishedImport("imdb", 1, is_full=False).save()
    assert match_title("Marsh").uncertain
    FinishedImport("imdb", 1).save()
    assert get_ceiling("Marsh") == "PG"


def test_a_year_confirms_nothing_about_an_undated_film():
    make_film("Marsh", year=None, certificate="G")
    assert match_title("Marsh", 2015).uncertain


def test_a_contradicting_year_or_kind_gives_no_film():
    film = make_film("Marsh", year=2015)
    assert find_films("Marsh", 2016) == find_films("Marsh", 2014) == [film]
    assert (
        find_films("Marsh", 2017)
        == find_films("Marsh (1999)")
        == find_films("Marsh", kind="series")
        == []
    )


@pytest.mark.parametrize("title", ["Marsh 2", "Marsh II", "Marsh: Low Tide", "Marsh (Part Two)"])
def test_a_sequel_never_matches_the_original(title):
    make_film("Marsh", year=2015)
    assert find_films(title) == find_films(title, 2016) == []


def test_remakes_are_ambiguous_without_a_year(full_imdb_dataset):
    old = make_film("Marsh", year=1990, votes=30_000, certificate="G")
    new = make_film("Marsh", year=2019, votes=900_000, certificate="PG")
    assert (find_films("Marsh"), get_ceiling("Marsh")) == ([new, old], "PG")
    assert find_films("Marsh", 1990) == find_films("Marsh (1990) (4K UHD)") == [old]
    make_film("Marsh", votes=100_000)
    assert get_ceiling("Marsh") is None


@pytest.mark.parametrize(
    "other_fields, is_kept",
    [
        ({"votes": 40}, False),
        ({"votes": 2000, "certificate": "G"}, False),
        ({"votes": 2000, "certificate": "R"}, True),
        ({"votes": 40, "certificate": "R", "year": 2005}, True),
        ({"votes": 0, "year": date.today().year}, True),
        ({"votes": 0, "kind": "series"}, True),
        ({"votes": 30, "kind": "series"}, True),
        ({"votes": 30, "kind": "series", "only_in_imdb_list": True}, False),
    ],
)
def test_which_candidates_a_popular_film_excludes(other_fields, is_kept):
    popular = make_film("Marsh", votes=400_000, certificate="PG")
    other = make_film("Marsh", **other_fields)
    assert find_films("Marsh") == ([popular, other] if is_kept else [popular])


def test_a_film_with_no_certificate_does_not_exclude_a_namesake_rated_r():
    films = [make_film("Marsh", votes=20_000), make_film("Marsh", votes=10, certificate="R")]
    assert find_films("Marsh") == films


def test_candidates_without_votes_are_all_kept():
    films = {make_film("Marsh", year=1930), make_film("Marsh", certificate="PG")}
    assert set(find_films("Marsh")) == films


def test_an_exact_title_ranks_above_a_normalized_match():
    without_article, with_article = (
        make_film("Heron", votes=5000),
        make_film("The Heron", votes=9000),
    )
    assert (find_films("Heron"), find_films("the heron")) == ([without_article], [with_article])


def test_aliases_match_unless_rejected():
    film = make_film("Marsh")
    alias = Alias.objects.create(film=film, title="Le Marécage")
    assert find_films("le marecage") == [film]
    alias.rejected = True
    alias.save()
    assert find_films("le marecage") == []


def test_a_season_is_always_the_series():
    make_film("Marsh", year=2015, votes=900_000, certificate="G")
    assert find_films("Marsh - Season 2") == []
    series = make_film("Marsh", year=2010, kind="series", label="TV-MA")
    assert find_films("Marsh - Season 2") == [series]
    assert get_ceiling("Marsh, Season 6", 2015) == "R"
    assert find_films("Marsh - Season 2", kind="film") == []


def test_a_series_card_may_give_a_later_seasons_year():
    film = make_film("Marsh", year=2015, votes=900_000)
    series = make_film("Marsh", year=2010, kind="series", label="TV-Y")
    assert find_films("Marsh", 2015) == [film, series]
    assert find_films("Marsh", 2005) == []
    assert find_films("Marsh", 2022) == [series]
    assert get_ceiling("Marsh", 2022) is None, "it may be a new film that the catalogue lacks"
    Film.objects.filter(pk=series.pk).update(end_year=2012)
    assert find_films("Marsh", 2015) == [film]


def test_the_literal_title_is_tried_first():
    make_film("Rainy", kind="series")
    film = make_film("Rainy Season 2")
    assert find_films("Rainy Season 2") == find_films("Rainy Season 2 (4K UHD)") == [film]


def test_an_episode_number_may_be_last_or_omitted():
    film = make_film("Moon Feud: Episode IV - Low Tide")
    assert (
        find_films("Moon Feud: Low Tide (Episode IV)")
        == find_films("Moon Feud: Low Tide")
        == [film]
    )


@pytest.mark.parametrize("title", ["Ada Quill's Marsh", "Marsh: The Movie", "Marsh (Le Marais)"])
def test_a_heuristic_variant_needs_a_year_and_gives_no_ceiling(full_imdb_dataset, title):
    film = make_film("Marsh", year=2015, certificate="G")
    assert find_films(title) == []
    assert (find_films(title, 2015), get_ceiling(title, 2015)) == ([film], None)


def test_an_edition_is_detected_for_every_match_type():
    film = make_film("Marsh", year=2015)
    Alias.objects.create(film=film, title="Marsh (Unrated)")
    ServiceId.objects.create(film=film, service="prime", service_id="B01")
    for fields in ({}, {"imdb_id": film.pk}, {"service": "prime", "service_id": "B01"}):
        match = match_title("Marsh (Unrated)", **fields)
        assert (match.films, match.edition) == ([film], "unrated")


def test_an_edition_of_a_missing_remake_is_not_the_original():
    make_film("Marsh", year=1979)
    assert find_films("Marsh (Unrated)", 2007) == []


def test_a_pin_overrides_imported_ids_and_can_be_undone():
    wrong, correct, later = make_film("Marsh"), make_film("Reeds"), make_film("Mud")
    ServiceId.objects.create(film=wrong, service="netflix", service_id="80001")
    card = {"title": "Marsh", "service": "netflix", "service_id": "80001"}
    first, second = pin_card(correct, **card), pin_card(later, **card)
    assert find_films(**card) == [later]
    assert find_films("Marsh", service="netflix", service_id="80002") == [wrong]
    second.delete()
    assert find_films(**card) == [correct]
    first.delete()
    assert find_films(**card) == [wrong]


def test_a_title_pin_applies_to_that_spelling_and_service_only():
    default, correct = make_film("Marsh"), make_film("Reeds", year=1990)
    pin_card(correct, title="Marsh", service="hulu")
    assert find_films("MARSH (4K UHD)", service="hulu") == [correct]
    assert (
        find_films("Marsh", service="tubi") == find_films("The Marsh", service="hulu") == [default]
    )
    assert find_films("Marsh", 2015, service="hulu") == [default]


def test_exceeding_max_candidates_gives_no_ceiling(full_imdb_dataset):
    for _ in range(MAX_CANDIDATES + 1):
        make_film("Marsh", certificate="G")
    assert (len(find_films("Marsh")), get_ceiling("Marsh")) == (MAX_CANDIDATES, None)


@pytest.mark.parametrize("count", [1, 200])
def test_any_batch_takes_two_queries_and_keeps_its_order(django_assert_num_queries, count):
    films = [make_film(f"Marsh {number}") for number in range(count)]
    make_prediction(films[0])
    make_verdict(films[0])
    queries = [Query(f"{film.title} (HD)", service="hulu", service_id=film.pk) for film in films]
    with django_assert_num_queries(2):
        assert [decide_answer(match.films[0]).film for match in match_titles(queries)] == films


def test_films_load_as_the_orm_would_load_them():
    film = make_film(guide_levels={"sex": 2})
    make_prediction(film)
    make_verdict(film, sets_aside_certificate=True)
    loaded, expected = load_films([film.pk])[film.pk], Film.objects.get()
    pairs = [(loaded, expected), (loaded.prediction, expected.prediction)]
    for actual_row, expected_row in [*pairs, (loaded.verdict, expected.verdict)]:
        for field in expected_row._meta.fields:
            assert repr(getattr(actual_row, field.attname)) == repr(
                getattr(expected_row, field.attname)
            )


@pytest.mark.parametrize("card", ["Marsh (2000)", "Marsh™", "Marsh® (4K UHD)", "Marsh (2000) HDR"])
def test_a_pin_applies_to_the_literal_reported_title(card):
    wrong, correct = make_film("Marsh", year=2000), make_film("Marsh of Knives", year=2001)
    assert find_films(card) == [wrong]
    pin_card(correct, title=card)
    assert find_films(card) == [correct]


def test_a_trade_mark_in_the_catalogue_excludes_no_candidate():
    films = {make_film("Marsh®"), make_film("Marsh")}
    assert set(find_films("Marsh")) == films


def test_a_pin_with_a_year_applies_to_that_year_only():
    default, correct = make_film("Marsh", year=2015), make_film("Reeds", year=1990, certificate="R")
    pin_card(correct, title="Marsh", year=2015)
    pin_card(default, title="Marsh")
    assert (find_films("Marsh", 2015), get_ceiling("Marsh", 2015)) == ([correct], "R")
    assert find_films("Marsh (2015)") == [correct]
    assert find_films("Marsh") == find_films("Marsh", 2016) == [default]


def test_a_query_with_an_episode_matches_only_a_series():
    make_film("Marsh", votes=900_000)
    assert find_films("Marsh", season=1, episode=2) == []
    series = make_film("Marsh", kind="series")
    assert find_films("Marsh", season=1, episode=2) == [series]


def test_omitting_obscure_namesakes_changes_no_match(full_imdb_dataset, monkeypatch):
    rng, queries = random.Random(0), []
    this_year = date.today().year
    for name in map("Marsh {}".format, range(25)):
        scale = rng.choice([0, 3, 300, 30_000])
        for _ in range(rng.randrange(40)):
            make_film(
                rng.choice([name, name, f"The {name}", f"{name}!"]),
                year=rng.choice([None, 1950, 1990, 2014, 2015, 2015, 2016, this_year]),
                kind=rng.choices(["film", "series"], [6, 1])[0],
                votes=int(scale * rng.random() ** 12),
                certificate=rng.choices(["", "PG", "R"], [20, 1, 1])[0],
                only_in_imdb_list=rng.random() < 0.9,
            )
        queries += [Query(name, year, kind) for year in (None, 2015) for kind in (None, "film")]
    results = []
    for count in (1000, 1, 4, 10):
        monkeypatch.setattr(candidates, "CUTOFF_RANK", count)
        monkeypatch.setattr(candidates, "CUTOFF_RANK_WITH_YEAR", count)
        results.append(match_titles(queries))
    assert results[1:] == results[:1] * 3
