"""Plot summaries from the English Wikipedia. Wikidata maps an IMDb id to its article."""

import re
from typing import Any, NamedTuple

from ratings.sources.client import translate_parse_errors
from ratings.sources.errors import SourceError
from ratings.sources.http import HttpClient
from ratings.sources.services import SERVICES
from ratings.sources.wikimedia import WikimediaClient

WIKIDATA_API_URL = "https://www.wikidata.org/w/api.php"
# In order of preference. A heading matches if it starts with one of these, as "Plot summary" does.
PLOT_HEADINGS = ("plot", "synopsis", "storyline", "story", "summary", "premise", "overview")
MAX_LAG_SECONDS = 5
_HEADING = re.compile(r"^(={2,6})[ \t]*(.*?)[ \t]*\1[ \t]*$", re.MULTILINE)


class ArticlePlot(NamedTuple):
    text: str
    article: str
    revision: int | None


class ApiNotFoundError(SourceError):
    """The address does not serve MediaWiki's API, as with a mirror of the query service."""


class WikipediaClient(WikimediaClient):
    def test_connection(self) -> None:
        self._fetch_article_plot(self._find_article("tt0133093") or "The Matrix")

    def fetch_plot(self, imdb_id: str) -> ArticlePlot | None:
        article = self._find_article(imdb_id)
        return self._fetch_article_plot(article) if article else None

    def _find_article(self, imdb_id: str) -> str | None:
        """Return None unless the items that have `imdb_id` link to exactly one article."""
        search = f"haswbstatement:P345={imdb_id}"
        with translate_parse_errors():
            results = self._call_wikidata("query", action="query", list="search", srsearch=search)
            if not (item_ids := [item["title"] for item in results["search"]]):
                return None
            query = {"ids": "|".join(item_ids), "props": "sitelinks", "sitefilter": "enwiki"}
            entities = self._call_wikidata("entities", action="wbgetentities", **query)
            # An empty object may be encoded as [].
            sitelinks = [entity.get("sitelinks") or {} for entity in entities.values()]
            articles = {links["enwiki"]["title"] for links in sitelinks if "enwiki" in links}
        return articles.pop() if len(articles) == 1 else None

    def _fetch_article_plot(self, article: str) -> ArticlePlot | None:
        params = {"action": "query", "formatversion": 2, "explaintext": 1, "redirects": 1}
        params |= {"prop": "extracts|revisions", "rvprop": "ids", "titles": article}
        result = self._call_api(self.http, build_api_url(self.service.url), "query", params)
        with translate_parse_errors():
            # A section of another article, such as the novel's, whose plot is not the film's.
            if any(redirect.get("tofragment") for redirect in result.get("redirects", ())):
                return None
            page = result["pages"][0]
            if not (text := extract_plot(page.get("extract") or "")):
                return None
            revision = page["revisions"][0]["revid"] if page.get("revisions") else None
            return ArticlePlot(text, str(page["title"]), revision and int(revision))

    def _call_wikidata(self, key: str, **params: str) -> Any:
        if not self.service.override_url:
            return self._call_api(self.http, WIKIDATA_API_URL, key, params)
        # With an overridden address, no request may reach Wikimedia's own hosts.
        wikidata = SERVICES["wikidata"]
        if wikidata.override_url:
            http = HttpClient(wikidata, self.before_request)
            try:
                return self._call_api(http, build_api_url(wikidata.url), key, params)
            except ApiNotFoundError:
                pass
        return self._call_api(self.http, build_api_url(self.service.url), key, params)

    def _call_api(self, http: HttpClient, url: str, key: str, params: dict[str, Any]) -> Any:
        """Return the member `key` of the response."""
        # Wikimedia asks batch clients to pause while its databases lag.
        params = params | {"maxlag": MAX_LAG_SECONDS} if self.is_background else params
        response = self.send_get(http, url, params)
        data = response.parse_json()
        error = data.get("error")
        if isinstance(error, dict) and error.get("code") in ("maxlag", "ratelimited"):
            raise response.build_rate_limit_error()
        if response.status in (400, 404, 405) or "results" in data:
            raise ApiNotFoundError(f"The address is not a wiki's API (HTTP {response.status}).")
        response.require_success()
        if error:
            raise SourceError(f"{http.service.title} answered with an error.")
        with translate_parse_errors():
            return data[key]


def build_api_url(base_url: str) -> str:
    """Return the api.php address for `base_url`: a site's root, API or SPARQL endpoint."""
    if base_url.endswith("/api.php"):
        return base_url
    return f"{base_url.removesuffix('/sparql').removesuffix('/w')}/w/api.php"


def extract_plot(extract: str) -> str:
    """Return the plot section of `extract` with its subsections, one paragraph a line, or ""."""
    extract = extract.replace("\r", "").replace("\0", "")
    headings = list(_HEADING.finditer(extract))
    for name in PLOT_HEADINGS:
        for index, heading in enumerate(headings):
            depth, title = len(heading[1]), heading[2].lower()
            # A subsection such as Production's "Story" is not about the plot.
            is_eligible = depth == 2 or title in ("plot", "plot summary", "synopsis")
            if not (is_eligible and re.match(rf"{name}\b", title)):
                continue
            ends = (later.start() for later in headings[index + 1 :] if len(later[1]) <= depth)
            section = _HEADING.sub("", extract[heading.end() : next(ends, None)])
            if text := "\n".join(filter(None, map(str.strip, section.split("\n")))):
                return text
    return ""
