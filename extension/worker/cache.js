import { fetchAnswers } from "./api.js";
import { getEntries, putEntries } from "./store.js";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const RETRY_MS = 5 * SECOND;
const POLL_DURATION_MS = 24 * 60 * MINUTE;
// Answers within this margin of expiry are refetched too, so each poll is one request.
const EXPIRY_MARGIN_MS = 2.5 * SECOND;

/** Deduplicates concurrent requests, by cache key. @type {Map<string, Promise<Answer>>} */
const inFlight = new Map();

/** @param {string} server @param {LookupQuery} query */
const getCacheKey = (server, query) => server + JSON.stringify(query);

/** @param {Answer} answer */
export const getFingerprint = ({ status, rating, ceiling, basis }) =>
  `${status} ${rating} ${ceiling} ${basis}`;

/** Shortens the TTL of `answer` until it changes. Called after a report or a check request.
 * @param {Answer} answer */
export async function pollForChange(answer) {
  await putEntries("followed", [[answer.film?.imdb_id ?? "?", getFingerprint(answer)]]);
}

/** @param {Answer} answer @param {{value: string, saved: number}} [pollEntry] */
function getTtl(answer, pollEntry) {
  const { status, ceiling, wait_seconds } = answer;
  if (status === "pending") return (wait_seconds ?? 0) > 120 ? 15 * SECOND : RETRY_MS;
  const pollAgeMs =
    pollEntry?.value === getFingerprint(answer) ? Date.now() - pollEntry.saved : Infinity;
  if (pollAgeMs < POLL_DURATION_MS) return pollAgeMs < 10 * MINUTE ? RETRY_MS : MINUTE;
  // An import or a job may soon replace a labelled answer or one with no ceiling.
  return ceiling && status !== "labelled" ? 60 * MINUTE : 5 * MINUTE;
}

/** @param {(Answer | undefined)[]} answers */
async function getTtls(answers) {
  const imdbIds = answers.map((answer) => answer?.film?.imdb_id ?? "");
  const pollEntries = await getEntries("followed", imdbIds);
  return answers.map((answer, i) => (answer ? getTtl(answer, pollEntries[i]) : 0));
}

/** @param {string} server @param {Map<string, LookupQuery>} queryByKey @param {boolean} persist */
function startBatchFetch(server, queryByKey, persist) {
  const keys = [...queryByKey.keys()];
  const batch = fetchAnswers(server, [...queryByKey.values()])
    .then(async (answers) => {
      /** @type {[string, Answer][]} */
      const entries = keys.map((key, i) => [key, answers[i]]);
      if (persist) await putEntries("answers", entries);
      return answers;
    })
    .finally(() => keys.forEach((key) => inFlight.delete(key)));
  for (const [i, key] of keys.entries()) {
    const answer = batch.then((answers) => answers[i]);
    inFlight.set(key, answer);
  }
}

/** Returns an answer per query: a fresh cache entry, else the server's, else a stale entry.
 * @param {string} server @param {LookupQuery[]} queries
 * @param {boolean} persist False in a private window, to skip cache writes.
 * @returns {Promise<{answer: Answer, expiresAt: number}[]>} */
export async function getCachedAnswers(server, queries, persist) {
  const keys = queries.map((query) => getCacheKey(server, query));
  const cached = await getEntries("answers", keys);
  const ttls = await getTtls(cached.map((entry) => entry?.value));
  const expiries = cached.map((entry, i) => (entry?.saved ?? 0) + ttls[i]);
  const isFresh = expiries.map((expiresAt) => expiresAt > Date.now() + EXPIRY_MARGIN_MS);

  const queryByKey = new Map(
    keys.flatMap((key, i) => (isFresh[i] || inFlight.has(key) ? [] : [[key, queries[i]]])),
  );
  if (queryByKey.size) startBatchFetch(server, queryByKey, persist);
  const promises = keys.map((key, i) => {
    if (isFresh[i]) return cached[i]?.value;
    return inFlight.get(key)?.catch(async (error) => {
      const stale = cached[i]?.value ?? (await findCachedByPartialQuery(server, queries[i]));
      return buildFallbackAnswer(stale, error);
    });
  });
  /** @type {Answer[]} */
  const answers = await Promise.all(promises);
  const newTtls = await getTtls(answers);
  return answers.map((answer, i) => {
    const ttl = answer.stale || answer.status === "offline" ? RETRY_MS : newTtls[i];
    return { answer, expiresAt: isFresh[i] ? expiries[i] : Date.now() + ttl };
  });
}

/** Returns the answer cached for `query` without its year or kind, unless they contradict it.
 * @param {string} server @param {LookupQuery} query @returns {Promise<Answer | undefined>} */
async function findCachedByPartialQuery(server, query) {
  const yearless = { ...query, year: undefined };
  const partialQueries = [yearless, { ...yearless, kind: undefined }];
  const keys = partialQueries.map((partialQuery) => getCacheKey(server, partialQuery));
  /** @type {Answer | undefined} */
  const answer = (await getEntries("answers", keys)).find(Boolean)?.value;
  if (!answer?.film) return answer;
  const yearDifference =
    query.year && answer.film.year ? Math.abs(query.year - answer.film.year) : 0;
  // A series may be shown with the year of any season.
  const yearMatches = yearDifference <= 1 || answer.kind === "series";
  if (yearMatches && (query.kind ?? answer.kind) === answer.kind) return answer;
}

/** @param {Answer | undefined} cached @param {Error} error @returns {Answer} */
function buildFallbackAnswer(cached, error) {
  if (cached && cached.status !== "pending") return { ...cached, stale: true };
  const { film, kind, uncertain, edition } = cached ?? {};
  return { status: "offline", film, kind, uncertain, edition, reason: error.message };
}
