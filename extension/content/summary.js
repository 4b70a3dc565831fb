/** Returns what the popup shows about this page.
 * @param {SiteAdapter} site @param {Iterable<TitleEntry>} entries @param {string} warning */
function buildPageSummary({ service }, entries, warning) {
  /** @type {PageSummary} */
  const summary = { service, warning, statuses: {}, decisions: {}, causes: {}, hidden: [] };
  const { statuses, decisions, causes, hidden } = summary;
  const seenKeys = new Set();
  for (const { scraped, result } of entries) {
    if (!scraped || !result || seenKeys.has(scraped.id ?? scraped.title)) continue;
    seenKeys.add(scraped.id ?? scraped.title);
    const { answer, decision } = result;
    statuses[answer.status] = (statuses[answer.status] ?? 0) + 1;
    if (!decision) continue;
    decisions[decision.state] = (decisions[decision.state] ?? 0) + 1;
    if (decision.state === "unchecked")
      (causes[decision.cause] ??= { count: 0, reason: answer.reason }).count++;
    // Omit expiresAt and wait_seconds, so that the summary changes only when its content does.
    const badgeData = { ...result, expiresAt: 0, answer: { ...answer, wait_seconds: 0 } };
    if (decision.mask === "hide") hidden.push({ scraped, badgeData });
  }
  return summary;
}
