// Bidi isolates wrap each part of the aria-label, and delimit the title in any language.
const HBO_PART_END = /\u2069\. (?=[\u2066\u2068])/;
const HBO_SUFFIX =
  /\. (?:Row \d+ of \d+|\d+ of \d+|Season \d+, Episode|Rated \S+|Released in \d|Leaving Soon).*/;

new Overlay({
  service: "hbomax",
  titlePagePattern: /^\/(home|movies?|series|show)\b/,
  playerPattern: /^\/video\/watch[^/]*\/?([\w-]*)/,
  playSelector: `${byTestId("play_button")}, a[href*="/video/watch"]`,
  cards: [
    {
      selector: "a[data-sonic-type]",
      scrapeTitle(link) {
        const href = link.getAttribute("href") ?? "";
        const type = link.dataset.sonicType ?? "";
        const name = normalizeText(link.ariaLabel?.split(HBO_PART_END)[0]).replace(HBO_SUFFIX, "");
        const metadata = normalizeText(link.ariaLabel).slice(name.length);
        const isResume = type === "video" || /Season \d+, Episode/.test(metadata);
        if (!parseUrlKind(href) && !/^(movie|show|mini-series|video)$/.test(type)) return;
        // The episodes on a series' page carry their own names, not the series'.
        if (type === "video" && /\/(show|mini-series)\//.test(location.pathname)) return;
        return {
          title: name.replace(isResume ? /^Watch / : /^Number \d+: /, ""),
          id: matchGroup(isResume ? "" : href + link.dataset.testid, UUID),
          year: parseYear(matchGroup(metadata, /Released in (\d+)/)),
          // Some films have the type "show", so it does not imply a series.
          kind: parseUrlKind(href) ?? parseKind(type === "show" ? metadata : `${type} ${metadata}`),
          labels: parseRatedLabels(metadata),
        };
      },
    },
  ],
  views: [
    {
      selector: byTestId("details-hero-container"),
      headingSelector: '[role="heading"]',
      isPage: true,
      scrapeTitle: (view) => ({
        title: getAttr(view, '[role="heading"]', "aria-label") || getText(view, '[role="heading"]'),
        id: matchGroup(location.pathname, UUID),
        year: parseYear(getText(view, byTestId("metadata_release_year"))),
        kind:
          parseUrlKind(location.pathname) ??
          parseKind(getTexts(view, '[data-testid^="metadata_"]').join(" ")),
        labels: getTexts(view, byTestId("rating-image")),
      }),
    },
  ],
});
