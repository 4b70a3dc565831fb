"""Checks that a pin changes the lookup of the streaming site's card that it is meant for."""

from typing import Any, NamedTuple

from ratings.catalogue.matching import match_titles
from ratings.catalogue.query import Query
from ratings.models import Film, Report, ServiceId

# Keys are the `service` values that the extension sends.
SERVICE_NAMES = {
    "netflix": ("Netflix",),
    "prime": ("Prime Video", "Amazon Prime Video", "Amazon Prime", "Amazon"),
    "disney": ("Disney+", "Disney Plus"),
    "hulu": ("Hulu",),
    "hbomax": ("HBO Max", "HBO", "Max"),
    "appletv": ("Apple TV", "Apple TV Plus", "Apple"),
    "tubi": ("Tubi", "Tubi TV"),
    "jellyfin": ("Jellyfin",),
    "justwatch": ("JustWatch",),
    "imdb": ("IMDb",),
}


class Card(NamedTuple):
    title: str = ""
    service: str = ""
    service_id: str = ""
    year: int | None = None

    @classmethod
    def from_row(cls, row: Any) -> Card:
        """Build a card from a Report or a Pin."""
        return cls(*(getattr(row, name) for name in cls._fields))

    def __str__(self) -> str:
        title = f"“{self.title}”" if self.title else ""
        parts = (self.service, self.service_id, title, f"({self.year})" if self.year else "")
        return " ".join(filter(None, parts))

    def build_query(self) -> Query:
        fields: dict[str, Any] = {name: value or None for name, value in self._asdict().items()}
        return Query(**fields)

    def resolves_to(self, film: Film) -> bool:
        [match] = match_titles([self.build_query()])
        return list(match.films) == [film]


def parse_service(text: str) -> str | None:
    """Return the `service` value that lookups use for the name `text`, or None if unknown."""
    for service, names in SERVICE_NAMES.items():
        if _normalize_name(text) in map(_normalize_name, (service, *names)):
            return service
    # Other API clients choose their own values.
    for model in (Report, ServiceId):
        stored = model.objects.filter(service__iexact=text).values_list("service", flat=True)
        for service in stored[:1]:
            return service
    return None


def _normalize_name(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def is_pin_target(card: Card, reported: Card) -> bool:
    """Return True if a moderator who pins `card` means to fix the `reported` card."""
    if card.service_id:
        return (reported.service, reported.service_id) == (card.service, card.service_id)
    return (
        reported.title.casefold() == card.title.casefold()
        and card.service in ("", reported.service)
        and card.year in (None, reported.year)
    )


def list_linked_cards(card: Card, film: Film) -> list[Card]:
    """Return `card` with each service id that links to `film`. An id outranks a title pin."""
    links = film.service_ids.filter(rejected=False)
    return [
        card._replace(service=link.service, service_id=link.service_id)
        for link in links
        if card.service in ("", link.service)
    ]


def explain_unfixed_card(card: Card, right_film: Film) -> str:
    """Return why `card` does not resolve to `right_film` after a title pin."""
    if card.service_id:
        cause = "its id is linked to another title. Give that service and id"
    elif card.year:
        cause = f"it shows the year {card.year}. Give that year"
    else:
        cause = "a more specific pin or rule matches it first. Give its service and id"
    return f"The card {card} would still not be {right_film}, because {cause}."
