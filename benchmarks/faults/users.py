"""Simulated users for the fault run. They record the server's responses."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import requests
from bs4 import BeautifulSoup

from benchmarks.common import SHARED_DIRECTORY, read_rows

LISTINGS = read_rows(SHARED_DIRECTORY / "catalogue" / "streaming-titles.csv")
PASSWORD = "only-for-the-fault-run"
TITLES_PER_PAGE = 30


class LookupRecord(NamedTuple):
    sent_at: float
    received_at: float
    status: int  # 0 if there was no response


@dataclass
class SimulatedUsers:
    url: str
    films: list[str]
    deadline: float
    lookups: list[LookupRecord] = field(default_factory=list)
    reports: list[str] = field(default_factory=list)
    verdicts: list[str] = field(default_factory=list)

    def send_lookups(self, seed: int) -> None:
        session, rng = requests.Session(), random.Random(seed)

        def post_lookup() -> None:
            titles = [{"title": film["title"]} for film in rng.sample(LISTINGS, TITLES_PER_PAGE)]
            sent_at, status = time.monotonic(), 0
            try:
                url = f"{self.url}/api/v1/lookup"
                status = session.post(url, json={"titles": titles}, timeout=30).status_code
            finally:
                self.lookups.append(LookupRecord(sent_at, time.monotonic(), status))

        time.sleep(rng.random())
        self._repeat_until_deadline(post_lookup, interval_seconds=1)

    def send_reports(self) -> None:
        films = iter(self.films)

        def post_report() -> None:
            body = {"imdb_id": next(films), "kind": "too_low"}
            if requests.post(f"{self.url}/api/v1/reports", json=body, timeout=60).ok:
                self.reports.append(body["imdb_id"])

        self._repeat_until_deadline(
            post_report, interval_seconds=2.5
        )  # below the per-address rate limit

    def send_verdicts(self) -> None:
        session, films = requests.Session(), reversed(self.films)
        _submit_form(
            session, f"{self.url}/accounts/login/", username="moderator", password=PASSWORD
        )

        def set_rating() -> None:
            film = next(films)
            page = f"{self.url}/moderation/films/{film}/"
            if _submit_form(session, page, action="rate", rating="NC-17", reason="The fault run."):
                self.verdicts.append(film)

        self._repeat_until_deadline(set_rating, interval_seconds=2.5)

    def _repeat_until_deadline(self, action: Callable[[], None], interval_seconds: float) -> None:
        while time.monotonic() < self.deadline:
            try:
                action()
            except requests.RequestException as error:
                print(f"No reply: {error}")
            time.sleep(interval_seconds)


def _submit_form(session: requests.Session, url: str, **values: str) -> bool:
    """Submit the form at `url` with `values` and its hidden fields. Return True if accepted."""
    page: Any = BeautifulSoup(session.get(url, timeout=60).text, "html.parser")
    hidden = {field["name"]: field.get("value") for field in page.select("input[type=hidden]")}
    return session.post(url, hidden | values, allow_redirects=False, timeout=60).status_code == 302
