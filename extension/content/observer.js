/** Tracks the page's title elements and their distance from the viewport. */
class TitleObserver {
  /** @type {Map<Element, TitleEntry>} */
  entries = new Map();
  /** Cards in or at the edge of the viewport, which trigger a lookup.
   * @type {Set<Element>} */
  triggerZone = new Set();
  /** Cards added to that lookup, so scrolling costs one request per screen.
   * @type {Set<Element>} */
  prefetchZone = new Set();

  /** @param {SiteAdapter} site @param {(mutations?: MutationRecord[]) => void} onChange
   * @param {(entry: TitleEntry) => void} onRemove */
  constructor(site, onChange, onRemove) {
    this.site = site;
    this.titleSelector = [...site.cards, ...site.views].map((layout) => layout.selector).join();
    this.onRemove = onRemove;
    // scrollMargin also extends scrollable rows. Browsers compound the two if both are set.
    const marginOption =
      "scrollMargin" in IntersectionObserver.prototype ? "scrollMargin" : "rootMargin";
    /** @param {Set<Element>} zone @param {string} margin */
    const observeZone = (zone, margin) =>
      new IntersectionObserver(
        (records) => {
          for (const { target, isIntersecting } of records) {
            zone[isIntersecting && this.entries.has(target) ? "add" : "delete"](target);
          }
          onChange();
        },
        { [marginOption]: margin },
      );
    this.zoneObservers = [
      observeZone(this.triggerZone, "15%"),
      observeZone(this.prefetchZone, "150%"),
    ];
    new MutationObserver(onChange).observe(document, {
      subtree: true,
      childList: true,
      characterData: true,
      attributeFilter: ["href", "alt", "aria-label", "data-card-title", "data-title", "data-id"],
    });
  }

  /** Synchronizes `entries` with the DOM and returns the added ones. */
  syncEntries() {
    const { cards, views } = this.site;
    /** @type {Map<Element, TitleLayout>} */
    const layoutByRoot = new Map();
    for (const layout of matchPlayerUrl(this.site, location) ? [] : [...cards, ...views]) {
      for (const root of document.querySelectorAll(layout.selector)) {
        if (!layoutByRoot.has(root)) layoutByRoot.set(root, layout);
      }
    }
    for (const [root, entry] of this.entries) {
      if (layoutByRoot.get(root) === entry.layout) continue;
      for (const set of [this.entries, this.triggerZone, this.prefetchZone]) set.delete(root);
      for (const observer of this.zoneObservers) observer.unobserve(root);
      this.onRemove(entry);
    }
    const cardSelector = cards.map((card) => card.selector).join();
    const added = [];
    for (const [root, layout] of layoutByRoot) {
      const isCard = cards.includes(layout);
      if (this.entries.has(root) || (isCard && root.parentElement?.closest(cardSelector))) continue;
      const entry = { root: /** @type {HTMLElement} */ (root), layout, isCard };
      this.entries.set(root, entry);
      added.push(entry);
      if (!isCard) continue;
      for (const observer of this.zoneObservers) observer.observe(root);
      // A cloned card includes the original's badge and mask.
      root.querySelector("matinee-badge")?.remove();
      root.removeAttribute("data-matinee");
    }
    return added;
  }

  /** Returns true if `mutations` may have added an untracked title.
   * @param {MutationRecord[]} mutations */
  mayAddTitles(mutations) {
    /** @param {Node} node */
    const containsTitle = (node) =>
      node instanceof Element &&
      (node.matches(this.titleSelector) || node.querySelector(this.titleSelector));
    return mutations.some(({ target, addedNodes }) => {
      const enclosing = target instanceof Element && target.closest(this.titleSelector);
      return (
        (enclosing && !this.entries.has(enclosing)) || Array.from(addedNodes).some(containsTitle)
      );
    });
  }

  /** Returns the scraped entries whose subtree `mutations` changed.
   * @param {MutationRecord[]} mutations */
  getMutatedEntries(mutations) {
    const enclosing = new Set(mutations.map(({ target }) => target));
    for (const node of enclosing) if (node.parentElement) enclosing.add(node.parentElement);
    return Array.from(enclosing).flatMap((node) => {
      const entry = this.entries.get(/** @type {Element} */ (node));
      return entry && entry.scraped !== undefined ? entry : [];
    });
  }

  /** Returns the entries in `zone`, plus all views and hidden cards.
   * @param {Set<Element>} zone */
  getEntriesIn(zone) {
    return [...this.entries.values()].filter(
      ({ root, isCard }) => !isCard || zone.has(root) || root.dataset.matinee === "hide",
    );
  }
}
