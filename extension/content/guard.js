const REFERRER_TTL_MS = 30_000;

/** Videos that Matinee paused. @type {WeakSet<HTMLMediaElement>} */
const pausedVideos = new WeakSet();

/** Blurring does not mute a video, so it is paused. @param {HTMLMediaElement} video */
function pauseVideo(video) {
  if (video.paused) return;
  pausedVideos.add(video);
  video.pause();
}

/** @param {HTMLMediaElement} video */
function resumeVideo(video) {
  // The browser's autoplay policy may refuse; the site's own Play button then applies.
  if (pausedVideos.delete(video)) video.play().catch(() => {});
}

/** Masks titles, and requires confirmation before a masked title opens or plays. */
class TitleGuard {
  isEnabled = false;
  /** @type {Set<string>} */
  approvedKeys = new Set();
  /** Entries by the element that their mask covers. @type {WeakMap<Element, TitleEntry>} */
  entries = new WeakMap();
  /** The title that was last opened or played.
   * @type {{scraped: ScrapedTitle, expiresAt: number} | undefined} */
  referrer;

  /** @param {SiteAdapter} site */
  constructor(site) {
    this.site = site;
    for (const type of ["click", "auxclick", "keydown"]) {
      addEventListener(type, (event) => this.interceptActivation(event), true);
    }
    addEventListener("play", ({ target }) => this.pauseIfMasked(target), true);
  }

  /** @param {TitleEntry} entry */
  applyMask(entry) {
    const { root, layout, isCard, scraped, result } = entry;
    if (!this.isEnabled || scraped === null) return this.removeMask(entry);
    // A title is blurred until it has a decision.
    let mask = /** @type {string} */ (result?.decision?.mask ?? "blur");
    if (this.isApproved(entry, "play") || (isCard && this.isApproved(entry, "open")))
      mask = "clear";
    if (!isCard) mask = { blur: "blur", hide: "blank" }[mask] ?? "";
    const element = layout.isPage ? (root.closest("main") ?? document.body) : root;
    entry.maskedElement = element;
    this.entries.set(element, entry);
    if ((element.dataset.matinee ?? "") !== mask) {
      if (mask) element.dataset.matinee = mask;
      else delete element.dataset.matinee;
      for (const video of (layout.isPage ? document : element).querySelectorAll("video"))
        if (!this.pauseIfMasked(video)) resumeVideo(video);
    }
    const isAutoplaying = layout.isPage && this.site.autoplayPattern?.test(location.search);
    if (isAutoplaying && mask && result && entry.badge && !entry.hasPrompted)
      this.promptForApproval(entry, "play");
  }

  /** Approval to open a title does not cover playback.
   * @param {TitleEntry} entry @param {Activation} activation */
  getApprovalKey({ scraped }, activation) {
    return `${activation} ${scraped?.id} ${scraped?.title}`;
  }

  /** @param {TitleEntry} entry @param {Activation} activation */
  isApproved(entry, activation) {
    return this.approvedKeys.has(this.getApprovalKey(entry, activation));
  }

  /** @param {TitleEntry} entry */
  removeMask(entry) {
    const element = entry.maskedElement;
    entry.maskedElement = undefined;
    if (!element || this.entries.get(element) !== entry) return;
    element.removeAttribute("data-matinee");
    this.entries.delete(element);
  }

  /** Returns true if `target` is a masked title's video. @param {EventTarget | null} target */
  pauseIfMasked(target) {
    if (!(target instanceof HTMLMediaElement)) return false;
    // A title's own page may mount its player outside <main>.
    const element =
      target.closest("[data-matinee]") ?? document.querySelector("main[data-matinee]");
    if (!element || element.getAttribute("data-matinee") === "clear") return false;
    pauseVideo(target);
    return true;
  }

  /** @param {Element} target */
  findEntry(target) {
    for (let node = /** @type {Element | null} */ (target); node; node = node.parentElement)
      if (this.entries.has(node)) return this.entries.get(node);
  }

  /** Returns what a click on `target` does, or undefined if it stays within `entry`'s view.
   * @param {TitleEntry} entry @param {Element} target @returns {Activation | undefined} */
  getActivation({ isCard, scraped }, target) {
    const { cards, playSelector = "video" } = this.site;
    const link = target.closest("a");
    if (link && matchPlayerUrl(this.site, link)) return "play";
    if (isCard) return "open";
    // A card with no entry of its own is a trailer or an extra of the enclosing title.
    if (target.closest([playSelector, ...cards.map((card) => card.selector)].join())) return "play";
    if (!scraped?.opened && target.closest('a, button, [role="button"]')) return "open";
  }

  /** @param {Event} event */
  interceptActivation(event) {
    const { key, button, target } = /** @type {KeyboardEvent & MouseEvent} */ (event);
    if (!(target instanceof Element) || button === 2 || (key && key !== "Enter" && key !== " "))
      return;
    const entry = this.findEntry(target);
    const activation = entry && this.getActivation(entry, target);
    if (!activation) return;
    const mask = entry.maskedElement?.dataset.matinee ?? "clear";
    if (mask === "clear" || this.isApproved(entry, activation)) {
      if (entry.scraped)
        this.referrer = { scraped: entry.scraped, expiresAt: Date.now() + REFERRER_TTL_MS };
      return;
    }
    event.preventDefault();
    event.stopImmediatePropagation();
    this.promptForApproval(entry, activation, target);
  }

  /** Returns the title that was just opened or played, at most once. */
  takeReferrer() {
    const { referrer } = this;
    this.referrer = undefined;
    return referrer && referrer.expiresAt > Date.now() ? referrer.scraped : undefined;
  }

  /** @param {TitleEntry} entry @param {Activation} activation
   * @param {Element} [target] Clicked again after approval. */
  promptForApproval(entry, activation, target) {
    if (!entry.badge) return;
    entry.hasPrompted = true;
    const approvalKey = this.getApprovalKey(entry, activation);
    const verb = activation === "play" && !entry.isCard ? "Play" : "Open";
    const { group, addButton } = buildActionGroup(`${verb} it anyway?`);
    addButton("Go back", () => matineeCard.closePanel(), "primary");
    addButton(`${verb} anyway`, async () => {
      const view = entry.result?.view;
      const title = view?.title ?? entry.scraped?.title;
      await callWorker("approveActivation", { activation, title, view });
      this.approvedKeys.add(approvalKey);
      this.applyMask(entry);
      matineeCard.closePanel();
      target?.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
    });
    matineeCard.pinPanel(entry.badge, group);
  }
}
