import { loadSettings } from "./settings.js";

const MAX_FAILED_ATTEMPTS = 5;
const LOCKOUT_MS = 60_000;

/** @param {string} pin @param {string} salt */
async function deriveHash(pin, salt) {
  const [pinBytes, saltBytes] = [pin, salt].map((text) => new TextEncoder().encode(text));
  const key = await crypto.subtle.importKey("raw", pinBytes, "PBKDF2", false, ["deriveBits"]);
  const algorithm = { name: "PBKDF2", hash: "SHA-256", salt: saltBytes, iterations: 200_000 };
  const hash = new Uint8Array(await crypto.subtle.deriveBits(algorithm, key, 256));
  return btoa(String.fromCharCode(...hash));
}

/** Returns the salt and hash to store for `pin`. @param {string} pin */
export async function hashPin(pin) {
  if (!/^\d{4,12}$/.test(pin)) throw new Error("A PIN is 4 to 12 digits.");
  const salt = crypto.randomUUID();
  return { salt, hash: await deriveHash(pin, salt) };
}

/** Throws unless `pin` is correct. After MAX_FAILED_ATTEMPTS, each failure starts a lockout.
 * @param {string} pin */
export async function verifyPin(pin) {
  const storedPin = (await loadSettings()).pin;
  const { wrongPins = 0, lastWrongPin = 0 } = /** @type {Record<string, number>} */ (
    await chrome.storage.local.get(["wrongPins", "lastWrongPin"])
  );
  if (wrongPins >= MAX_FAILED_ATTEMPTS && Date.now() - lastWrongPin < LOCKOUT_MS) {
    throw new Error("Too many wrong tries. Wait a minute.");
  }
  if (storedPin && (await deriveHash(pin, storedPin.salt)) !== storedPin.hash) {
    await chrome.storage.local.set({ wrongPins: wrongPins + 1, lastWrongPin: Date.now() });
    throw new Error("That is not the PIN.");
  }
  await chrome.storage.local.remove(["wrongPins", "lastWrongPin"]);
}
