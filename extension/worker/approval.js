// Actions that need the PIN. It is entered in an extension window, which site scripts cannot read.
// The worker may stop meanwhile, so each request is kept in session storage.
import { loadSettings, updateSettings } from "../lib/settings.js";
import { replaceException } from "./exceptions.js";
import { grantPlayback } from "./player.js";

/** @param {GuardedAction} action */
async function performAction(action) {
  if (action.type === "play") await grantPlayback(action.tabId, action.view);
  if (action.type === "pick") {
    const { key, imdbId } = action;
    await updateSettings(({ picks }) => (imdbId ? (picks[key] = imdbId) : delete picks[key]));
  }
  if (action.type === "exception") {
    await updateSettings(({ profiles }) => {
      for (const profile of profiles.filter(({ id }) => action.profileIds.includes(id)))
        profile.exceptions = replaceException(profile.exceptions, action.view, action.allow);
    });
  }
}

/** @param {string} requestId @returns {Promise<ApprovalRequest | undefined>} */
export async function getApprovalRequest(requestId) {
  const stored = await chrome.storage.session.get(requestId);
  return /** @type {ApprovalRequest | undefined} */ (stored[requestId]);
}

/** Performs `action` if no PIN is set. Otherwise opens the PIN window and returns an id to poll.
 * @param {GuardedAction} action @param {string} description Shown in the PIN window. */
export async function requestApproval(action, description) {
  if (!(await loadSettings()).pin) return performAction(action);
  const requestId = `approval-${crypto.randomUUID()}`;
  const request = { action, description };
  await chrome.storage.session.set({ [requestId]: request });
  const url = `/pages/pin.html?request=${requestId}`;
  const pinWindow = await chrome.windows.create({ url, type: "popup", width: 400, height: 340 });
  await chrome.storage.session.set({ [requestId]: { ...request, windowId: pinWindow?.id } });
  return { requestId };
}

/** Performs the requested action, at most once. @param {string} requestId */
export function confirmApproval(requestId) {
  return navigator.locks.request(requestId, async () => {
    const request = await getApprovalRequest(requestId);
    if (!request) throw new Error("This request has expired. Close this window and try again.");
    if (!request.isApproved) await performAction(request.action);
    await chrome.storage.session.set({ [requestId]: { ...request, isApproved: true } });
  });
}

/** Returns the request's status, and deletes the request once that is final.
 * @param {string} requestId */
export async function pollApproval(requestId) {
  const windowId = (await getApprovalRequest(requestId))?.windowId;
  const isOpen = (await chrome.windows.getAll()).some(({ id }) => id === windowId);
  // Read again, because the window closes immediately after an approval.
  const isApproved = (await getApprovalRequest(requestId))?.isApproved;
  if (isOpen && !isApproved) return "pending";
  await chrome.storage.session.remove(requestId);
  return isApproved ? "approved" : "denied";
}
