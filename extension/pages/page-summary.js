// The popup's section about the active tab.
import { getById } from "./forms.js";
import { buildTitleRow } from "./search-box.js";

/** @type {Record<Status, string>} */
const STATUS_NAMES = {
  official: "Official",
  reviewed: "Reviewed",
  predicted: "Predicted",
  labelled: "Labelled",
  pending: "Being checked",
  ambiguous: "Ambiguous",
  unknown: "Unknown",
  offline: "Server offline",
};
/** @type {Partial<Record<LimitCause, string>>} */
const CAUSE_NAMES = {
  uncertain: "matched by name alone",
  edition: "in another cut",
  ambiguous: "with namesakes",
  pending: "waiting for an answer",
  unlisted: "not in the catalogue",
  no_ceiling: "with no rating yet",
  no_topics: "with unknown topics",
};

/** @param {Record<string, string>} names @param {Record<string, number | undefined>} counts */
function buildCountList(names, counts) {
  const keys = Object.keys(names).filter((key) => counts[key]);
  const rows = keys.map((key) =>
    buildElement("li", {}, buildElement("strong", {}, `${counts[key]}`), ` ${names[key]}`),
  );
  return buildElement("ul", { className: "counts" }, ...rows);
}

/** Explains the two most frequent causes of unchecked titles.
 * @param {PageSummary["causes"]} causes */
function buildCauseNotices(causes) {
  const entries = /** @type {[LimitCause, {count: number, reason?: string}][]} */ (
    Object.entries(causes)
  );
  return entries
    .sort((a, b) => b[1].count - a[1].count)
    .slice(0, 2)
    .map(([cause, { count, reason }]) => {
      const heading = buildElement("strong", {}, `Not checked: ${count} ${CAUSE_NAMES[cause]}. `);
      // An incomplete catalogue affects every title, and the server's reason names its remedy.
      const isCatalogueCause = reason?.includes("full list");
      return buildParagraph("notice", heading, isCatalogueCause ? reason : REMEDIES[cause]);
    });
}

/** @param {PageSummary | undefined} summary */
function describePage(summary) {
  if (!summary) {
    const hint = "Select a title and right-click it, or search below.";
    return [buildParagraph("hint", `Matinee is not running on this page. ${hint}`)];
  }
  if (summary.warning === "noTitles") {
    const text = "Matinee found no titles here, so nothing is checked or blurred.";
    return [buildParagraph("notice", `${text} The site may have changed its layout.`)];
  }
  if (!Object.keys(summary.statuses).length) return [buildParagraph("hint", "No titles so far.")];
  const offlineText = "The server is not answering. Saved answers and blocks still apply.";
  return [
    ...(summary.warning ? [buildParagraph("notice", offlineText)] : []),
    buildCountList(STATUS_NAMES, summary.statuses),
    buildCountList(DECISION_NAMES, summary.decisions),
    ...buildCauseNotices(summary.causes),
  ];
}

/** A hidden card has no badge on the page, so its actions are offered here.
 * @param {PageSummary["hidden"]} hidden @param {string | undefined} service */
function renderHiddenTitles(hidden, service) {
  const details = getById("hidden-titles");
  details.hidden = !hidden.length;
  details.children[0].textContent = `Hidden on this page (${hidden.length})`;
  if (details.contains(matineeCard.badge?.element ?? null)) matineeCard.closePanel();
  details.children[1].replaceChildren(
    ...hidden.map(({ scraped, badgeData }) =>
      buildTitleRow(badgeData, (type, extra) => callWorker(type, { ...extra, service, scraped })),
    ),
  );
}

export function watchPageSummary() {
  let hiddenKey = "";
  async function renderSummary() {
    const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
    /** @type {PageSummary | undefined} */
    const summary = await chrome.tabs.sendMessage(tab?.id ?? 0, {}).catch(() => undefined);
    getById("page").replaceChildren(...describePage(summary));
    const hidden = summary?.hidden ?? [];
    if (JSON.stringify(hidden) !== hiddenKey) renderHiddenTitles(hidden, summary?.service);
    hiddenKey = JSON.stringify(hidden);
  }
  renderSummary();
  setInterval(renderSummary, 1000);
}
