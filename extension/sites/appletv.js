/** @param {string} url */
const parseAppleId = (url) => matchGroup(url, /\/(?:movie|show)\/(?:[^/]+\/)?(umc\.cmc\.\w+)/);

new Overlay({
  service: "appletv",
  titlePagePattern: /^\/(\w\w\/?)?$|\/(movie|show)\//,
  playerPattern: /\/episode\/(?:[^/]+\/)?(umc\.cmc\.\w+)/,
  playSelector: 'a[href*="/episode/"], [data-testid*="play-"], [aria-label^="Play" i]',
  cards: [
    {
      selector: "a.lockup",
      scrapeTitle(link) {
        const href = link.getAttribute("href") ?? "";
        const id = parseAppleId(href);
        if (!id) return;
        const slug = matchGroup(href, /\/(?:movie|show)\/([\w-]+)\/umc/) ?? "";
        const title = getText(link, "div.content img") || slug.replaceAll("-", " ");
        return { title, id, kind: parseUrlKind(href) };
      },
    },
  ],
  views: [
    {
      selector: `${byTestId("content-title")}:has(h1)`,
      headingSelector: byTestId("content-title"),
      isPage: true,
      scrapeTitle(heading) {
        const view = heading.closest("article") ?? document.body;
        const metadata = byTestId("metadata-list");
        return {
          title: getText(heading, "h1"),
          id: parseAppleId(location.pathname),
          year: parseYear(joinTextRuns(view.querySelector(`.details ${metadata}`))),
          kind: parseUrlKind(location.pathname) ?? parseKind(getText(view, `${metadata} > span`)),
          labels: parseRatedLabels(getAttr(view, byTestId("badge-rating"), "aria-label")),
        };
      },
    },
  ],
});
