// Listeners must be added at the top level for their events to restart a stopped worker.
import { addContextMenu, openSearch, registerJellyfin } from "./browser.js";
import { setLabelRules } from "./labels.js";
import { EXTENSION_PAGE_HANDLERS, CONTENT_SCRIPT_HANDLERS } from "./requests.js";
import { pruneStores } from "./store.js";

// Fetched rather than imported: Chromium failed to restart a stopped worker with JSON imports.
const rulesLoaded = fetch(chrome.runtime.getURL("rules/labels.json"))
  .then((response) => response.json())
  .then(setLabelRules);

chrome.runtime.onMessage.addListener((message, sender, sendResponse) => {
  const handlers = sender.url?.startsWith(chrome.runtime.getURL(""))
    ? EXTENSION_PAGE_HANDLERS
    : CONTENT_SCRIPT_HANDLERS;
  rulesLoaded
    .then(() => handlers[message.type](message, sender))
    .then(
      (value) => sendResponse({ value }),
      (error) => sendResponse({ error: error.message }),
    );
  return true;
});

chrome.runtime.onInstalled.addListener(({ reason }) => {
  addContextMenu();
  registerJellyfin();
  if (reason === "install") chrome.tabs.create({ url: "/pages/welcome.html" });
});

chrome.runtime.onStartup.addListener(pruneStores);
chrome.contextMenus.onClicked.addListener(({ selectionText = "" }) => openSearch(selectionText));
