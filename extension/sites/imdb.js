/** @param {string} url @param {string} title @param {string[]} metadata */
function parseImdbTitle(url, title, metadata) {
  const id = matchGroup(url, /\/title\/(tt\d+)/);
  return id
    ? { title, id, imdb_id: id, year: parseYear(metadata.join(" ")), labels: metadata }
    : null;
}

new Overlay({
  service: "imdb",
  titlePagePattern: /^\/(chart\/(top|moviemeter)|title\/tt\d+\/?$)/,
  playSelector: 'a[href*="/video/"]',
  cards: [
    {
      selector: "li.ipc-metadata-list-summary-item, .ipc-poster-card",
      anchorSelector: ".ipc-poster",
      scrapeTitle: (card) =>
        parseImdbTitle(
          getAttr(card, 'a[href*="/title/tt"]', "href"),
          getText(card, ".ipc-title__text, .ipc-poster-card__title").replace(/^\d+\. /, ""),
          getTexts(card, ".cli-title-metadata li, .cli-title-metadata-item"),
        ),
    },
  ],
  views: [
    {
      selector: byTestId("hero__pageTitle"),
      headingSelector: byTestId("hero__pageTitle"),
      isPage: true,
      scrapeTitle: (heading) =>
        parseImdbTitle(
          location.pathname,
          joinTextRuns(heading),
          getTexts(heading.parentElement, 'a[href*="releaseinfo"], a[href*="parentalguide"]'),
        ),
    },
  ],
});
