import io
import sys

import click
import pytest
from click.testing import CliRunner
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command

from ratings.acquisition import setup
from ratings.models import Job, Source
from tests.factories import make_film
from tests.sources.fakes import CONTACT, CREDENTIALS, KEY, PASSWORD, SECRETS, FakeResponse

pytestmark = pytest.mark.usefixtures("db", "no_rate_limit")


def run_setup(*arguments):
    output = io.StringIO()
    call_command("setup", *arguments, stdout=output)
    return output.getvalue()


def get_usable_names():
    return set(Source.objects.usable().values_list("name", flat=True))


def test_a_script_turns_everything_on_from_the_environment(monkeypatch):
    monkeypatch.setenv(
        "MATINEE_SOURCES", "IMDb-datasets, wikidata,wikipedia omdb opensubtitles subdl imdb"
    )
    for name, values in CREDENTIALS.items():
        for setting, value in values.items():
            monkeypatch.setenv(f"MATINEE_{name}_{setting}".upper(), value)
    monkeypatch.setenv("MATINEE_OMDB_DAILY_LIMIT", "100000")
    output = run_setup()
    assert get_usable_names() == set(CREDENTIALS)
    assert output.count("It works.") == 7
    assert "of 100,000 left today" in output
    assert sorted(Job.objects.values_list("key", flat=True)) == ["imdb", "wikidata"]
    assert not [secret for secret in SECRETS if secret in output]


def test_it_asks_tests_and_asks_again_without_showing_a_key(services):
    @click.command()
    def run_interactively():
        sys.stdin.isatty = lambda: True
        call_command("setup")

    omdb, opensubtitles = ["y", "mistyped", "y", KEY], ["y", KEY, "projectionist", PASSWORD]
    inputs = ["n", "y", CONTACT, "y", "", *omdb, *opensubtitles, "n", "n", ""]
    result = CliRunner().invoke(run_interactively, input="\n".join(inputs))
    assert result.exit_code == 0, result.output
    assert get_usable_names() == {"wikidata", "wikipedia", "omdb", "opensubtitles"}
    assert "OMDb refused the API key." in result.output
    assert not [secret for secret in SECRETS if secret in result.output]
    assert services.opensubtitles.used == services.imdb.count_requests() == 0


def test_a_wrong_key_fails_the_command_but_not_the_other_sources(monkeypatch):
    monkeypatch.setenv("MATINEE_OMDB_API_KEY", "mistyped")
    with pytest.raises(CommandError, match="did not pass their test: OMDb, SubDL"):
        run_setup("--on", "omdb", "subdl", "wikidata")
    assert get_usable_names() == {"wikidata"}
    assert "stopped: OMDb refused the API key." in run_setup("--list")


def test_free_turns_on_every_source_without_a_key_and_queues_its_work(services):
    make_film()
    for _ in range(2):
        output = run_setup("--free", "--contact", CONTACT)
    assert get_usable_names() == {"imdb_datasets", "wikidata", "wikipedia"}
    assert all(source.is_working for source in Source.objects.all())
    assert "CC BY-SA" in output
    assert sorted(Job.objects.values_list("key", flat=True)) == ["catalogue", "imdb", "wikidata"]
    requests = services.wikidata.requests + services.wikipedia.requests
    assert all(request.headers["User-Agent"].endswith(f"({CONTACT})") for request in requests)


@pytest.mark.parametrize("contact", ["", "me", "a@b.org\nX: y", "é@example.org", "a (b).org"])
def test_free_with_an_invalid_contact_changes_nothing(contact):
    with pytest.raises(CommandError, match="--contact"):
        run_setup("--free", "--contact", contact)
    assert not Source.objects.exists()


@pytest.mark.parametrize("status", [429, 500])
def test_a_source_that_fails_its_test_is_not_working_but_its_import_is_queued(services, status):
    setup.enable_free_sources("https://example.org/me", with_imports=False)
    services.imdb_datasets.queue_response(FakeResponse(status))
    errors = setup.enable_free_sources("example.org")
    assert [source.name for source, error in errors.items() if error] == ["imdb_datasets"]
    assert [source.name for source in Source.objects.all() if not source.is_working] == [
        "imdb_datasets"
    ]
    assert Job.objects.filter(key="imdb").exists()


def test_a_key_in_the_environment_turns_nothing_on(monkeypatch):
    monkeypatch.setenv("MATINEE_OMDB_API_KEY", KEY)
    run_setup("--on", "wikidata", "--no-imports")
    assert get_usable_names() == {"wikidata"}
    assert not Job.objects.exists()


def test_a_source_keeps_its_key_while_it_is_off():
    setup.enable_source("omdb", {"api_key": f" {KEY}\n"})
    run_setup("--off", "omdb")
    assert get_usable_names() == set()
    assert "is off" in setup.verify_source("omdb")
    assert "It works." in run_setup("--on", "omdb")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--on", "tmdb"], "no source called tmdb"),
        (["--on", "omdb", "--off", "omdb"], "both"),
        ([], "no terminal"),
    ],
)
def test_invalid_arguments_are_reported(arguments, message):
    with pytest.raises(CommandError, match=message):
        run_setup(*arguments)


@pytest.mark.parametrize("key", ["", "two\nlines", "clé", "k" * 501])
def test_a_malformed_key_is_rejected(key):
    with pytest.raises(ValidationError) as exc_info:
        setup.enable_source("omdb", {"api_key": key})
    assert list(exc_info.value.message_dict) == ["api_key"]
    assert get_usable_names() == set()
