import { loadSettings, getActiveProfiles } from "../lib/settings.js";
import { requestCheck } from "./api.js";
import { getCachedAnswers } from "./cache.js";
import { identifyView } from "./exceptions.js";
import { evaluateLimits } from "./limits.js";
import { getTitleKey, mergeStoredMetadata, storePlayerIds } from "./metadata.js";
import { applyPageLabel } from "./page-label.js";
import { getSentReportKinds } from "./reports.js";

// IMDb ids are sent as imdb_id, and Jellyfin ids are local to one installation.
const SERVICES_WITH_OMITTED_IDS = ["imdb", "jellyfin"];

/** Builds the query for one title. Values outside the API's limits are truncated or omitted, so one
 * invalid card cannot fail a batch.
 * @param {string} service @param {ScrapedTitle} scraped @returns {LookupQuery} */
export function buildQuery(service, { title, year, kind, imdb_id, id }) {
  const sendsId = id && id.length <= 100 && !SERVICES_WITH_OMITTED_IDS.includes(service);
  return {
    title: title.slice(0, 300).toWellFormed() || undefined,
    year: year && year >= 1870 ? year : undefined,
    kind,
    imdb_id: imdb_id?.match(/^tt\d{7,10}$/)?.[0],
    ...(sendsId && { service, service_id: id }),
  };
}

/** Returns the server's answer for each title, using stored metadata and picks.
 * @param {string} service @param {ScrapedTitle[]} scrapedTitles @param {boolean} persist */
export async function getServerAnswers(service, scrapedTitles, persist) {
  const { server, picks } = await loadSettings();
  const merged = await mergeStoredMetadata(service, scrapedTitles, persist);
  const keys = scrapedTitles.map((scraped) => getTitleKey(service, scraped));
  const titles = merged.map((metadata, i) => ({ ...metadata, key: keys[i] }));
  const pickedTitles = titles.filter(({ key }) => key in picks);
  const titlesWithPickedIds = pickedTitles.map((item) => ({ ...item, imdb_id: picks[item.key] }));
  const queries = [...titles, ...titlesWithPickedIds].map((metadata) => {
    const query = buildQuery(service, metadata);
    return query.title || query.imdb_id || query.service_id ? query : { title: "?" };
  });
  const results = await getCachedAnswers(server, queries, persist);
  return titles.map((metadata, i) => {
    const isPicked = metadata.key in picks && isPickValid(picks[metadata.key], results[i].answer);
    return {
      ...metadata,
      ...results[isPicked ? titles.length + pickedTitles.indexOf(metadata) : i],
      ...(isPicked && { imdb_id: picks[metadata.key] }),
      picked: isPicked,
    };
  });
}

/** Returns false once the server no longer lists `pick` as the match or as a candidate.
 * @param {string} pick @param {Answer} answer */
function isPickValid(pick, { status, film, candidates = [] }) {
  return status === "offline" || [film, ...candidates].some((item) => item?.imdb_id === pick);
}

/** Returns the server's answers with page labels and profile limits applied.
 * @param {string} service @param {ScrapedTitle[]} scrapedTitles @param {boolean} persist
 * @returns {Promise<LookupResult[]>} */
export async function lookUpTitles(service, scrapedTitles, persist) {
  if (persist) await storePlayerIds(service, scrapedTitles);
  const results = await getServerAnswers(service, scrapedTitles, persist);
  const sentReportKinds = await getSentReportKinds(results.map(({ answer }) => answer));
  const settings = await loadSettings();
  return results.map(({ answer, expiresAt, ...page }, i) => {
    if (scrapedTitles[i].opened) prioritizeFilm(settings.server, answer);
    const badgeData = buildBadgeData(answer, page, settings);
    const { status, rating, ceiling } = badgeData.answer;
    // A picked title keeps its badge, whose card is the way to pick again.
    const isExactOfficial = status === "official" && ceiling === rating && !page.picked;
    const hasLimitMarker = badgeData.decision && badgeData.decision.state !== "passed";
    return {
      ...badgeData,
      sentReportKind: sentReportKinds[i],
      expiresAt,
      isBadgeHidden: !settings.showOfficial && isExactOfficial && !hasLimitMarker,
    };
  });
}

/** @type {Set<string>} */
const prioritizedIds = new Set();

/** Moves a pending film to the front of the server's queue, once per worker lifetime.
 * @param {string} server @param {Answer} answer */
function prioritizeFilm(server, { status, film }) {
  if (status !== "pending" || !film || prioritizedIds.has(film.imdb_id)) return;
  prioritizedIds.add(film.imdb_id);
  // On failure the film keeps its queue position.
  requestCheck(server, film.imdb_id).catch(() => {});
}

/** Every view's decision is made here.
 * @param {Answer} serverAnswer @param {Settings} settings
 * @param {ScrapedTitle & {key?: string, label?: string, picked?: boolean}} page
 * @returns {BadgeData} */
export function buildBadgeData(serverAnswer, page, settings) {
  const answer = { ...applyPageLabel(serverAnswer, page), picked: page.picked };
  const view = identifyView(page, serverAnswer);
  const decision = evaluateLimits(answer, view, getActiveProfiles(settings));
  return { answer, view, decision, title: page.title, server: settings.server };
}
