"""Enables, disables and tests sources, for `matinee setup` and the first-run checklist."""

from collections.abc import Container, Mapping

from django.core.exceptions import ValidationError
from django.core.validators import EmailValidator, URLValidator
from django.db import transaction
from django.utils import timezone

from ratings.acquisition.clients import open_source
from ratings.acquisition.imports import start_import
from ratings.acquisition.plot_scan import queue_plot_scan
from ratings.acquisition.unknown_titles import delete_failed_title_jobs
from ratings.models import Check, Demand, Job, Source
from ratings.sources.errors import RetryLaterError, SourceError
from ratings.sources.services import SERVICES

MAX_SETTING_LENGTH = 500
FREE_SERVICES = tuple(service for service in SERVICES.values() if service.is_free)


def list_sources() -> list[Source]:
    """Return all sources in display order. An unconfigured one is unsaved and disabled."""
    saved = Source.objects.in_bulk()
    return [saved.get(name) or _build_source(name) for name in SERVICES]


@transaction.atomic
def enable_source(name: str, values: Mapping[str, str], daily_limit: int | None = None) -> Source:
    """Save `values` and enable the source `name`. A blank value keeps the saved one.

    Raises ValidationError, with messages keyed by field name.
    """
    source = Source.objects.select_for_update().filter(pk=name).first() or _build_source(name)
    credentials = _validate_credentials(source, values)
    if credentials != source.credentials:
        source.credentials, source.client_state, source.succeeded_at = credentials, {}, None
    if daily_limit and source.daily_limit:
        source.daily_limit = daily_limit
    source.enabled = True
    source.save()
    _reset_source(name)
    return Source.objects.get(pk=name)


def enable_free_sources(contact: str, with_imports: bool = True) -> dict[Source, str | None]:
    """Enable and test FREE_SERVICES, and return each test's error message, or None.

    Raises ValidationError, keyed by "contact", before any change.
    """
    with transaction.atomic():
        sources = [enable_source(service.name, {"contact": contact}) for service in FREE_SERVICES]
    errors = {source: verify_source(source.name) for source in sources}
    if with_imports:
        # Even after a transient failure, since the jobs retry.
        start_imports([source.name for source in sources])
    return errors


def validate_contact(text: str) -> None:
    """Raise ValidationError unless `text` is an e-mail address or a website, in ASCII."""
    message = "Give an e-mail address or a website, such as you@example.org."
    if not text.isascii() or len(text) > MAX_SETTING_LENGTH:
        raise ValidationError(message)
    if "@" in text and "/" not in text:
        EmailValidator(message)(text.removeprefix("mailto:"))
    else:
        URLValidator(message=message)(text if "://" in text else f"https://{text}")


def disable_source(name: str) -> None:
    """Disable the source `name`, keeping its credentials."""
    Source.objects.filter(pk=name).update(enabled=False)


def verify_source(name: str) -> str | None:
    """Test the enabled source `name`, unblocking it on success. Return any error message."""
    Source.objects.filter(pk=name, enabled=True).update(state=Source.State.OK, client_state={})
    try:
        with open_source(name) as client:
            client.test_connection()
    except RetryLaterError as error:
        Source.objects.filter(pk=name).update(note=str(error))
        return f"{error} Try again after {error.until:%H:%M} UTC."
    except SourceError as error:
        return str(error)
    _reset_source(name)
    return None


def start_imports(names: Container[str] = SERVICES) -> list[Source]:
    """Queue the import or scan of each usable source in `names`; return those with an import."""
    selected = [source for source in list_sources() if source.name in names]
    sources = [source for source in selected if source.is_usable and source.service.import_name]
    for source in sources:
        name = str(source.service.import_name)
        # Enqueuing a running import would run it twice.
        if not Job.objects.filter(kind="import_catalogue", key=name).leased().exists():
            start_import(name)
    if any("plots" in source.service.provides for source in selected):
        queue_plot_scan()
    return sources


def _build_source(name: str) -> Source:
    return Source(name=name, daily_limit=SERVICES[name].free_daily_limit)


def _validate_credentials(source: Source, values: Mapping[str, str]) -> dict[str, str]:
    credentials, errors = {}, {}
    for setting in source.service.settings:
        # Only a password may have leading or trailing spaces, or characters invalid in a header.
        is_password = setting.name == "password"
        given, saved = values.get(setting.name) or "", source.credentials.get(setting.name)
        value = (given if is_password else given.strip()) or saved
        if not value:
            if setting.required:
                errors[setting.name] = f"{setting.label} is needed."
        elif len(value) > MAX_SETTING_LENGTH:
            errors[setting.name] = f"{setting.label} is over {MAX_SETTING_LENGTH} characters."
        elif not (value.isprintable() and (is_password or value.isascii())):
            errors[setting.name] = f"{setting.label} has a character that cannot be sent."
        else:
            credentials[setting.name] = value
            if setting.name == "contact" and value != saved:
                try:
                    validate_contact(value)
                except ValidationError as error:
                    errors[setting.name] = error.messages[0]
    if errors:
        raise ValidationError(dict(errors))
    return credentials


def _reset_source(name: str) -> None:
    """Clear the source's error, and requeue the films that waited for it or had no source."""
    Source.objects.filter(pk=name).update(state=Source.State.OK, note="")
    retryable = [*Check.UNFINISHED, Check.Outcome.FAILED]
    Check.objects.filter(source=name, outcome__in=retryable).update(expires_at=timezone.now())
    delete_failed_title_jobs(before=timezone.now())
    Demand.objects.current().update(queued=False)
