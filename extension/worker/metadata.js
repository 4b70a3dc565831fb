// Cards show little more than a name. Metadata from detail views is stored to disambiguate them.
import { mapLabelToCertificate } from "./labels.js";
import { namesMatch } from "./names.js";
import { getEntries, putEntries } from "./store.js";

/** @typedef {Omit<ScrapedTitle, "labels"> & {label?: string}} TitleMetadata */

/** Returns the storage key for a title's metadata, pick and exceptions.
 * @param {string} service @param {ScrapedTitle} scraped */
export function getTitleKey(service, { id, title, year }) {
  return id ? `${service}:${id}` : `${service}:${title}|${year ?? ""}`;
}

/** Stores which title each player id belongs to: a card's own id, or the id in a Play link.
 * @param {string} service @param {ScrapedTitle[]} scrapedTitles */
export async function storePlayerIds(service, scrapedTitles) {
  // A view's own id comes from the URL, which changes before its title does.
  const entries = scrapedTitles.flatMap((scraped) =>
    [...new Set([scraped.playerId, scraped.reveals ? undefined : scraped.id])]
      .filter((id) => id && scraped.title)
      .map((id) => /** @type {[string, ScrapedTitle]} */ ([`player:${service}:${id}`, scraped])),
  );
  await putEntries("facts", entries);
}

/** @param {string} service @param {string} playerId @returns {Promise<ScrapedTitle | undefined>} */
export async function findTitleByPlayerId(service, playerId) {
  return (await getEntries("facts", [`player:${service}:${playerId}`]))[0]?.value;
}

/** @param {TitleMetadata} current @param {TitleMetadata | undefined} stored
 * @returns {TitleMetadata} */
function mergeMetadata(current, stored) {
  // During navigation the URL can change before the title does, so an equal id is not sufficient.
  if (!stored || (current.title && !namesMatch(current.title, stored.title))) return current;
  // The longer name may be the only one to say "Unrated".
  const title = stored.title.length > current.title.length ? stored.title : current.title;
  const definedFields = Object.entries(current).filter(([, value]) => value);
  return { ...stored, ...Object.fromEntries(definedFields), title };
}

/** Returns `scrapedTitles`, each merged with the metadata stored for its id.
 * @param {string} service @param {ScrapedTitle[]} scrapedTitles @param {boolean} persist */
export async function mergeStoredMetadata(service, scrapedTitles, persist) {
  const keys = scrapedTitles.map((scraped) => getTitleKey(service, scraped));
  const storedEntries = await getEntries("facts", keys);
  /** @type {Map<string, TitleMetadata | undefined>} */
  const stored = new Map(keys.map((key, i) => [key, storedEntries[i]?.value]));
  const pageMetadata = scrapedTitles.map(({ labels, ...rest }) => ({
    ...rest,
    label: labels?.find(mapLabelToCertificate),
  }));

  /** @type {[string, TitleMetadata][]} */
  const updates = [];
  pageMetadata.forEach((metadata, i) => {
    if (!metadata.reveals || !metadata.id || !metadata.title) return;
    const previous = stored.get(keys[i]);
    const isSameName = previous?.title === metadata.title;
    const merged = isSameName ? mergeMetadata(metadata, previous) : metadata;
    stored.set(keys[i], merged);
    updates.push([keys[i], merged]);
  });
  if (persist) await putEntries("facts", updates);
  return pageMetadata.map((metadata, i) => mergeMetadata(metadata, stored.get(keys[i])));
}
