// Identifies the title in a site's player, whose URL holds at most an id.
import { loadSettings } from "../lib/settings.js";
import { mayBeSameTitle } from "./exceptions.js";
import { lookUpTitles } from "./lookup.js";
import { findTitleByPlayerId } from "./metadata.js";

const GRANT_TTL_MS = 60_000;

/** @typedef {{view: ViewIdentity, profilesKey: string, expiresAt: number}} PlaybackGrant */

async function getProfilesKey() {
  const { watching, profiles } = await loadSettings();
  return JSON.stringify([watching, profiles]);
}

/** Records an approved Play, so that the player does not ask again.
 * @param {number | undefined} tabId @param {ViewIdentity | undefined} view */
export async function grantPlayback(tabId, view) {
  if (!view) return;
  const grant = { view, profilesKey: await getProfilesKey(), expiresAt: Date.now() + GRANT_TTL_MS };
  await chrome.storage.session.set({ [`playback-${tabId}`]: grant });
}

/** @param {number | undefined} tabId @param {ViewIdentity | undefined} view */
async function hasPlaybackGrant(tabId, view) {
  const key = `playback-${tabId}`;
  const grant = /** @type {PlaybackGrant | undefined} */ (
    (await chrome.storage.session.get(key))[key]
  );
  if (!grant || !view || grant.expiresAt < Date.now()) return false;
  return grant.profilesKey === (await getProfilesKey()) && mayBeSameTitle(grant.view, view);
}

/** Returns the result for the title that `playerId` belongs to, else for `referrer`.
 * @param {{service: string, playerId?: string, referrer?: ScrapedTitle}} message `referrer` is the
 * title that led to the player; episodes have ids that no card shows.
 * @param {chrome.tabs.Tab | undefined} tab @returns {Promise<PlayerResult>} */
export async function lookUpPlayer({ service, playerId, referrer }, tab) {
  const byId =
    playerId && ((await findTitleByPlayerId(service, playerId)) ?? { title: "", id: playerId });
  for (const scraped of [byId, referrer]) {
    if (!scraped) continue;
    const [result] = await lookUpTitles(service, [scraped], !tab?.incognito);
    const hasException = ["allowed", "blocked"].includes(result.decision?.state ?? "");
    if (result.title || result.answer.film || hasException)
      return { ...result, scraped, isApproved: await hasPlaybackGrant(tab?.id, result.view) };
  }
  // It may be a blocked title, so a profile's "Show" setting does not apply.
  const message = "Matinee cannot tell which title this is. Start it from its card instead.";
  return {
    answer: { status: "unknown" },
    decision: { state: "unchecked", cause: "unlisted", mask: "blur", message },
    expiresAt: Date.now() + 5000,
  };
}
