"""Every list page over HTTP, with the whole catalogue and corpus loaded. None may take 200 ms."""

import argparse
import json
import sys
import time
from contextlib import nullcontext
from functools import partial
from typing import Any

import psutil
import requests
from tqdm import tqdm

from benchmarks.common import (
    STACKS,
    create_catalogue_server,
    get_corpus_directory,
    measure_median_seconds,
    print_row,
)
from benchmarks.imdb_dataset import FULL_TITLE_COUNT, write_imdb_dataset
from tests.servers import Server

LIMIT_MS = 200
REPEAT_COUNT = 7
MANIFESTS = ("subtitles.csv", "unrated.csv", "screenplays.csv")
PUBLIC_PATHS = (
    "/",
    "/?cursor=100.tt0000001",
    "/?q=t",
    "/?q=the+lo",
    "/?q=star+wars",
    "/?q=love&rating=PG",
    "/?rating=G",
    "/?age=9",
    "/?age=9&unrated=true",
    "/?age=14&genre=Comedy",
    "/?violence=1&frightening=1",
    # No film matches these, so they scan the whole catalogue.
    "/?age=4&genre=Film-Noir&unrated=true",
    "/?sex=0&violence=0&profanity=0&substances=0&frightening=0&genre=Horror",
    "/films/tt0020640/",
    "/accuracy/",
    "/api/v1/films?q=night",
)
# The admin's lists are added to these.
STAFF_PATHS = (
    "/moderation/",
    "/moderation/?q=the",
    "/moderation/log/",
    "/moderation/films/tt0020640/",
    "/admin/",
    "/admin/setup/",
    "/admin/setup/progress/",
    "/admin/status/",
    "/admin/ratings/film/?kind__exact=series",
    "/admin/ratings/film/?kind__exact=film",
    "/admin/ratings/film/?certificate__exact=NC-17",
    "/admin/ratings/film/?kind__exact=series&has=no-certificate",
    "/admin/ratings/film/?has=prediction",
    "/admin/ratings/film/?has=lookups&o=-2",
    "/admin/ratings/film/?has=no-certificate&p=2800",
    "/admin/ratings/film/?o=5&p=3500",
    "/admin/ratings/prediction/?status__exact=error",
)


def load_corpus(server: Any) -> None:
    for name in MANIFESTS:
        # A few rows repeat a film with conflicting metadata; the import reports them and continues.
        server.run("import_scripts", get_corpus_directory() / name, check=False)
    count_unrated_code = (
        "print(Job.objects.filter(kind='rate_script', state__in=['waiting', 'running']).count())"
    )
    with tqdm(
        desc="Rating the corpus", total=int(server.run_python(count_unrated_code)), leave=False
    ) as progress:
        while remaining_count := int(server.run_python(count_unrated_code)):
            progress.update(progress.total - remaining_count - progress.n)
            time.sleep(10)


def print_session_and_query_counts() -> None:
    """Create reports, then print session cookies and per-page query counts. Needs Django set up."""
    from django.contrib import admin
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext
    from django.urls import reverse

    from ratings.acquisition.demand import count_lookups
    from ratings.models import Film
    from ratings.moderation.reports import submit_report

    predicted = Film.objects.exclude(prediction=None)
    count_lookups(dict.fromkeys(predicted.values_list("pk", flat=True)[:4000], 0))
    for film in predicted[:1000]:
        submit_report(film, "too_low", "Stronger than it says.")

    pages = [*PUBLIC_PATHS, *STAFF_PATHS]
    for model, model_admin in admin.site._registry.items():
        path = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        pages += [path, f"{path}?q=night"] if model_admin.search_fields else [path]

    client = Client(SERVER_NAME="127.0.0.1")
    client.force_login(
        User.objects.get_or_create(username="bench", is_staff=True, is_superuser=True)[0]
    )
    query_counts = {}
    for page in pages:
        with CaptureQueriesContext(connection) as captured:
            client.get(page)
        query_counts[page] = len(captured)
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    print(json.dumps({"cookies": cookies, "queries": query_counts}))


def measure_pages(server: Any) -> float:
    page_info = json.loads(
        server.run_python(
            "from benchmarks.pages import print_session_and_query_counts as run; run()"
        )
    )
    session = requests.Session()
    session.cookies.update(page_info["cookies"])

    def fetch_page(page: str) -> None:
        response = session.get(server.url + page, allow_redirects=False, timeout=60)
        assert response.status_code == 200, f"{page} gave {response.status_code}"

    print_row("Page", "Queries", "Median ms", "Web process's CPU ms")
    print_row("---", "--:", "--:", "--:")
    web_process = psutil.Process(server.processes["web"].pid)
    slowest = 0.0
    for page, query_count in page_info["queries"].items():
        cpu_before = sum(web_process.cpu_times()[:2])
        milliseconds = 1000 * measure_median_seconds(partial(fetch_page, page), REPEAT_COUNT)
        cpu = 1000 * (sum(web_process.cpu_times()[:2]) - cpu_before) / (REPEAT_COUNT + 1)
        slowest = max(slowest, milliseconds)
        print_row(f"`{page}`", query_count, f"{milliseconds:.0f}", f"{cpu:.0f}")
    print_row(f"Slowest (limit {LIMIT_MS})", "", f"{slowest:.0f}", "")
    print_row(
        f"The web process then holds {web_process.memory_info().rss / 10**6:.0f} MB", "", "", ""
    )
    return slowest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stack", choices=STACKS, default="embedded")
    parser.add_argument(
        "--loaded", help="a directory whose data/ already holds catalogue and corpus"
    )
    parser.add_argument(
        "--large", action="store_true", help=f"add an IMDb list of {FULL_TITLE_COUNT:,} titles"
    )
    options = parser.parse_args()
    server_context = (
        nullcontext(Server(options.loaded))
        if options.loaded
        else create_catalogue_server(options.stack)
    )
    with server_context as server, server.running():
        if options.large:
            server.run("import_imdb", *write_imdb_dataset(server.directory, FULL_TITLE_COUNT))
        if not options.loaded:
            load_corpus(server)
        slowest = measure_pages(server)
    if slowest > LIMIT_MS:
        sys.exit(f"A page took more than {LIMIT_MS} ms.")


if __name__ == "__main__":
    main()
