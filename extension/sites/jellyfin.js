// The host permission covers every port, so other apps on the host must be excluded.
const JELLYFIN_ROOT = ':root:has(> head > meta[name="application-name"][content="Jellyfin"])';

new Overlay({
  service: "jellyfin",
  titlePagePattern: /#\/(movies|tv)\b/,
  playerPattern: /#!?\/video$/,
  homeUrl: "#/home",
  playSelector:
    '.btnPlay, .btnReplay, .btnPlayTrailer, [data-action="play"], [data-action="resume"]',
  cards: [
    {
      selector: `${JELLYFIN_ROOT} .card[data-id]:is([data-type="Movie"], [data-type="Series"])`,
      anchorSelector: ".cardScalable",
      scrapeTitle: (card) => ({
        title:
          getText(card, ".cardText-first") || getAttr(card, ".cardImageContainer", "aria-label"),
        id: card.dataset.id,
        year: parseYear(getText(card, ".cardText-secondary")),
        kind: parseKind(card.dataset.type ?? ""),
      }),
    },
  ],
  views: [
    {
      selector: `${JELLYFIN_ROOT} #itemDetailPage:not(.hide)`,
      headingSelector: "h1.itemName",
      isPage: true,
      scrapeTitle(view) {
        const title = getText(view, "h1.itemName");
        const year = parseYear(joinTextRuns(view.querySelector(".itemMiscInfo-primary")));
        const link = getAttr(view, '.itemExternalLinks a[href*="imdb.com/title/"]', "href");
        // Episodes have no such heading, and people have neither a year nor such a link.
        if (!title || !(year || link)) return;
        return {
          title,
          year,
          id: matchGroup(location.hash, /[?&]id=(\w+)/),
          imdb_id: matchGroup(link, /(tt\d+)/),
          labels: getTexts(view, ".mediaInfoOfficialRating"),
        };
      },
    },
  ],
});
