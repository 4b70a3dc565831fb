"""`matinee rate`: rate files, directories or a manifest, with no database."""

import csv
import io
import json
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import click

from ml.scale import BASES, KINDS, RATINGS
from ml.types import format_disclaimer

# Rating uses one process per core. This must be set before numpy or torch loads.
os.environ.setdefault("OMP_NUM_THREADS", "1")

lazy from tqdm import tqdm

from ml import formatting
from ml.commands.base import convert_input_errors, model_option
from ml.commands.batch import rate_films
from ml.commands.inputs import Options, list_manifest, scan_paths
from ml.commands.series import format_series_summaries
from ml.formatting import RatedFile


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1)
@click.option("--manifest", type=Path, metavar="CSV", help="Rate the titles that this CSV lists.")
@click.option(
    "--genre", "genres", multiple=True, metavar="NAME", help="Such as Horror; repeatable."
)
@click.option(
    "--kind",
    type=click.Choice(KINDS, case_sensitive=False),
    help="Default: episode for names such as S01E02, else film.",
)
@click.option(
    "--runtime",
    "runtime_minutes",
    type=click.IntRange(1, 1000),
    metavar="MINUTES",
    help="The running time, to check that the subtitles are whole.",
)
@click.option("--as-issued", is_flag=True, help="Use the standard of each manifest row's year.")
@click.option(
    "--target",
    type=click.Choice(RATINGS[:-1], case_sensitive=False),
    metavar="|".join(RATINGS[:-1]),
    help="List the lines to cut to reach this rating.",
)
@model_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--csv", "as_csv", is_flag=True, help="Print one CSV row a title.")
def command(
    paths: tuple[str, ...],
    manifest: Path | None,
    genres: tuple[str, ...],
    kind: str | None,
    runtime_minutes: int | None,
    as_issued: bool,
    target: str | None,
    model_directory: Path,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Predict the MPA rating of subtitles, screenplays, videos or folders of films and series.

    The exit status is 1 if a file could not be read.
    """
    if bool(paths) == bool(manifest):
        raise click.UsageError("Give files or folders to rate, or else --manifest.")
    if as_issued and not manifest:
        raise click.UsageError("--as-issued needs --manifest, which gives each film's year.")
    if as_csv and (as_json or target):
        raise click.UsageError("--csv cannot be combined with --json or --target.")
    options = Options(genres, kind, runtime_minutes)
    with convert_input_errors():
        requests = list_manifest(manifest, options, as_issued) if manifest else []
        requests += scan_paths(paths, options)
        results = rate_films(requests, model_directory, target)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")

    statuses: set[str] = set()
    results = _track_progress(results, len(requests), statuses)
    if as_csv:
        _print_csv(results)
    elif as_json:
        for result in results:
            print(json.dumps(formatting.serialize_result(result, target)), flush=True)
    elif not target and (manifest or len(requests) > len(paths) or any(map(os.path.isdir, paths))):
        _print_table(results, any(request.facts.kind == "episode" for request in requests))
    else:
        _print_reports(results)
    sys.exit(int("error" in statuses))


def _print_csv(results: Iterable[RatedFile]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(formatting.CSV_COLUMNS)
    for result in results:
        writer.writerow(formatting.format_csv_row(result))
        sys.stdout.flush()


def _print_table(results: Iterable[RatedFile], has_episodes: bool) -> None:
    print(formatting.format_table_heading("File", has_episodes))
    printed = []
    for result in results:
        print(formatting.format_table_row(result, has_episodes), flush=True)
        printed.append(replace(result, assessment=replace(result.assessment, timeline={})))
    if summaries := format_series_summaries(printed):
        heading = formatting.format_table_heading("Series (strictest episode)", has_tv_column=True)
        print("", heading, *summaries, sep="\n")
    _print_disclaimer({name for result in printed for name in result.assessment.basis}, "\n")


def _print_reports(results: Iterable[RatedFile]) -> None:
    bases: set[str] = set()
    for result in results:
        print(formatting.format_report(result), flush=True)
        bases.update(result.assessment.basis)
    _print_disclaimer(bases)


def _print_disclaimer(bases: set[str], prefix: str = "") -> None:
    if bases:
        disclaimer = format_disclaimer([name for name in BASES if name in bases])
        print(f"{prefix}These are predictions, not official ratings.\n{disclaimer}")


def _track_progress(
    results: Iterator[RatedFile], total: int, statuses: set[str]
) -> Iterator[RatedFile]:
    """Yield `results` under a progress bar, adding each one's status to `statuses`."""
    if total > 1 and sys.stderr.isatty():
        results = _show_progress_bar(results, total)
    for result in results:
        statuses.add(result.assessment.status)
        yield result


def _show_progress_bar(results: Iterator[RatedFile], total: int) -> Iterator[RatedFile]:
    tqdm.monitor_interval = 0  # its thread would be running when the workers fork
    with tqdm(total=total, unit="title", leave=False) as bar:
        for result in results:
            bar.update()
            with bar.external_write_mode():
                yield result
