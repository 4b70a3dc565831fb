"""Real brokers, workers and databases, with fake servers for the external services."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import psycopg2
import pytest

from tests.acquisition.subtitles import ENGLISH, HARSH_LINE, build_srt
from tests.ml.factories import HARSH_PLOT
from tests.servers import Server, create_production_server, wait_until
from tests.sources.fakes import CONTACT, CREDENTIALS, SECRETS

pytestmark = pytest.mark.slow

SUBTITLES = (files("ml.samples") / "strong.srt").read_bytes()
UNRATED, CERTIFIED, SERIES = "tt9000001", "tt9000002", "tt9000003"


def build_environment(services):
    keys = {
        f"MATINEE_{name}_{setting}".upper(): value
        for name, values in CREDENTIALS.items()
        for setting, value in values.items()
    }
    return services.environment | keys


def test_from_an_empty_database_to_each_kind_of_answer(services, tmp_path):
    services.omdb.add(UNRATED, "Night Bus", 2015, "Not Rated", runtime="62 min")
    services.omdb.add(CERTIFIED, "Harbour Lights", 2016)
    services.omdb.add(SERIES, "The Long Tide", 2017, "TV-14", "series")
    services.wikidata.add(CERTIFIED, "PG")
    services.opensubtitles.add(UNRATED, SUBTITLES)
    unrated = {"title": "Night Bus", "year": 2015, "kind": "film"}
    certified = {"title": "Harbour Lights (4K UHD)", "year": 2016, "kind": "film"}
    series = {"title": "The Long Tide", "year": 2017, "kind": "series"}

    server = Server(tmp_path, **build_environment(services))
    output = server.run("setup", "--on", "wikidata", "omdb", "opensubtitles", "subdl").stdout
    with server.running(), ThreadPoolExecutor(50) as executor:
        assert [answer["status"] for answer in server.lookup(certified, series)] == ["pending"] * 2
        first = list(executor.map(server.lookup, [unrated] * 50))
        assert "pending" in {answer["status"] for [answer] in first}
        # Again, once the film is in the catalogue and its work is under way.
        wait_until(lambda: server.lookup(unrated)[0]["film"])
        list(executor.map(server.lookup, [unrated] * 50))

        assert server.wait_for_status(certified, "official")["rating"] == "PG"
        assert server.wait_for_status(series, "labelled")["label"] == "TV-14"
        assert server.wait_for_status(unrated, "predicted")["ceiling"] == "R"
    assert (services.opensubtitles.used, services.opensubtitles.count_requests("/file")) == (1, 1)
    assert not [secret for secret in SECRETS if secret in output + server.log.read_text()]


def test_free_sources_predict_a_film_and_a_harsh_later_episode_raises_a_series(services, tmp_path):
    services.wikipedia.add(UNRATED, HARSH_PLOT)
    services.opensubtitles.seasons[SERIES] = {1: 1, 2: 1}
    for season, lines in ((1, ENGLISH), (2, [*ENGLISH, HARSH_LINE])):
        services.opensubtitles.add_episode(SERIES, season, 1, build_srt(22, lines, interval=5))
    rows = f"{UNRATED},Night Bus,2015,film\n{SERIES},The Long Tide,2017,series\n"
    (tmp_path / "films.csv").write_text(f"imdb_id,title,year,kind\n{rows}")

    server = Server(tmp_path, **build_environment(services))
    server.run("import_films", "films.csv")
    server.run("setup", "--free", "--contact", CONTACT, "--on", "opensubtitles", "--no-imports")
    with server.running():
        series = server.wait_for_status({"imdb_id": SERIES}, "predicted")
        assert (series["tv_rating"], series["coverage"]["seasons_read"][-1]) == ("TV-MA", 2)
        episode = {"imdb_id": SERIES, "season": 1, "episode": 1}
        wait_until(lambda: server.lookup(episode)[0]["tv_rating"] != "TV-MA")
        assert server.wait_for_status({"imdb_id": UNRATED}, "predicted")["basis"] == ["plot"]


@pytest.mark.service
def test_killed_workers_and_a_flushed_redis_lose_and_repeat_nothing(services, tmp_path):
    films = [f"tt900000{number}" for number in (1, 2, 3)]
    for imdb_id in films:
        services.opensubtitles.add(imdb_id, SUBTITLES)
    services.opensubtitles.queue_response(services.opensubtitles.hang, path="/file/1")
    rows = "".join(f"{imdb_id},Film {imdb_id},62\n" for imdb_id in films)
    (tmp_path / "films.csv").write_text(f"imdb_id,title,runtime_minutes\n{rows}")
    being_rated, being_fetched, unsent = ({"imdb_id": imdb_id} for imdb_id in films)

    with (
        create_production_server(tmp_path, **build_environment(services)) as server,
        contextlib.closing(psycopg2.connect(server.environment["DATABASE_URL"])) as database,
    ):

        def fetch_rows(query):
            cursor = database.cursor()
            cursor.execute(query)
            return cursor.fetchall()

        server.run("import_films", "films.csv")
        server.run("setup", "--on", "opensubtitles")
        with server.running():
            # The lock holds the model's worker in mid-task, just before it stores its prediction.
            database.cursor().execute("LOCK ratings_prediction IN SHARE MODE")
            server.lookup(being_rated, being_fetched)
            blocked = "relation = 'ratings_prediction'::regclass AND NOT granted"
            wait_until(lambda: fetch_rows(f"SELECT 1 FROM pg_locks WHERE {blocked}"))
            wait_until(lambda: services.opensubtitles.count_requests("/file/1"))
            server.kill("network-worker")

            # Until its heartbeat expires, tasks for the killed worker accumulate in Redis.
            server.lookup(unsent)
            wait_until(lambda: server.redis.client.llen("network"))
            server.kill("model-worker")
            database.rollback()
            server.redis.client.flushall()

            server.start("network-worker")
            server.start("model-worker")
            for title in (being_rated, being_fetched, unsent):
                server.wait_for_status(title, "predicted")
        predictions = fetch_rows("SELECT film_id FROM ratings_prediction ORDER BY film_id")
    assert predictions == [(imdb_id,) for imdb_id in films]
    assert services.opensubtitles.used == 3
