import os
import sys
from argparse import ArgumentParser
from typing import Any

import click
from django.core.exceptions import ValidationError
from django.core.management import CommandError

from ratings.acquisition import setup
from ratings.management.base import DatabaseCommand
from ratings.models import Source
from ratings.sources.services import SERVICES

SOURCE_NAMES = ", ".join(SERVICES)


def get_variable_name(source: str, setting: str) -> str:
    return f"MATINEE_{source}_{setting}".upper()


class Command(DatabaseCommand):
    help = (
        "Choose outside sources, test their keys and start the imports. With no options it asks. "
        "Scripts give keys in the environment, as in MATINEE_OMDB_API_KEY."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        list_option: dict[str, Any] = {"action": "extend", "nargs": "+", "metavar": "SOURCE"}
        parser.add_argument(
            "--on", help=f"Any of {SOURCE_NAMES}. Default: MATINEE_SOURCES.", **list_option
        )
        free_names = ", ".join(service.name for service in setup.FREE_SERVICES)
        parser.add_argument(
            "--free", action="store_true", help=f"Turn on all that need no key: {free_names}."
        )
        parser.add_argument(
            "--contact",
            metavar="ADDRESS",
            default="",
            help="Your e-mail address or website, which Wikipedia and Wikidata ask for.",
        )
        parser.add_argument("--off", help="Their keys are kept.", **list_option)
        parser.add_argument("--list", action="store_true", help="Only show each source's state.")
        parser.add_argument("--no-imports", action="store_true", help="Do not start the imports.")

    def handle(self, **options: Any) -> None:
        names_to_disable = _parse_source_names(options["off"] or [])
        from_environment = [] if names_to_disable else [os.environ.get("MATINEE_SOURCES", "")]
        names_to_enable = _parse_source_names(options["on"] or from_environment)
        if options["list"]:
            return self.show_sources()
        self.contact = options["contact"]
        free_names = [service.name for service in setup.FREE_SERVICES if options["free"]]
        if conflicts := {*names_to_enable, *free_names} & set(names_to_disable):
            option = "--free" if conflicts & {*free_names} else "--on"
            raise CommandError(f"{conflicts.pop()} is named by both {option} and --off.")
        if free_names or names_to_enable or names_to_disable:
            passed = self.enable_free_sources() if free_names else {}
            for name in names_to_disable:
                setup.disable_source(name)
            passed |= {
                name: self.enable_source(name, self.read_settings(name))
                for name in names_to_enable
                if name not in free_names
            }
        elif sys.stdin.isatty():
            passed = self.prompt_for_sources()
        else:
            raise CommandError(
                f"There is no terminal to ask in. Use --free, or --on with any of {SOURCE_NAMES}."
            )

        self.stdout.write("")
        self.show_sources()
        if not options["no_imports"]:
            for source in setup.start_imports([*filter(passed.get, passed), *free_names]):
                self.stdout.write(f"The import from {source} is queued, and runs with the server.")
        if failed := [SERVICES[name].title for name in passed if not passed[name]]:
            raise CommandError(f"These did not pass their test: {', '.join(failed)}.")

    def enable_free_sources(self) -> dict[str, bool]:
        for service in setup.FREE_SERVICES:
            self.stdout.write(f"{service.title}: {service.terms}\n{service.website}\n\n")
        contact = self.read_settings("wikipedia")["contact"]
        try:
            errors = setup.enable_free_sources(contact, with_imports=False)
        except ValidationError as error:
            raise CommandError(f"--free needs --contact ADDRESS. {error.messages[0]}") from None
        for source, message in errors.items():
            self.stdout.write(f"Testing {source}... {message or 'It works.'}")
        return {source.name: message is None for source, message in errors.items()}

    def read_settings(self, name: str) -> dict[str, str]:
        """Return the settings of the source `name` from --contact and the environment."""
        values = {
            setting.name: os.environ.get(get_variable_name(name, setting.name), "")
            for setting in SERVICES[name].settings
        }
        return values | {"contact": self.contact} if self.contact else values

    def prompt_for_sources(self) -> dict[str, bool]:
        self.stdout.write("Matinee contacts a service only if you turn it on.")
        passed = {}
        try:
            for source in setup.list_sources():
                service = source.service
                self.stdout.write(f"\n{service.title}: {service.purpose}")
                self.stdout.write(f"{service.terms}\n{service.website}")
                if not click.confirm(f"Use {service.title}?", default=source.enabled):
                    setup.disable_source(source.name)
                    continue
                while True:
                    values = _prompt_for_settings(source, self.read_settings(source.name))
                    passed[source.name] = self.enable_source(source.name, values)
                    if passed[source.name] or not click.confirm("Try again?", default=True):
                        break
                # Wikidata and Wikipedia take the same address.
                self.contact = values.get("contact") or self.contact
        except click.Abort:
            raise CommandError("Stopped. What you had answered is saved.") from None
        return passed

    def enable_source(self, name: str, values: dict[str, str]) -> bool:
        limit = os.environ.get(variable := get_variable_name(name, "daily_limit"))
        if limit and not (limit.isdecimal() and 0 < int(limit) < 10**9):
            raise CommandError(f"{variable} must be a whole number above 0.")
        self.stdout.write(f"Testing {SERVICES[name].title}... ", ending="")
        self.stdout.flush()
        try:
            setup.enable_source(name, values, int(limit) if limit else None)
            error_message = setup.verify_source(name)
        except ValidationError as error:
            error_message = " ".join(
                f"{messages[0].removesuffix('.')} ({get_variable_name(name, setting)})."
                for setting, messages in error.message_dict.items()
            )
        self.stdout.write(error_message or "It works.")
        return error_message is None

    def show_sources(self) -> None:
        sources = setup.list_sources()
        for source in sources:
            self.stdout.write(f"{source.name:15}{_format_state(source)}")
        if not any(row.is_usable and "subtitles" in row.service.provides for row in sources):
            self.stdout.write(
                "With no source of subtitles, dialogue is read only from scripts that you add."
            )


def _parse_source_names(arguments: list[str]) -> list[str]:
    names = " ".join(arguments).replace(",", " ").replace("-", "_").lower().split()
    if unknown := [name for name in names if name not in SERVICES]:
        raise CommandError(f"There is no source called {unknown[0]}. Choose from {SOURCE_NAMES}.")
    return list(dict.fromkeys(names))


def _prompt_for_settings(source: Source, values: dict[str, str]) -> dict[str, str]:
    for setting in source.service.settings:
        has_value = values[setting.name] or source.credentials.get(setting.name)
        hint = " (Enter keeps it)" if has_value else "" if setting.required else " (optional)"
        entered_value = click.prompt(
            f"{setting.label}{hint}", "", hide_input=setting.secret, show_default=False
        )
        values[setting.name] = entered_value or values[setting.name]
    return values


def _format_state(source: Source) -> str:
    if not source.enabled:
        return "off"
    if source.note:
        return f"{'on' if source.is_usable else 'stopped'}: {source.note}"
    if source.daily_limit:
        return f"on, {source.remaining:,} of {source.daily_limit:,} left today"
    return "on"
