import { getHostPattern } from "../lib/settings.js";

const TIMEOUT_MS = 10_000;
const MAX_BATCH_SIZE = 200;
const STATUSES = "official reviewed predicted labelled pending ambiguous unknown".split(" ");
const INVALID_SERVER_MESSAGE = "Something answers at that address, but it is not a Matinee server.";

/** @param {string} server @param {string} path
 * @param {object} [body] If given, the method is POST. */
async function requestJson(server, path, body) {
  const response = await fetch(server + path, {
    ...(body && {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    }),
    credentials: "omit",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(async () => {
    const permitted = await chrome.permissions.contains({ origins: [getHostPattern(server)] });
    throw new Error(
      permitted
        ? "The Matinee server is not answering. Is it running?"
        : "The browser does not let Matinee reach its server. Test the connection in Settings.",
    );
  });
  const reply = await response.json().catch(() => null);
  if (response.ok) return reply;
  throw new Error(reply?.error?.message ?? `The server answered with error ${response.status}.`);
}

/** @param {any} reply @returns {Answer[]} */
function parseAnswers(reply) {
  const results = reply?.results;
  if (Array.isArray(results) && results.every((result) => STATUSES.includes(result?.status)))
    return results;
  throw new Error(INVALID_SERVER_MESSAGE);
}

/** @param {string} server @param {object[]} queries */
export async function fetchAnswers(server, queries) {
  const answers = [];
  for (let start = 0; start < queries.length; start += MAX_BATCH_SIZE) {
    const titles = queries.slice(start, start + MAX_BATCH_SIZE);
    answers.push(...parseAnswers(await requestJson(server, "/api/v1/lookup", { titles })));
  }
  if (answers.length !== queries.length) throw new Error(INVALID_SERVER_MESSAGE);
  return answers;
}

/** @param {string} server @param {string} text */
export async function searchFilms(server, text) {
  const query = new URLSearchParams({ q: text });
  return parseAnswers(await requestJson(server, `/api/v1/films?${query}`));
}

/** @param {string} server @param {string} imdbId */
export async function requestCheck(server, imdbId) {
  return requestJson(server, `/api/v1/films/${encodeURIComponent(imdbId)}/check`, {});
}

/** @param {string} server @param {object} report */
export async function sendReport(server, report) {
  await requestJson(server, "/api/v1/reports", report);
}

/** Throws unless `server` responds as a Matinee server. @param {string} server */
export async function testConnection(server) {
  if ((await requestJson(server, "/healthz"))?.service !== "matinee")
    throw new Error(INVALID_SERVER_MESSAGE);
}
