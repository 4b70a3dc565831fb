"""`import_answers` against `export`, and the import of plots that precedes them."""

import argparse
import json
from typing import Any

from benchmarks.catalogue import measure_command, write_csv
from benchmarks.common import STACKS, create_empty_server, print_row
from ml.scale import RATINGS, TOPICS

_PLOT = "The keeper of a lighthouse finds a boat adrift, and rows out to it alone. " * 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--titles", type=int, default=30_000)
    parser.add_argument("--stack", choices=STACKS, help="default: both")
    options = parser.parse_args()
    imdb_ids = [f"tt{number:07}" for number in range(1, options.titles + 1)]
    for stack in [options.stack] if options.stack else STACKS:
        with create_empty_server(stack) as source, create_empty_server(stack) as target:
            rows = [{"imdb_id": imdb_id, "title": f"Film {imdb_id}"} for imdb_id in imdb_ids]
            films_path = write_csv(source.directory / "films.csv", rows)
            for server in (source, target):
                server.run("import_films", films_path)
            _store_predictions(source, imdb_ids)
            path = source.directory / "export.jsonl"
            export_seconds, _ = measure_command(source, "export", path)
            import_seconds, _ = measure_command(target, "import_answers", path)
            print_row(
                f"import_answers of {options.titles:,} titles, {stack}",
                f"{import_seconds:.1f} s",
                f"export, {export_seconds:.1f} s",
                f"{import_seconds / export_seconds:.1f} times as long",
            )
            rows = [{"imdb_id": imdb_id, "plot": _PLOT} for imdb_id in imdb_ids]
            plots_path = write_csv(target.directory / "plots.csv", rows)
            seconds, megabytes = measure_command(target, "import_plots", plots_path)
            print_row(
                f"import_plots of {options.titles:,} titles, {stack}",
                f"{seconds:.1f} s, {megabytes:.0f} MB",
            )


def _store_predictions(server: Any, imdb_ids: list[str]) -> None:
    levels = dict.fromkeys(TOPICS, 1)
    prediction: dict[str, Any] = {"model": "benchmark", "rating": "PG", "ceiling": "PG-13"}
    prediction |= {
        "probabilities": dict.fromkeys(RATINGS, 0.25),
        "topics": levels,
        "topic_ceilings": levels,
    }
    records = [{"imdb_id": pk, "prediction": prediction, "verdict": None} for pk in imdb_ids]
    lines = map(json.dumps, [{"format": "matinee-answers", "version": 1}, *records])
    (server.directory / "seed.jsonl").write_text("\n".join(lines))
    server.run("import_answers", server.directory / "seed.jsonl")
    # Imported predictions are never exported, so these are relabelled as the server's own.
    server.run_python("Prediction.objects.update(origin='script')")


if __name__ == "__main__":
    main()
