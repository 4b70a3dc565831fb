// The toolbar button, the context menu and dynamically registered content scripts.
import { getHostPattern, loadSettings } from "../lib/settings.js";

/** @type {Record<string, string>} */
const WARNINGS = {
  noTitles: "Matinee found no titles on this page, so nothing here is checked.",
  offline: "Matinee's server is not answering.",
};

/** @param {number | undefined} tabId @param {string} warning Empty to clear. */
export async function setToolbarWarning(tabId, warning) {
  await chrome.action.setBadgeBackgroundColor({ tabId, color: "#b3261e" });
  await chrome.action.setBadgeText({ tabId, text: warning ? "!" : "" });
  await chrome.action.setTitle({ tabId, title: WARNINGS[warning] ?? "Matinee" });
}

export async function addContextMenu() {
  await chrome.contextMenus.removeAll();
  chrome.contextMenus.create({
    id: "look-up",
    title: "Look up “%s” in Matinee",
    contexts: ["selection"],
  });
}

/** @param {string} text */
export function openSearch(text) {
  const url = `/pages/search.html?${new URLSearchParams({ q: text.slice(0, 300) })}`;
  return chrome.windows.create({ url, type: "popup", width: 420, height: 620 });
}

/** Registers the content scripts for exactly the hosts in `settings.jellyfin`. */
export function registerJellyfin() {
  return navigator.locks.request("jellyfin", async () => {
    const matches = [...new Set((await loadSettings()).jellyfin.map(getHostPattern))];
    await chrome.scripting.unregisterContentScripts();
    if (!matches.length) return;
    const { js = [], css } = chrome.runtime.getManifest().content_scripts?.[0] ?? {};
    // Firefox returns absolute URLs here, but registration requires relative paths.
    const toRelativePath = (/** @type {string} */ file) =>
      file.replace(chrome.runtime.getURL(""), "");
    await chrome.scripting.registerContentScripts([
      {
        id: "jellyfin",
        matches,
        js: [...js.map(toRelativePath), "sites/jellyfin.js"],
        css: css?.map(toRelativePath),
        runAt: "document_start",
      },
    ]);
  });
}
