import { getActiveProfiles, loadSettings } from "../lib/settings.js";
import { requestCheck, searchFilms, testConnection } from "./api.js";
import { confirmApproval, getApprovalRequest, pollApproval, requestApproval } from "./approval.js";
import { registerJellyfin, setToolbarWarning } from "./browser.js";
import { pollForChange } from "./cache.js";
import { findException } from "./exceptions.js";
import { buildBadgeData, buildQuery, getServerAnswers, lookUpTitles } from "./lookup.js";
import { getTitleKey } from "./metadata.js";
import { lookUpPlayer } from "./player.js";
import { getSentReportKinds, submitReport } from "./reports.js";
import { clearStores } from "./store.js";

/** @typedef {Record<string, (message: any, sender: chrome.runtime.MessageSender) => unknown>} Handlers */

/** Handlers for content scripts. None accepts a URL. @type {Handlers} */
export const CONTENT_SCRIPT_HANDLERS = {
  lookUpTitles: ({ service, scrapedTitles }, { tab }) =>
    lookUpTitles(service, scrapedTitles, !tab?.incognito),
  lookUpPlayer: (message, { tab }) => lookUpPlayer(message, tab),
  setToolbarWarning: ({ warning }, { tab }) => setToolbarWarning(tab?.id, warning),
  pollApproval: ({ requestId }) => pollApproval(requestId),

  approveActivation: ({ activation, title, view }, { tab }) =>
    requestApproval(
      { type: activation, tabId: tab?.id, view },
      `${activation === "play" ? "Play" : "Open"} ${title ? `“${title}”` : "an unidentified title"} this once`,
    ),

  async requestCheck({ imdb_id }, { tab }) {
    const answer = await requestCheck((await loadSettings()).server, imdb_id);
    if (!tab?.incognito) await pollForChange(answer);
    return answer;
  },

  async sendReport({ service, scraped, imdb_id, kind, note }, { tab }) {
    const [{ answer, ...metadata }] = await getServerAnswers(service, [scraped], false);
    if (answer.film?.imdb_id !== imdb_id) throw new Error("The answer has changed. Look again.");
    await submitReport(answer, { kind, note }, buildQuery(service, metadata), !tab?.incognito);
  },

  // Picking a lower-rated candidate would remove the mask, so it requires approval.
  pickCandidate: ({ service, scraped, imdb_id, name }) =>
    requestApproval(
      { type: "pick", key: getTitleKey(service, scraped), imdbId: imdb_id },
      imdb_id ? `Treat “${scraped.title}” as ${name}` : `Undo the pick for “${scraped.title}”`,
    ),

  async setException({ view, allow, isConfirmed }) {
    const profiles = getActiveProfiles(await loadSettings());
    const isBlocked = profiles.some(
      ({ exceptions }) => findException(exceptions, view)?.allow === false,
    );
    if (allow !== false && isBlocked && profiles.length > 1 && !isConfirmed)
      return { needsConfirmation: true };
    const names = new Intl.ListFormat("en-GB").format(profiles.map(({ name }) => name));
    const verb = allow === null ? "Go by the limit on" : allow ? "Allow" : "Block";
    return requestApproval(
      { type: "exception", view, allow, profileIds: profiles.map(({ id }) => id) },
      `${verb} “${view.title}” for ${names}`,
    );
  },
};

/** Handlers for extension pages. @type {Handlers} */
export const EXTENSION_PAGE_HANDLERS = {
  ...CONTENT_SCRIPT_HANDLERS,
  testConnection: ({ server }) => testConnection(server),
  describeApproval: async ({ requestId }) => (await getApprovalRequest(requestId))?.description,
  confirmApproval: ({ requestId }) => confirmApproval(requestId),
  clearStores,
  registerJellyfin,

  async searchFilms({ text }) {
    const settings = await loadSettings();
    const answers = await searchFilms(settings.server, text);
    const sentReportKinds = await getSentReportKinds(answers);
    return answers.map((answer, i) => {
      const { title = "", year, imdb_id } = answer.film ?? {};
      const page = { title, year: year ?? undefined, kind: answer.kind ?? undefined, imdb_id };
      return { ...buildBadgeData(answer, page, settings), sentReportKind: sentReportKinds[i] };
    });
  },
};
