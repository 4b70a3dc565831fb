// Locks the pages that the PIN has unlocked.
import { watchSettings } from "../lib/settings.js";

const IDLE_TIMEOUT_MS = 5 * 60_000;

/** Locks every unlocked page. */
export const lockPages = () => chrome.storage.session.set({ lockToken: crypto.randomUUID() });

/** While a PIN is set, reloads this page when a child is chosen, when another page sets the PIN or
 * calls `lockPages`, and after IDLE_TIMEOUT_MS without input.
 * @param {Settings} initial @returns {(pin: Settings["pin"]) => void} Announces this page's new PIN. */
export function enableAutoLock(initial) {
  let { pin, watching } = initial;
  let ownHash = pin?.hash;
  function lockPage() {
    if (!pin) return;
    document.body.hidden = true;
    location.reload();
  }
  watchSettings((settings) => {
    const hasNewChild = settings.watching.some((id) => !watching.includes(id));
    ({ pin, watching } = settings);
    if (hasNewChild || pin?.hash !== ownHash) lockPage();
  });
  chrome.storage.session.onChanged.addListener(({ lockToken }) => lockToken && lockPage());

  let lastInputAt = Date.now();
  for (const type of ["pointerdown", "keydown"])
    addEventListener(type, () => (lastInputAt = Date.now()));
  setInterval(() => Date.now() - lastInputAt > IDLE_TIMEOUT_MS && lockPage(), 10_000);
  return (newPin) => (ownHash = newPin?.hash);
}
