/** Cards and detail pages share only their URL path, so it serves as the id.
 * @param {string} path */
const parseJustWatchLink = (path) => ({
  id: matchGroup(path, /\/(\w\w\/[^/]+\/[^/?#]+)/),
  kind: parseUrlKind(path),
});

new Overlay({
  service: "justwatch",
  titlePagePattern: /^\/\w\w\/(movies?|tv-shows?|provider|new)\b/,
  playSelector: 'a[href*="justwatch.com/a?"], a.offer',
  cards: [
    {
      selector: byTestId("titleItem"),
      scrapeTitle(card) {
        const { id, kind } = parseJustWatchLink(getAttr(card, "a[href]", "href"));
        // URL paths are localized, but "tm" and "ts" in the id are not.
        const isSeries = /_ts\w*\d$/.test(card.dataset.id ?? "");
        return { title: normalizeText(card.dataset.title), id, kind: isSeries ? "series" : kind };
      },
    },
  ],
  views: [
    {
      selector: "h1.title-detail-hero__details__title",
      headingSelector: "h1",
      isPage: true,
      scrapeTitle(heading) {
        const year = getText(heading, ".release-year");
        const items = document.querySelectorAll(".title-detail-hero-details__item");
        return {
          title: normalizeText(normalizeText(heading.textContent).replace(year, "")),
          ...parseJustWatchLink(location.pathname),
          year: parseYear(year),
          // An item with an image is a score, which could be mistaken for an age.
          labels: Array.from(items, (item) =>
            item.querySelector("img") ? "" : (getTextRuns(item)[0] ?? ""),
          ),
        };
      },
    },
  ],
});
