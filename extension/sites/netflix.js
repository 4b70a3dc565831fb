/** @param {Element | null} metadata */
const scrapeNetflixMetadata = (metadata) => ({
  year: parseYear(getText(metadata, ".year")),
  kind: parseKind(getText(metadata, ".duration")),
  labels: getTexts(metadata, ".maturity-number"),
});
/** @param {string} url */
const parseNetflixId = (url) => matchGroup(url, /(?:jbv=|\/title\/|\/watch\/)(\d+)/);

/** @param {HTMLElement} link */
function scrapeNetflixCard(link) {
  const href = link.getAttribute("href") ?? "";
  // Only signed-out cards link to /title/ and say "Go to". Elsewhere it is part of the name.
  const prefix = href.includes("/title/") ? /^Go to / : "";
  return { title: normalizeText(link.ariaLabel).replace(prefix, ""), id: parseNetflixId(href) };
}

new Overlay({
  service: "netflix",
  titlePagePattern: /^\/(browse\/genre|latest|title)|^\/browse$/,
  playerPattern: /^(?:\/[\w-]{2,5})?\/watch\/(\d*)/,
  playSelector: `a[href*="/watch/"], ${byUia("play-video-button")}, ${byUia("episode-selector")} [role="button"]`,
  cards: [
    {
      selector: ["standard-card", "ranked-card", "progress-card"].map(byUia).join(),
      scrapeTitle: scrapeNetflixCard,
    },
    {
      selector: `:is(.title-card, ${byUia("title-card-container")}) a[aria-label]`,
      scrapeTitle: scrapeNetflixCard,
    },
    {
      selector: ".titleCard--container:has(.year, .maturity-number)",
      anchorSelector: ".titleCard-imageWrapper",
      scrapeTitle: (card) => ({
        title: normalizeText(card.ariaLabel),
        ...scrapeNetflixMetadata(card),
      }),
    },
  ],
  views: [
    {
      selector: ".previewModal--wrapper.detail-modal",
      anchorSelector: ".previewModal--player_container",
      scrapeTitle: (modal) => ({
        title: getText(modal, ".about-header strong") || getText(modal, "img.previewModal--boxart"),
        opened: true,
        // A series' Play button links to an episode, so the page URL takes precedence.
        id:
          parseNetflixId(location.href) ??
          parseNetflixId(getAttr(modal, byUia("play-button"), "href")),
        ...scrapeNetflixMetadata(modal.querySelector(byUia("previewModal--detailsMetadata"))),
        ...(modal.querySelector(byUia("episode-selector")) && { kind: "series" }),
      }),
    },
    {
      selector: ".previewModal--wrapper.mini-modal",
      anchorSelector: ".previewModal--player_container",
      scrapeTitle: (modal) => ({
        title: getText(modal, "img.previewModal--boxart"),
        id: parseNetflixId(getAttr(modal, `a[href*="/title/"], a[href*="jbv="]`, "href")),
        ...scrapeNetflixMetadata(modal),
      }),
    },
    {
      selector: byUia("billboard"),
      headingSelector: byUia("billboard-logo"),
      scrapeTitle(billboard) {
        const metadata = getTexts(billboard, `${byUia("attributes-elements")} > span`);
        return {
          title: normalizeText(billboard.ariaLabel).replace(/^.*?: /, ""),
          year: parseYear(metadata.join(" ")),
          kind: parseKind(metadata.join(" ")),
          labels: metadata,
        };
      },
    },
  ],
});
