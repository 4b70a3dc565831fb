"""What a server with no key can answer, and how fast it rates stored plots."""

import argparse
import json
from itertools import cycle, islice
from typing import Any

from benchmarks.catalogue import write_csv
from benchmarks.common import (
    FILMS_PATH,
    SHARED_DIRECTORY,
    create_catalogue_server,
    print_row,
    read_rows,
)

PLOTS_PATH = SHARED_DIRECTORY / "plots" / "plots.csv.xz"
WIKIDATA_CERTIFICATE_COUNT = 6760

RATE_CODE = """
import json, time, psutil
from ratings.predictions.active_model import load_active_model
from ratings.predictions.titles import rate_stale_batch
model, process = load_active_model(), psutil.Process()
count, baseline, start = StaleTitle.objects.count(), process.memory_info().rss, time.process_time()
peak = baseline
while rate_stale_batch(model):
    peak = max(peak, process.memory_info().rss)
print(json.dumps([count, time.process_time() - start, (peak - baseline) / 1e6]))
"""
# Keeps the certificates of the most voted films, as Wikidata roughly does.
DROP_CERTIFICATES_CODE = f"""
certified = Film.objects.exclude(certificate="").order_by("-votes")
kept = certified.values("pk")[:{WIKIDATA_CERTIFICATE_COUNT}]
Film.objects.exclude(pk__in=kept).update(certificate="")
"""
REQUEUE_CODE = """
from ratings.predictions.evidence import mark_stale
mark_stale([*Plot.objects.values_list("pk", flat=True)])
"""
COVERAGE_CODE = f"""
import csv
from ratings.answers.decision import decide_match_answer
from ratings.catalogue.matching import match_titles
from ratings.catalogue.query import Query
rows = csv.DictReader(open({str(FILMS_PATH.with_name("streaming-titles.csv"))!r}, encoding="utf-8"))
matches = match_titles([Query(row["title"], int(row["year"])) for row in rows])
answers = [decide_match_answer(one.films, one.edition, one.uncertain) for one in matches]
print(f"{{sum(bool(answer.ceiling) for answer in answers) / len(answers):.1%}}")
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plots", type=int, default=100_000)
    plot_count = parser.parse_args().plots
    with create_catalogue_server("embedded") as server:
        print_row(
            "Streaming listings with a ceiling, catalogue alone", server.run_python(COVERAGE_CODE)
        )
        server.run("import_plots", PLOTS_PATH, check=False)
        rate_plots(server)
        print_row("The same, with plots", server.run_python(COVERAGE_CODE))
        server.run_python(DROP_CERTIFICATES_CODE)
        print_row(
            f"The same, with {WIKIDATA_CERTIFICATE_COUNT:,} certificates",
            server.run_python(COVERAGE_CODE),
        )
        server.run_python("Film.objects.update(label='')")
        print_row("The same, with no labels either", server.run_python(COVERAGE_CODE))

        # Real plots under other films' ids, to reach the full size.
        plots = read_rows(PLOTS_PATH)
        used_ids = {row["imdb_id"] for row in plots}
        free_ids = (
            row["imdb_id"] for row in read_rows(FILMS_PATH) if row["imdb_id"] not in used_ids
        )
        pairs = zip(islice(free_ids, max(plot_count - len(plots), 0)), cycle(plots), strict=False)
        if rows := [{"imdb_id": imdb_id, "plot": row["plot"]} for imdb_id, row in pairs]:
            server.run("import_plots", write_csv(server.directory / "plots.csv", rows))
            server.run_python(REQUEUE_CODE)
            rate_plots(server)


def rate_plots(server: Any) -> None:
    count, seconds, megabytes = json.loads(server.run_python(RATE_CODE))
    rate = f"{count / seconds:,.0f} a second"
    print_row(
        f"Rating {count:,} stored plots, one core", rate, f"memory grows by {megabytes:.0f} MB"
    )


if __name__ == "__main__":
    main()
