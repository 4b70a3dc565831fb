"""Plot fetching during the fault run, from a fake Wikipedia that also returns errors."""

import contextlib
import json
import time
from typing import Any

import requests

from tests.sources.fakes import FakeResponse

# Each takes three requests, and Matinee sends Wikipedia at most 180 a minute.
FILM_COUNT = 12
PLOT_BY_ID = {
    f"tt{99_000_000 + index}": f"A girl and her {index + 2} puppies sail to a lighthouse. "
    + "They befriend its keeper, mend the lamp in a storm, and come home for supper. " * 6
    for index in range(FILM_COUNT)
}
DUMP_RATED_PLOTS = f"""
import json
rated = Prediction.objects.filter(film__in={[*PLOT_BY_ID]}, origin="metadata")
print(json.dumps(list(rated.order_by("film").values_list("film", "film__plot__text"))))
"""


def prepare_plots(server: Any, wikipedia: Any) -> None:
    for imdb_id, plot in PLOT_BY_ID.items():
        wikipedia.add(imdb_id, plot)
    rows = [f"{imdb_id},Lighthouse {imdb_id},2015" for imdb_id in PLOT_BY_ID]
    (server.directory / "plotted.csv").write_text("\n".join(["imdb_id,title,year", *rows]))
    server.run("import_films", "plotted.csv")
    server.run("setup", "--on", "wikipedia", "--contact", "faults@example.org", "--no-imports")
    wikipedia.queue_response(FakeResponse(500), times=2)


def request_plots(server: Any, duration_seconds: float) -> None:
    """Request a check of each film, evenly over `duration_seconds`, retrying after a 503."""
    for imdb_id in PLOT_BY_ID:
        for _ in range(60):
            with contextlib.suppress(requests.RequestException):
                if requests.post(f"{server.url}/api/v1/films/{imdb_id}/check", timeout=60).ok:
                    break
            time.sleep(1)
        time.sleep(duration_seconds / FILM_COUNT)


def check_plots(server: Any, timeout_seconds: float) -> dict[str, bool]:
    deadline = time.monotonic() + timeout_seconds
    while True:
        rated_plots = json.loads(server.run_python(DUMP_RATED_PLOTS))
        if len(rated_plots) >= FILM_COUNT or time.monotonic() > deadline:
            break
        time.sleep(2)
    expected = [[imdb_id, plot.strip()] for imdb_id, plot in PLOT_BY_ID.items()]
    return {
        f"Each of {FILM_COUNT} requested plots is stored and rated once": rated_plots == expected
    }
