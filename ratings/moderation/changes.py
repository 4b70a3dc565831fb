"""The reversible writes that make up a moderator action."""

from typing import Any, TypedDict

from django.db.models import Model, QuerySet

from ratings.models import Film, Flag, Pin, Plot, Report, Script
from ratings.moderation.cards import Card

TARGET_FIELDS: dict[str, tuple[type[Model], str]] = {
    "verdict": (Film, "verdict_id"),
    "script": (Script, "rejected"),
    "report": (Report, "is_open"),
    "flag": (Flag, "is_open"),
}
PIN_FIELDS = ("id", "film_id", *Card._fields)
PLOT_FIELDS = ("text", "revision", "proposed_text", "proposed_revision", "awaits_review")


class Change(TypedDict):
    # A key of TARGET_FIELDS (`key` is the row's id), "plot" (likewise; the values map PLOT_FIELDS
    # to theirs), or "pin" (`key` maps PIN_FIELDS to values).
    what: str
    key: Any
    before: Any
    after: Any


def apply_change(target: str, key: Any, value: Any) -> Change:
    change = Change(what=target, key=key, before=read_value(target, key), after=value)
    if target in TARGET_FIELDS:
        model, field = TARGET_FIELDS[target]
        model._default_manager.filter(pk=key).update(**{field: value})
    elif target == "plot":
        Plot.objects.filter(pk=key).update(**value)
    elif value:
        Pin.objects.create(**key)
    else:
        Pin.objects.filter(pk=key["id"]).delete()
    return change


def close_rows(target: str, rows: QuerySet[Report] | QuerySet[Flag]) -> list[Change]:
    return [apply_change(target, row.pk, False) for row in rows]


def read_value(target: str, key: Any) -> Any:
    """Return the current value, or None if the row has been deleted."""
    if target in TARGET_FIELDS:
        model, field = TARGET_FIELDS[target]
        return model._default_manager.filter(pk=key).values_list(field, flat=True).first()
    if target == "plot":
        return Plot.objects.filter(pk=key).values(*PLOT_FIELDS).first()
    if Film.objects.filter(pk=key["film_id"]).exists():
        return Pin.objects.filter(pk=key["id"]).exists()
    return None


def build_pin_change(pin: Pin) -> Change:
    key = {field: getattr(pin, field) for field in PIN_FIELDS}
    return Change(what="pin", key=key, before=False, after=True)


def find_pinned_card(changes: list[Change]) -> Card | None:
    for pin in (change["key"] for change in changes if change["what"] == "pin"):
        return Card(**{name: pin[name] for name in Card._fields if name in pin})
    return None


def replaces_plot_text(change: Change) -> bool:
    return change["what"] == "plot" and change["before"]["text"] != change["after"]["text"]


def is_superseded(change: Change) -> bool:
    """Return True if a later write changed the same value, which an undo would overwrite."""
    closes_case = change["what"] in ("report", "flag")
    return not closes_case and read_value(change["what"], change["key"]) != change["after"]
