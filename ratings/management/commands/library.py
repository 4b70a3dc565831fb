import json
import os
import shlex
import sys
from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Generator
from contextlib import contextmanager
from getpass import getpass
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.db.models import F, Q
from tqdm import tqdm

from ml.storage import InvalidModelDirectoryError
from ratings.libraries import report
from ratings.libraries.journal import JournalResult
from ratings.libraries.rows import iterate_batches
from ratings.libraries.syncing import LibrarySession, find_last_sync, open_session
from ratings.management.base import DatabaseCommand, show_status_line
from ratings.models.libraries import Library, ProposedAction
from ratings.sources.errors import SourceError

TOKEN_VARIABLE = "MATINEE_LIBRARY_TOKEN"
_FLAG_BY_FIELD = {
    "tags_rated_items": "--tag-rated",
    "requires_scraper_url": "--require-scraper-url",
}


class Command(DatabaseCommand):
    help = "Rate a Jellyfin, Emby, Plex or NFO library, and write the ratings back."

    def add_arguments(self, parser: ArgumentParser) -> None:
        subparsers = parser.add_subparsers(dest="operation", required=True)
        subparsers.add_parser("list", help="Show the libraries.")
        parsers = {}
        for name, summary in {
            "add": f"Add a library. The token comes from a prompt or {TOKEN_VARIABLE}.",
            "change": "Change a library's settings. --url asks for the token again.",
            "test": "Test the connection.",
            "sync": "Rate the library and list the changes.",
            "undo": "Revert the last applied sync.",
            "remove": "Forget a library and its journal. Its ratings stay as they are.",
        }.items():
            parsers[name] = subparsers.add_parser(name, help=summary, description=summary)
            parsers[name].add_argument("name")

        parsers["add"].add_argument("--type", choices=Library.Type.values, required=True)
        for add_argument in (parsers["add"].add_argument, parsers["change"].add_argument):
            add_argument("--path", type=Path, metavar="DIR", help="For a directory.")
            add_argument("--url", help="For a server, such as http://192.168.1.5:8096.")
            add_argument(
                "--every",
                dest="sync_interval_hours",
                type=int,
                metavar="HOURS",
                help="Let the running server sync it after the first --apply; 0 for never.",
            )
            for name, flag in _FLAG_BY_FIELD.items():
                help_text = getattr(Library, name).field.help_text
                add_argument(flag, dest=name, action=BooleanOptionalAction, help=help_text)

        add_argument = parsers["sync"].add_argument
        add_argument("--apply", action="store_true", help="Write the changes.")
        add_argument("--json", dest="as_json", action="store_true", help="One object per item.")
        for flag, help_text in {
            "--accept": "Accept the change to an item that is listed for review; or `all`.",
            "--exclude": "Never write to this item.",
            "--include": "Reverse --exclude.",
        }.items():
            add_argument(flag, action="append", default=[], metavar="ID", help=help_text)

    def handle(self, *args: Any, operation: str, **options: Any) -> None:
        try:
            getattr(self, f"handle_{operation}")(**options)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        except (SourceError, InvalidModelDirectoryError) as error:
            raise CommandError(str(error)) from error

    def handle_list(self, **_: Any) -> None:
        libraries = Library.objects.order_by("name")
        lines = [f"{row.name:<20} {row.type:<9} {row.location}" for row in libraries]
        self.stdout.write("\n".join(lines) or "There are no libraries.")

    def handle_add(self, name: str, type: str, **options: Any) -> None:
        self._save_settings(Library(name=name, type=type), **options)
        self.stdout.write(f"To preview it: matinee library sync {shlex.quote(name)}")

    def handle_change(self, name: str, **options: Any) -> None:
        self._save_settings(_get_library(name), **options)

    def handle_test(self, name: str, **_: Any) -> None:
        self._test_connection(_get_library(name))

    def handle_remove(self, name: str, **_: Any) -> None:
        with _open_session(name) as session:
            session.library.delete()
        self.stdout.write(f"Removed {name}.")

    def handle_sync(self, name: str, apply: bool, as_json: bool, **options: Any) -> None:
        with _open_session(name) as session:
            if apply:
                session.journal.recover_writes()
            session.build_preview()
            _select_rows(session.library, options["accept"], options["exclude"], options["include"])
            library = session.library
            outcome = session.apply_preview() if apply else None
            # With --json, standard output holds only JSON.
            output = self.stderr if as_json else self.stdout
            output.style_func = None
            with tqdm.external_write_mode():
                self._print_rows(library, as_json)
                output.write(_format_summary(session, is_applied=apply))
            if outcome and outcome.written_count:
                session.build_preview()  # so that the admin shows the new values
        if outcome:
            output.write(_check_outcome(outcome, "written"))

    def _print_rows(self, library: Library, as_json: bool) -> None:
        rows = report.get_previewed_rows(library)
        if not as_json and (rows := rows.exclude(action=ProposedAction.KEEP)).exists():
            self.stdout.write(report.TABLE_HEADING)
        for batch in iterate_batches(rows):
            lines = (
                json.dumps(report.serialize_row(row)) if as_json else report.format_row(row)
                for row in batch
            )
            self.stdout.write("\n".join(lines))

    def handle_undo(self, name: str, **_: Any) -> None:
        with _open_session(name) as session:
            sync = find_last_sync(session.library)
            if sync is None:
                self.stdout.write(f"{name} has no applied sync to undo.")
                return
            outcome = session.undo_sync(sync)
        self.stdout.write(_check_outcome(outcome, "restored"))
        if session.library.sync_interval_hours:
            self.stdout.write("Its schedule is paused until the next --apply.")

    def _save_settings(
        self, library: Library, path: Path | None, url: str | None, **options: Any
    ) -> None:
        is_directory = library.type == Library.Type.DIRECTORY
        if (url if is_directory else path) or not (path or url or library.location):
            expected = "--path, and no --url" if is_directory else "--url, and no --path"
            raise CommandError(f"A library of type {library.type} takes {expected}.")
        if path:
            library.location = str(path.expanduser().resolve())
        elif url:
            library.location, library.credentials = url, {"token": _read_token()}
        for field in ("sync_interval_hours", *_FLAG_BY_FIELD):
            if options[field] is not None:
                setattr(library, field, options[field])
        library.full_clean()
        if path or url:
            self._test_connection(library)
        library.save()
        self.stdout.write(f"Saved {library}.")

    def _test_connection(self, library: Library) -> None:
        self.stdout.write(f"Connected to {library.connection.create_adapter().test_connection()}.")


