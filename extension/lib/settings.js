import { migrateSettings, SETTINGS_VERSION } from "./migration.js";

/** @type {Settings} */
const DEFAULTS = {
  version: SETTINGS_VERSION,
  server: "http://127.0.0.1:8000",
  showOfficial: true,
  profiles: [],
  watching: [],
  picks: {},
  jellyfin: [],
  pin: null,
};

/** @returns {Promise<Settings>} */
export async function loadSettings() {
  const { settings } = await chrome.storage.local.get("settings");
  const stored = /** @type {Partial<Settings>} */ (settings);
  return migrateSettings({ ...structuredClone(DEFAULTS), ...stored });
}

/** Applies `edit` to the stored settings, under a lock that prevents lost updates.
 * @param {(settings: Settings) => unknown} edit @returns {Promise<Settings>} */
export async function updateSettings(edit) {
  return await navigator.locks.request("settings", async () => {
    const settings = await loadSettings();
    edit(settings);
    await chrome.storage.local.set({ settings });
    return settings;
  });
}

/** Calls `listener` with the new settings after each change.
 * @param {(settings: Settings) => unknown} listener */
export function watchSettings(listener) {
  chrome.storage.local.onChanged.addListener(async ({ settings }) => {
    if (settings) listener(await loadSettings());
  });
}

/** Returns `input` trimmed, and throws if it is blank or another profile's name.
 * @param {string} input @param {Profile[]} otherProfiles */
export function parseProfileName(input, otherProfiles) {
  /** @param {string} text */
  const normalize = (text) =>
    text
      .replace(/\p{Cf}/gu, "")
      .replace(/\s+/g, " ")
      .trim();
  const name = normalize(input);
  if (!name) throw new Error("Give the child a name.");
  const collator = new Intl.Collator("en", { sensitivity: "accent" });
  if (otherProfiles.some((other) => collator.compare(normalize(other.name), name) === 0))
    throw new Error(`There is already a child named ${name}.`);
  return name;
}

/** @param {Settings} settings */
export function getActiveProfiles({ profiles, watching }) {
  return profiles.filter((profile) => watching.includes(profile.id));
}

/** Parses a typed address into an origin. @param {string} input */
export function parseOrigin(input) {
  const text = input.trim();
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (!url || !/^https?:$/.test(url.protocol) || !/^[\w.:[\]-]+$/.test(url.host) || url.username) {
    throw new Error("That is not a web address. It should look like http://192.168.1.20:8000");
  }
  return url.origin;
}

/** Returns the match pattern for `address`. Firefox rejects ports in patterns.
 * @param {string} address */
export function getHostPattern(address) {
  const { protocol, hostname } = new URL(address);
  return `${protocol}//${hostname}/*`;
}
