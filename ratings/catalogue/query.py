"""The title, year and ids that identify one title in a lookup."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from ratings.models.catalogue import MAX_TITLE_LENGTH
from ratings.models.film import IMDB_ID_PATTERN

_NO_NUL = r"^[^\x00]*$"  # PostgreSQL rejects NUL characters.


class Query(Struct, frozen=True):
    """Needs a title, an imdb_id, or a service and service_id.

    With `season` and `episode`, the other fields identify the series.
    """

    title: Annotated[str, Meta(max_length=MAX_TITLE_LENGTH, pattern=_NO_NUL)] | None = None
    year: Annotated[int, Meta(ge=1870, le=2200)] | None = None
    kind: Literal["film", "series"] | None = None
    imdb_id: Annotated[str, Meta(pattern=IMDB_ID_PATTERN)] | None = None
    service: Annotated[str, Meta(max_length=20, pattern=_NO_NUL)] | None = None
    service_id: Annotated[str, Meta(max_length=100, pattern=_NO_NUL)] | None = None
    season: Annotated[int, Meta(ge=0, le=9999)] | None = None
    episode: Annotated[int, Meta(ge=0, le=99_999)] | None = None

    @property
    def expected_kind(self) -> str | None:
        """Return `kind`, or "series" if `season` or `episode` is given."""
        return self.kind if self.season is None and self.episode is None else "series"

    @property
    def has_identifier(self) -> bool:
        return bool(self.title or self.imdb_id or (self.service and self.service_id))