def _get_library(name: str) -> Library:
    if library := Library.objects.filter(name=name).first():
        return library
    raise CommandError(f"There is no library named {name!r}. See: matinee library list")


def _read_token() -> str:
    if token := os.environ.get(TOKEN_VARIABLE):
        return token.strip()
    return (getpass("Token: ") if sys.stdin.isatty() else sys.stdin.readline()).strip()


@contextmanager
def _open_session(name: str) -> Generator[LibrarySession]:
    library = _get_library(name)
    with show_status_line() as show, open_session(library, show, is_parallel=True) as session:
        yield session


def _select_rows(
    library: Library, accepted: list[str], excluded: list[str], included: list[str]
) -> None:
    rows = report.get_previewed_rows(library)
    for item_id in {*accepted, *excluded, *included} - {"all"}:
        if not rows.filter(item_id=item_id).exists():
            raise CommandError(f"{library} has no item with the id {item_id!r}. --json lists them.")
    rows.filter(item_id__in=included).update(is_excluded=False)
    is_accepted = Q(is_excluded=False) if "all" in accepted else Q(item_id__in=accepted)
    reviewed = rows.filter(is_accepted, action=ProposedAction.REVIEW)
    reviewed.update(accepted_proposal_json=F("proposal_json"))
    rows.filter(item_id__in=excluded).update(is_excluded=True, accepted_proposal_json="")


def _format_summary(session: LibrarySession, is_applied: bool) -> str:
    counts = report.count_actions(session.library)
    lines = [report.format_counts(counts)]
    if counts[ProposedAction.WRITE] or counts[ProposedAction.REVIEW]:
        lines.append(report.DISCLAIMER)
    if counts[ProposedAction.REVIEW]:
        lines.append("A row marked `review` is written only with --accept ID or --accept all.")
    if counts[ProposedAction.UNRATED]:
        lines.append(f"To hide unrated items: {session.adapter.unrated_hint}")
    if not is_applied:
        hint = " Add --apply to write." if counts[ProposedAction.WRITE] else ""
        lines.append(f"Nothing was written.{hint}")
    return "\n".join(lines)


def _check_outcome(outcome: JournalResult, verb: str) -> str:
    message = report.format_outcome(outcome, verb)
    if outcome.failures:
        raise CommandError(message)
    return message
