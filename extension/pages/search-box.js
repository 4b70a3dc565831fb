import { watchSettings } from "../lib/settings.js";

const DEBOUNCE_MS = 250;

/** @param {BadgeData} badgeData @param {SendAction} sendAction */
export function buildTitleRow(badgeData, sendAction) {
  const { answer, view } = badgeData;
  const name = buildElement("span", {}, view?.title, answer.kind === "series" && " · series");
  const badge = new MatineeBadge(badgeData, (current) => buildCardActions(current, sendAction));
  return buildElement("li", {}, name, badge.element);
}

/** Builds an incremental search box with a badge beside each result.
 * @param {string} [text] */
export function buildSearchBox(text = "") {
  const input = buildElement("input", {
    type: "search",
    value: text,
    maxLength: 300,
    placeholder: "Film or series",
    ariaLabel: "Look up a title",
  });
  const list = buildElement("ul", { className: "list" });
  const status = buildElement("p", { className: "hint", role: "status" });

  async function runSearch() {
    const query = input.value;
    /** @type {BadgeData[]} */
    let results = [];
    let message = "";
    try {
      if (query.trim()) results = await callWorker("searchFilms", { text: query.trim() });
      if (query.trim() && !results.length) message = "Nothing by that name in the catalogue.";
    } catch (error) {
      message = /** @type {Error} */ (error).message;
    }
    if (query !== input.value) return;
    status.textContent = message;
    if (list.contains(matineeCard.badge?.element ?? null)) matineeCard.closePanel();
    list.replaceChildren(...results.map(buildResultRow));
  }

  /** @param {BadgeData} badgeData */
  function buildResultRow(badgeData) {
    const { title, imdb_id } = badgeData.answer.film ?? {};
    return buildTitleRow(badgeData, async (type, details) => {
      const scraped = { title, imdb_id };
      const reply = await callWorker(type, { ...details, service: "search", scraped });
      if (type === "sendReport") badgeData.sentReportKind = /** @type {any} */ (details).kind;
      return reply;
    });
  }

  let timer = 0;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(runSearch, DEBOUNCE_MS);
  });
  runSearch();
  watchSettings(runSearch);
  const heading = buildElement("h2", {}, "Look up a title");
  return buildElement("search", {}, heading, buildElement("p", {}, input), list, status);
}
