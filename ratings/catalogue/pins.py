"""Creates pins: moderators' overrides of title matching."""

from typing import Any

from ratings.models import Film, Pin


def pin_card(film: Film, **fields: Any) -> Pin:
    """Pin `film` by `service` and `service_id` if both are given, else by `title`.

    With `year`, a title pin applies only to cards with that year, whatever the film's own year.
    The newest pin takes precedence, so deleting a pin restores the previous match.
    """
    pin = Pin(film=film, **fields)
    if not (pin.title or pin.is_by_id):
        raise ValueError("A pin needs a title, or a service and its id.")
    pin.save()
    return pin
