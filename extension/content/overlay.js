const SCAN_DELAY_MS = 100;
const PLACEHOLDER_DELAY_MS = 1000;
const NO_TITLES_TIMEOUT_MS = 8000;

/** Coordinates lookups, badges and masks. Each adapter in sites/ creates one. */
class Overlay {
  timer = 0;
  /** The start time of each entry's lookup. @type {Map<TitleEntry, number>} */
  inFlight = new Map();
  /** Incremented on each settings change, to discard results based on older settings. */
  generation = 0;
  /** The serialized settings that decisions depend on. */
  settingsKey = "";
  route = "";
  emptySince = 0;
  warning = "";

  /** @param {SiteAdapter} site */
  constructor(site) {
    this.site = site;
    this.guard = new TitleGuard(site);
    this.player = new PlayerGuard(site, this.guard);
    const scheduleScan = () => (this.timer ||= setTimeout(() => this.scanPage(), SCAN_DELAY_MS));
    this.scheduleScan = scheduleScan;
    this.observer = new TitleObserver(site, this.handleMutations.bind(this), (entry) => {
      entry.badge?.removeElement();
      this.guard.removeMask(entry);
    });
    // Firefox reinjects content scripts into open tabs after an update.
    for (const element of document.querySelectorAll("matinee-badge, matinee-card, matinee-player"))
      element.remove();
    // Polls for what no observer reports: URL changes, class changes and expiry.
    setInterval(() => document.hidden || document.fullscreenElement || scheduleScan(), 1000);
    // Another tab may have updated the cache.
    document.addEventListener("visibilitychange", () => this.expireResults(() => true));
    chrome.storage.local.get("settings").then(({ settings }) => this.applySettings(settings));
    chrome.storage.local.onChanged.addListener(
      ({ settings }) => settings && this.applySettings(settings.newValue),
    );
    chrome.runtime.onMessage.addListener((_message, _sender, sendResponse) =>
      sendResponse(buildPageSummary(site, this.observer.entries.values(), this.warning)),
    );
  }

  /** @param {unknown} settings */
  applySettings(settings) {
    const { server, watching, profiles, picks } = /** @type {Partial<Settings>} */ (settings ?? {});
    const settingsKey = JSON.stringify([server, watching, profiles, picks]);
    this.guard.isEnabled = Boolean(watching?.length);
    this.guard.approvedKeys.clear();
    this.generation++;
    const nearby = new Set(this.observer.getEntriesIn(this.observer.prefetchZone));
    for (const entry of this.observer.entries.values()) {
      if (!nearby.has(entry)) entry.result = undefined;
      // Invalidate the old decision now, because the lookup may be slow.
      if (settingsKey !== this.settingsKey && entry.result?.decision?.mask === "clear") {
        entry.result = { ...entry.result, decision: null };
      }
      this.guard.applyMask(entry);
    }
    if (settingsKey !== this.settingsKey) this.player.resetResult();
    this.player.syncRoute();
    this.settingsKey = settingsKey;
    if (this.guard.isEnabled) this.discoverTitles();
    this.expireResults(() => true);
  }

  /** Runs before paint, so a new or recycled card is never rendered unmasked.
   * @param {MutationRecord[]} mutations */
  handleMutations(mutations = []) {
    this.player.syncRoute();
    if (this.guard.isEnabled && this.observer.mayAddTitles(mutations)) this.discoverTitles();
    for (const entry of this.observer.getMutatedEntries(mutations)) {
      this.scrapeEntry(entry);
      this.guard.applyMask(entry);
    }
    this.scheduleScan();
  }

  discoverTitles() {
    for (const entry of this.observer.syncEntries()) {
      // Scrape views first, so a non-title match cannot clear the page's mask.
      if (!entry.isCard) this.scrapeEntry(entry);
      this.guard.applyMask(entry);
    }
  }

  /** @param {(entry: TitleEntry) => unknown} predicate */
  expireResults(predicate) {
    for (const entry of this.observer.entries.values()) {
      if (entry.result && predicate(entry)) entry.result.expiresAt = 0;
    }
    this.scheduleScan();
  }

  scanPage() {
    this.timer = 0;
    const { observer } = this;
    this.player.syncRoute();
    this.discoverTitles();
    const nearby = observer.getEntriesIn(observer.prefetchZone);
    nearby.forEach((entry) => this.scrapeEntry(entry));
    this.renderEntries(nearby);

    /** @param {number} deadline @returns {(entry: TitleEntry) => unknown} */
    const expiresBy = (deadline) => (entry) =>
      entry.scraped && !this.inFlight.has(entry) && (entry.result?.expiresAt ?? 0) <= deadline;
    const visible = observer.getEntriesIn(observer.triggerZone);
    if (document.readyState !== "loading" && visible.some(expiresBy(Date.now())))
      this.lookUpTitles(nearby.filter(expiresBy(Date.now() + 2000)));
    this.updateToolbar();
  }

