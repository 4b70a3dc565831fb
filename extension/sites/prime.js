/** @param {string} url */
const parsePrimeId = (url) =>
  matchGroup(url, /\/(?:detail|dp)\/(?:[^/]+\/)??([A-Z\d]{10,}|amzn1[\w.-]+)/);
/** @param {Element} card */
const getPrimeCardId = (card) => parsePrimeId(getAttr(card, 'a[href*="/detail/"]', "href"));
/** @param {string} id */
const byPrimeField = (id) => `${byTestId(id)}, [data-automation-id="${id}"]`;

new Overlay({
  service: "prime",
  titlePagePattern: /\/(detail|storefront)\b/,
  autoplayPattern: /[?&]autoplay=1/,
  playSelector: `.dv-dp-node-playback, [href*="autoplay=1"], [data-testid$="play-button"], ${byTestId("episode-packshot")}, ${byTestId("trailer-button")}`,
  cards: [
    {
      selector: "article[data-card-title]",
      anchorSelector: byTestId("packshot"),
      scrapeTitle(card) {
        const type = card.dataset.cardEntityType ?? "";
        if (/event|trailer|bonus/i.test(type)) return;
        return {
          title: normalizeText(card.dataset.cardTitle),
          id: getPrimeCardId(card),
          kind: parseKind(type),
        };
      },
    },
    {
      selector: byTestId("super-carousel-card"),
      scrapeTitle: (card) => ({
        title: getAttr(card, "a.shared-poster-link", "aria-label"),
        id: getPrimeCardId(card),
      }),
    },
  ],
  views: [
    {
      selector: byTestId("atf-component-next-gen"),
      headingSelector: "h1",
      isPage: true,
      scrapeTitle(view) {
        const year = view.querySelector(byPrimeField("release-year-badge"));
        return {
          title: getText(view, "h1"),
          id: parsePrimeId(location.pathname),
          year: parseYear(joinTextRuns(year)),
          kind: document.querySelector(byTestId("episode-list-item"))
            ? "series"
            : parseKind(joinTextRuns(year?.parentElement)),
          labels: getTexts(view, byPrimeField("rating-badge")),
        };
      },
    },
    {
      selector: byTestId("top-hero-card"),
      headingSelector: "h2",
      scrapeTitle: (hero) => ({
        title: getAttr(hero, "h2", "aria-label") || getText(hero, "h2") || getText(hero, "img"),
        id: getPrimeCardId(hero),
        labels: getTexts(hero, byPrimeField("rating-badge")),
      }),
    },
  ],
});
