/** @param {string} label */
const parseHuluTitle = (label) => label.replace(/^Cover art for |, Item \d+ of \w+$/g, "");

/** @param {string} url */
const parseHuluLink = (url) => ({
  kind: parseUrlKind(url),
  id: parseUrlKind(url) && matchGroup(url, UUID),
});

new Overlay({
  service: "hulu",
  titlePagePattern: /^\/(hub|movie|series)\//,
  playerPattern: /^\/watch\/([\w-]*)/,
  playSelector: 'a[href*="/watch/"], [data-testid*="watch" i], button[aria-label^="Play"]',
  cards: [
    {
      selector: `${byTestId("seh-tile-container")}, ${byTestId("medium-emphasis-vertical-tile")}`,
      scrapeTitle(tile) {
        const title = parseHuluTitle(
          getAttr(tile, byTestId("browse-action"), "aria-label") ||
            getAttr(tile, byTestId("standard-emphasis-tile-thumbnail"), "aria-label"),
        );
        // Requiring a separator keeps "Blade Runner 2049" from matching as a year.
        const year = parseYear(
          matchGroup(joinTextRuns(tile).replaceAll(title, ""), /[•·|] ?\(?(\d{4})\b/),
        );
        return { title, year, ...parseHuluLink(getAttr(tile, "a[href]", "href")) };
      },
    },
  ],
  views: [
    {
      selector: byTestId("masthead-content"),
      headingSelector: byTestId("masthead-title-container"),
      isPage: true,
      scrapeTitle(view) {
        // Such as "PG-13 • Comedy • Movie • 2019", in one element or several.
        const line = getTextRuns(view.querySelector(byTestId("masthead-metadata"))).join(" • ");
        const { id, kind = parseKind(line) } = parseHuluLink(location.pathname);
        const title = parseHuluTitle(getText(view, byTestId("masthead-title-container")));
        return { title, id, kind, year: parseYear(line), labels: line.split(/ ?[•·|] ?/) };
      },
    },
    {
      selector: byTestId("high-emphasis-tile"),
      scrapeTitle: (hero) => ({
        title: parseHuluTitle(getText(hero, "img")),
        ...parseHuluLink(getAttr(hero, 'a[href*="/movie/"], a[href*="/series/"]', "href")),
      }),
    },
  ],
});
