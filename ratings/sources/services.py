"""Static definitions of the external services."""

import os
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Literal

type Capability = Literal[
    "certificates", "series_labels", "guide_levels", "titles", "plots", "subtitles", "season_packs"
]


@dataclass(frozen=True)
class CredentialField:
    name: str
    label: str
    secret: bool = True
    required: bool = True


@dataclass(frozen=True)
class Service:
    name: str
    title: str
    purpose: str
    # Usage terms, shown to an admin before the service is enabled.
    terms: str
    # URL of the full terms and of API key registration.
    website: str
    client_path: str
    default_url: str
    # Links and redirects are followed only within these domains.
    domains: tuple[str, ...]
    settings: tuple[CredentialField, ...] = ()
    min_interval_seconds: float = 1
    # Requests that may be sent without the interval after an idle period.
    burst_size: int = 0
    free_daily_limit: int | None = None
    provides: tuple[Capability, ...] = ()
    # Among the providers of a capability, the lowest rank is tried first.
    rank: int = 0
    # The catalogue import that reads from it.
    import_name: str | None = None

    @property
    def is_free(self) -> bool:
        """True if the service needs no key, account or consent."""
        return all(setting.name == "contact" for setting in self.settings)

    @property
    def override_url(self) -> str | None:
        """The admin's URL for a mirror or fake server, if any. It also replaces `domains`."""
        return os.environ.get(f"MATINEE_{self.name.upper()}_URL", "").rstrip("/") or None

    @property
    def url(self) -> str:
        return self.override_url or self.default_url


_API_KEY = CredentialField("api_key", "API key")
_CONTACT = CredentialField("contact", "Your e-mail address or website", secret=False)
_SERVICES = (
    Service(
        "imdb_datasets",
        "IMDb datasets",
        "The full list of films and series, which tells namesakes apart.",
        "For personal, non-commercial use only. The download is about 240 MB.",
        "https://developer.imdb.com/non-commercial-datasets/",
        "ratings.sources.imdb_datasets.ImdbDatasetsClient",
        "https://datasets.imdbws.com",
        ("imdbws.com",),
        import_name="imdb",
    ),
    Service(
        "wikidata",
        "Wikidata",
        "US and other countries' certificates, and streaming services' ids.",
        "Public domain, with no key. Each request carries your contact address.",
        "https://www.wikidata.org/wiki/Wikidata:Data_access",
        "ratings.sources.wikidata.WikidataClient",
        "https://query-next.wikidata.org/sparql",
        ("wikidata.org",),
        (replace(_CONTACT, required=False),),
        provides=("certificates",),
        rank=1,
        import_name="wikidata",
    ),
    Service(
        "wikipedia",
        "Wikipedia",
        "Plot summaries, which give most films a first prediction within seconds.",
        "CC BY-SA, with no key. Articles are found through Wikidata, and each request carries "
        "your contact address.",
        "https://foundation.wikimedia.org/wiki/Policy:Terms_of_Use",
        "ratings.sources.wikipedia.WikipediaClient",
        "https://en.wikipedia.org",
        ("wikipedia.org", "wikidata.org"),
        (_CONTACT,),
        # At most 180 requests in any minute. Wikimedia allows 200.
        min_interval_seconds=0.4,
        burst_size=30,
        provides=("plots",),
    ),
    Service(
        "omdb",
        "OMDb",
        "Certificates, TV labels, and titles that the catalogue lacks.",
        "For personal use. A free key allows 1,000 calls a day.",
        "https://www.omdbapi.com/apikey.aspx",
        "ratings.sources.omdb.OmdbClient",
        "https://www.omdbapi.com",
        ("omdbapi.com",),
        (_API_KEY,),
        min_interval_seconds=0.2,
        free_daily_limit=1000,
        provides=("certificates", "series_labels", "titles"),
        rank=2,
    ),
    Service(
        "opensubtitles",
        "OpenSubtitles",
        "Subtitles, which give closer predictions than plots, and the only ones for series.",
        "Needs an API key and an account. A free account allows about 20 downloads a day.",
        "https://www.opensubtitles.com/consumers",
        "ratings.sources.opensubtitles.OpenSubtitlesClient",
        "https://api.opensubtitles.com/api/v1",
        ("opensubtitles.com",),
        (
            _API_KEY,
            CredentialField("username", "User name", secret=False),
            CredentialField("password", "Password"),
        ),
        free_daily_limit=20,
        provides=("subtitles",),
    ),
    Service(
        "subdl",
        "SubDL",
        "More subtitles each day, and whole seasons of a series in one download.",
        "A free key allows about 50 downloads a day.",
        "https://subdl.com",
        "ratings.sources.subdl.SubdlClient",
        "https://api.subdl.com/api/v1",
        ("subdl.com",),
        (_API_KEY,),
        free_daily_limit=50,
        provides=("subtitles", "season_packs"),
        rank=1,
    ),
    Service(
        "imdb",
        "IMDb crawler",
        "Every country's certificates, the MPA's reasons, and Parents Guide levels.",
        "Needs IMDb's written consent. Without it, IMDb blocks the crawler.",
        "https://www.imdb.com/conditions",
        "ratings.sources.imdb.ImdbClient",
        "https://www.imdb.com",
        ("imdb.com",),
        (CredentialField("agent", "The agent name that IMDb agreed to", secret=False),),
        min_interval_seconds=2,
        provides=("certificates", "series_labels", "guide_levels"),
    ),
)
SERVICES = {service.name: service for service in _SERVICES}

# Allows for clock skew: a request just before the service's reset would defer work by a day.
CLOCK_MARGIN = timedelta(minutes=5)


def get_next_reset() -> datetime:
    """Return the default quota reset time: the next midnight UTC plus CLOCK_MARGIN."""
    today = (datetime.now(UTC) - CLOCK_MARGIN).replace(hour=0, minute=0, second=0, microsecond=0)
    return today + timedelta(days=1) + CLOCK_MARGIN


@cache
def get_providers(capability: Capability) -> tuple[str, ...]:
    """Return the names of the services that provide `capability`, in order of rank."""
    ranked = sorted(_SERVICES, key=lambda service: service.rank)
    return tuple(service.name for service in ranked if capability in service.provides)
