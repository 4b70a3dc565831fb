// The worker is stopped when idle, so its state is stored in IndexedDB. Unlike chrome.storage,
// IndexedDB does not broadcast each write to every tab.

/** @typedef {"answers" | "facts" | "followed"} StoreName */
/** @type {StoreName[]} */
const STORE_NAMES = ["answers", "facts", "followed"];
const FORMAT_VERSION = 1;
const MAX_ENTRIES = 20_000;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function awaitRequest(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @param {StoreName} name @param {IDBTransactionMode} mode */
async function openStore(name, mode) {
  if (!database) {
    const openRequest = indexedDB.open("matinee", FORMAT_VERSION);
    openRequest.onupgradeneeded = () => {
      for (const storeName of STORE_NAMES)
        openRequest.result.createObjectStore(storeName).createIndex("saved", "saved");
    };
    database = awaitRequest(openRequest);
  }
  return (await database).transaction(name, mode).objectStore(name);
}

/** @param {StoreName} name @param {string[]} keys
 * @returns {Promise<({value: any, saved: number} | undefined)[]>} */
export async function getEntries(name, keys) {
  const store = await openStore(name, "readonly");
  return Promise.all(keys.map((key) => awaitRequest(store.get(key))));
}

/** @param {StoreName} name @param {[string, unknown][]} entries */
export async function putEntries(name, entries) {
  if (!entries.length) return;
  const store = await openStore(name, "readwrite");
  const saved = Date.now();
  await Promise.all(entries.map(([key, value]) => awaitRequest(store.put({ value, saved }, key))));
}

/** Deletes each store's oldest entries beyond MAX_ENTRIES. */
export async function pruneStores() {
  for (const name of STORE_NAMES) {
    const store = await openStore(name, "readwrite");
    const excessCount = (await awaitRequest(store.count())) - MAX_ENTRIES;
    if (excessCount <= 0) continue;
    for (const key of await awaitRequest(store.index("saved").getAllKeys(null, excessCount)))
      store.delete(key);
  }
}

export async function clearStores() {
  for (const name of STORE_NAMES) await awaitRequest((await openStore(name, "readwrite")).clear());
}
