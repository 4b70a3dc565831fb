const DISNEY_PREFIX =
  /^(Number \d+:? |(?:(?:New|Subtitles|Dubbed|Season|Series|Coming|Leaving)[\w ]{0,20}? Badge) |(?:Hulu|Disney\+) Original(?: Series)? |thumbnail - )+/;
const DISNEY_SUFFIX =
  /[.,]? (?:(?:Disney\+|Hulu) Original|Rated (?:\d|TV-|[A-Z-]+\b)|Released \d{4}|(?:\d+ hours? )?\d+ (?:hours?|minutes?) remaining|Select for details).*/;

/** @param {string[]} alts */
const parseDisneyLabels = (alts) => alts.flatMap((alt) => [alt, ...parseRatedLabels(alt)]);

/** @param {HTMLElement} link */
function scrapeDisneyCard(link) {
  const href = link.getAttribute("href") ?? "";
  const label = normalizeText(link.ariaLabel);
  if (!/\/(browse\/entity-|play\/)/.test(href) || /^(LIVE|Upcoming)\b/.test(label)) return;
  // Continue Watching names the title beside the link, and links to an episode.
  const isSingleTile = link.parentElement?.querySelectorAll(byTestId("set-item")).length === 1;
  const tile = isSingleTile ? link.parentElement : link;
  const name =
    getText(tile, `${byTestId("cw-set-item-metadata")} > :nth-child(2)`) ||
    getText(link, `img:not(${byTestId("set-item-rating")} *, ${byTestId("set-item-rating")})`) ||
    label;
  const metadata = label.match(DISNEY_SUFFIX)?.[0] ?? "";
  return {
    title: name.replace(DISNEY_PREFIX, "").replace(DISNEY_SUFFIX, ""),
    id: href.includes("entity-") ? matchGroup(href, UUID) : undefined,
    year: parseYear(matchGroup(metadata, /Released (\d+)/)),
    labels: parseDisneyLabels([metadata, ...getTexts(link, byTestId("set-item-rating"))]),
  };
}

new Overlay({
  service: "disney",
  titlePagePattern: /\/(home|browse\/(entity|movies|series))/,
  playerPattern: /\/play\/([\w-]*)/,
  playSelector: 'a[href*="/play/"]',
  cards: [
    {
      // On a detail page, links to the player are episodes and extras.
      selector: `a${byTestId("set-item")}:not(${byTestId("explore-details-view")} [href*="/play/"])`,
      scrapeTitle: scrapeDisneyCard,
    },
  ],
  views: [
    {
      selector: byTestId("explore-details-view"),
      headingSelector: byTestId("details-title-treatment"),
      isPage: true,
      scrapeTitle(view) {
        const metadata = view.querySelector(byTestId("masthead-metadata"));
        return {
          title:
            getText(view, byTestId("details-title-treatment")) ||
            getText(view, byTestId("details-tab-title")),
          id: matchGroup(location.pathname, UUID),
          year: parseYear(joinTextRuns(metadata)),
          kind: parseKind(joinTextRuns(metadata)),
          labels: parseDisneyLabels([
            ...getTexts(view, `${byTestId("details-tab-rating")} img`),
            getText(metadata, "img"),
          ]),
        };
      },
    },
  ],
});