  /** Sites recycle nodes, so each scan scrapes the entry again. @param {TitleEntry} entry */
  scrapeEntry(entry) {
    const fields = entry.layout.scrapeTitle(entry.root);
    const playerId = scrapePlayerId(this.site, entry.root);
    const source = { reveals: !entry.isCard, opened: entry.layout.isPage, playerId };
    const scraped = fields?.title || fields?.id ? { ...source, ...fields } : null;
    if (JSON.stringify(scraped) === JSON.stringify(entry.scraped)) return;
    entry.badge?.removeElement();
    this.inFlight.delete(entry);
    Object.assign(entry, { scraped, result: undefined, badge: undefined, hasPrompted: false });
  }

  /** @param {TitleEntry[]} entries */
  async lookUpTitles(entries) {
    const { generation, site } = this;
    const scrapedTitles = entries.map((entry) => entry.scraped);
    for (const entry of entries) this.inFlight.set(entry, Date.now());
    const message = { service: site.service, scrapedTitles };
    /** @type {LookupResult[]} */
    const results = await callWorker("lookUpTitles", message).catch(() => []);
    const updatedIds = new Set();
    entries.forEach((entry, i) => {
      this.scrapeEntry(entry);
      if (entry.scraped !== scrapedTitles[i]) return;
      this.inFlight.delete(entry);
      if (generation !== this.generation) return;
      if (!entry.isCard && !entry.result && entry.scraped?.id) updatedIds.add(entry.scraped.id);
      const fallback = buildDisconnectedResult();
      entry.result = results[i] ?? { ...fallback, ...entry.result, expiresAt: fallback.expiresAt };
    });
    this.expireResults((entry) => entry.isCard && updatedIds.has(entry.scraped?.id));
    this.renderEntries(entries.filter((entry) => this.observer.entries.get(entry.root) === entry));
  }

  /** @param {TitleEntry[]} entries */
  renderEntries(entries) {
    for (const entry of entries) {
      const { scraped, root } = entry;
      const result = entry.result ?? this.buildPlaceholder(entry);
      if (result?.isBadgeHidden) {
        entry.badge?.removeElement();
        entry.badge = undefined;
      } else if (result && entry.badge?.badgeData !== result) {
        const sendAction = this.sendAction.bind(this, scraped);
        entry.badge ??= new MatineeBadge(result, (badgeData) =>
          buildCardActions(badgeData, sendAction),
        );
        entry.badge.renderBadge(result);
      }
      // A badge leaves the tab order when its card does.
      const tabIndex = entry.isCard && root.matches('[tabindex="-1"]') ? -1 : 0;
      if (entry.badge) entry.badge.button.tabIndex = tabIndex;
    }
    placeBadges(entries);
    for (const entry of entries) this.guard.applyMask(entry);
  }

  /** Returns a "Checking…" result for a masked title whose lookup is slow.
   * @param {TitleEntry} entry @returns {LookupResult | undefined} */
  buildPlaceholder(entry) {
    const elapsedMs = Date.now() - (this.inFlight.get(entry) ?? Infinity);
    if (this.guard.isEnabled && elapsedMs >= PLACEHOLDER_DELAY_MS)
      return { answer: { status: "pending" }, title: entry.scraped?.title, expiresAt: 0 };
  }

  /** @param {TitleEntry["scraped"]} scraped @param {string} type @param {object} [details] */
  async sendAction(scraped, type, details) {
    const response = await callWorker(type, { ...details, service: this.site.service, scraped });
    this.expireResults(() => true);
    return response;
  }

  updateToolbar() {
    const entries = [...this.observer.entries.values()];
    const route = location.pathname + location.hash;
    const hasNavigated = route !== this.route;
    const isEmpty = this.site.titlePagePattern.test(route) && !entries.some((e) => e.scraped);
    if (hasNavigated || !isEmpty) this.emptySince = Date.now();
    this.route = route;
    const isOffline = this.observer
      .getEntriesIn(this.observer.triggerZone)
      .some(({ result }) => result?.answer.stale || result?.answer.status === "offline");
    const hasNoTitles = Date.now() - this.emptySince > NO_TITLES_TIMEOUT_MS;
    const warning = hasNoTitles ? "noTitles" : isOffline ? "offline" : "";
    if (warning === this.warning && !(hasNavigated && warning)) return;
    this.warning = warning;
    callWorker("setToolbarWarning", { warning }).catch(() => {});
  }
}
