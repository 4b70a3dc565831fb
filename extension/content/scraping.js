// DOM scraping helpers for the adapters in sites/.

/** @param {string} id */
const byTestId = (id) => `[data-testid="${id}"]`;
/** @param {string} id */
const byUia = (id) => `[data-uia="${id}"]`;
const UUID = /([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})/i;

/** Strips bidi marks and collapses whitespace. @param {string | null | undefined} value */
const normalizeText = (value) =>
  (value ?? "")
    .replace(/\p{Cf}/gu, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();

/** @param {Element | null | undefined} root @param {string} selector @param {string} name */
const getAttr = (root, selector, name) =>
  normalizeText(root?.querySelector(selector)?.getAttribute(name));

/** Returns each match's text, else its alt text, else its aria-label.
 * @param {Element | null | undefined} root @param {string} selector */
const getTexts = (root, selector) =>
  Array.from(
    root?.querySelectorAll(selector) ?? [],
    (node) =>
      normalizeText(node.textContent) ||
      normalizeText(node.getAttribute("alt")) ||
      getAttr(node, "img[alt]", "alt") ||
      normalizeText(node.ariaLabel),
  ).filter(Boolean);

/** @param {Element | null | undefined} root @param {string} selector */
const getText = (root, selector) => getTexts(root, selector)[0] ?? "";

/** @param {Element | null | undefined} root */
function getTextRuns(root) {
  if (!root) return [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const runs = [];
  while (walker.nextNode()) runs.push(normalizeText(walker.currentNode.nodeValue));
  return runs.filter(Boolean);
}

/** @param {Element | null | undefined} root */
const joinTextRuns = (root) => getTextRuns(root).join(" ");

/** @param {string} text @param {RegExp} pattern */
const matchGroup = (text, pattern) => text.match(pattern)?.[1];

/** @param {string | undefined} text */
const parseYear = (text = "") => Number(matchGroup(text, /\b((?:18|19|20)\d\d)\b/)) || undefined;

/** Parses metadata such as "3 Seasons" or "1h 52m".
 * @param {string} text @returns {Kind | undefined} */
function parseKind(text) {
  if (/season|episod|s[eé]rie|staffel|folge|saison|temporada|stagion|\bshow\b/i.test(text)) {
    return "series";
  }
  if (/\d (part|volume|collection|chapter)s?\b/i.test(text)) return "series";
  if (/\d ?(h|hr|m|min|std)\b|\b(movie|film)\b/i.test(text)) return "film";
}

/** @param {SiteAdapter} site @param {{pathname: string, hash: string}} url */
const matchPlayerUrl = (site, { pathname, hash }) => site.playerPattern?.exec(pathname + hash);

/** Returns the id in `root`'s first link to the player.
 * @param {SiteAdapter} site @param {HTMLElement} root */
function scrapePlayerId(site, root) {
  for (const link of root instanceof HTMLAnchorElement ? [root] : root.querySelectorAll("a")) {
    const playerId = matchPlayerUrl(site, link)?.[1];
    if (playerId) return playerId;
  }
}

/** @param {string} url @returns {Kind | undefined} */
function parseUrlKind(url) {
  if (/\/(movies?|filme?|pelicula)\//i.test(url)) return "film";
  if (/\/((tv-|mini-)?(show|series?)|serial)\//i.test(url)) return "series";
}

/** Parses "Rated TV-14" or "Rated MA 15+". @param {string} text */
const parseRatedLabels = (text) => [
  matchGroup(text, /\bRated ((?:FSK|MA|U\/A) \d+\+?|R \d+\+|[\w+-]+)/) ?? "",
];
