// Flags sent from this browser. Each is shown as sent until its answer changes.
import { loadSettings } from "../lib/settings.js";
import { sendReport } from "./api.js";
import { getFingerprint, pollForChange } from "./cache.js";
import { getEntries, putEntries } from "./store.js";

// A moderator may keep the answer, so the title can be flagged again after this time.
const SENT_REPORT_TTL_MS = 30 * 24 * 60 * 60_000;

/** @param {Answer} answer */
const getReportKey = ({ film }) => `report:${film?.imdb_id}`;

/** Returns the kind of the flag sent for each answer, if any. @param {Answer[]} answers
 * @returns {Promise<(string | undefined)[]>} */
export async function getSentReportKinds(answers) {
  const entries = await getEntries("followed", answers.map(getReportKey));
  return entries.map((entry, i) =>
    entry?.value.fingerprint === getFingerprint(answers[i]) &&
    Date.now() - entry.saved < SENT_REPORT_TTL_MS
      ? entry.value.kind
      : undefined,
  );
}

/** Sends a flag for `answer`, unless one was already sent.
 * @param {Answer} answer @param {{kind: string, note: string}} report @param {LookupQuery} card
 * @param {boolean} persist False in a private window. */
export function submitReport(answer, report, { title, year, service, service_id }, persist) {
  return navigator.locks.request("reports", async () => {
    if ((await getSentReportKinds([answer]))[0]) return;
    const body = { imdb_id: answer.film?.imdb_id, ...report, title, year, service, service_id };
    await sendReport((await loadSettings()).server, body);
    if (!persist) return;
    const sent = { kind: report.kind, fingerprint: getFingerprint(answer) };
    await putEntries("followed", [[getReportKey(answer), sent]]);
    await pollForChange(answer);
  });
}
