const TUBI_TILE = '[data-test-id="web-ui-content-tile"]';
const TUBI_YEAR = ":is(.web-content-tile__year, .web-attributes__year-duration)";

/** @param {Element} root @param {string} url @param {string} title
 * @returns {ScrapedTitle | undefined} */
function scrapeTubiTitle(root, url, title, scope = "") {
  const id = matchGroup(url, /\/(?:movies|series)\/(\d+)/);
  if (!id) return;
  const labels = getTexts(root, `:is(.web-rating, .web-attributes__rating-badge)${scope}`);
  return {
    title,
    id,
    kind: parseUrlKind(url),
    year: parseYear(getText(root, TUBI_YEAR + scope)),
    labels,
  };
}

new Overlay({
  service: "tubi",
  titlePagePattern: /^\/(home|category|movies|series)\b/,
  playerPattern: /\/tv-shows\/(\d+)/,
  playSelector: 'video, a[href*="/tv-shows/"], [aria-label^="Play" i]',
  cards: [
    {
      selector: TUBI_TILE,
      anchorSelector: ".web-content-tile__poster",
      scrapeTitle: (tile) =>
        scrapeTubiTitle(
          tile,
          getAttr(tile, "a[href]", "href"),
          getText(tile, ".web-content-tile__title") || getText(tile, "img"),
        ),
    },
  ],
  views: [
    {
      selector: "h1",
      headingSelector: "h1",
      isPage: true,
      scrapeTitle(heading) {
        if (heading !== document.querySelector("h1")) return null;
        const title = joinTextRuns(heading);
        return scrapeTubiTitle(document.body, location.pathname, title, `:not(${TUBI_TILE} *)`);
      },
    },
  ],
});
