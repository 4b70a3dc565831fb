/** The singleton popover. The top layer avoids the site's links and clipping. */
class MatineeCard {
  /** @type {MatineeBadge | null} */
  badge = null;
  /** True if opened by a click; it then ignores pointerleave. */
  isPinned = false;
  timer = 0;
  panel = buildElement("section", { popover: "manual", role: "dialog", tabIndex: -1, lang: "en" });
  host = buildShadowHost("matinee-card", CARD_CSS, this.panel);

  constructor() {
    const { panel } = this;
    for (const type of ["click", "mousedown", "pointerdown", "keydown", "keyup", "focusin"]) {
      panel.addEventListener(type, (event) => event.stopPropagation());
    }
    panel.addEventListener("pointerenter", () => clearTimeout(this.timer));
    panel.addEventListener("pointerleave", () => this.scheduleClose());
    panel.addEventListener("pointerdown", () => (this.isPinned = true));
    addEventListener("keydown", (event) => this.handleKey(event), true);
    addEventListener("scroll", () => this.updatePosition(), true);
    addEventListener("pointerdown", (e) => e.target === this.host || this.closePanel(), true);
  }

  /** @param {MatineeBadge} badge */
  schedulePreview(badge, delay = 0) {
    if (this.isPinned) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.openPanel(badge), delay);
  }

  /** @param {MatineeBadge} badge @param {Node} [prompt] Replaces the actions. */
  pinPanel(badge, prompt) {
    this.openPanel(badge, prompt);
    this.isPinned = true;
    this.panel.focus({ preventScroll: true });
  }

  /** @param {MatineeBadge} badge @param {Node} [prompt] */
  openPanel(badge, prompt) {
    this.closePanel();
    this.badge = badge;
    badge.button.ariaExpanded = "true";
    if (!this.host.isConnected) document.documentElement.append(this.host);
    this.panel.showPopover();
    this.renderContent(badge, prompt);
  }

  scheduleClose() {
    clearTimeout(this.timer);
    if (!this.isPinned) this.timer = setTimeout(() => this.closePanel(), 250);
  }

  closePanel() {
    if (this.panel.matches(":focus-within")) this.badge?.button.focus({ preventScroll: true });
    clearTimeout(this.timer);
    this.isPinned = false;
    if (!this.badge) return;
    this.badge.button.ariaExpanded = "false";
    this.badge = null;
    this.panel.hidePopover();
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    if (!this.badge) return;
    if (event.key === "Escape") {
      event.stopImmediatePropagation();
      this.closePanel();
    } else if (event.key === "Tab" && event.target === this.host) {
      event.preventDefault();
      /** @type {HTMLElement[]} */
      const tabStops = Array.from(this.panel.querySelectorAll("a, button, textarea"));
      const index = tabStops.findIndex((stop) => stop.matches(":focus"));
      tabStops.at(event.shiftKey ? Math.max(index, 0) - 1 : (index + 1) % tabStops.length)?.focus();
    }
  }

  /** @param {MatineeBadge} badge @param {Node} [prompt] */
  renderContent(badge, prompt) {
    const { answer, title, server = "", decision } = badge.badgeData;
    const { film, topics } = answer;
    const hadFocus = this.panel.matches(":focus-within");
    const name = film ? formatFilmName(film) : title || "This title";
    const suffixes = [film && answer.uncertain && "?", answer.kind === "series" && " · series"];
    const href = film && `${server}/films/${encodeURIComponent(film.imdb_id)}/`;
    const linkProperties = { href, target: "_blank", rel: "noreferrer" };
    const content = buildElement(
      "div",
      {},
      buildElement("h2", {}, name, ...suffixes),
      decision && buildDecisionNotice(decision, answer),
      ...explainAnswer(answer).map((text, i) => buildParagraph(i ? "aside" : "", text)),
      topics && buildTopicList(topics),
      href && buildParagraph("", buildElement("a", linkProperties, "More on Matinee")),
      prompt ?? badge.buildActions?.(badge.badgeData),
    );
    this.panel.ariaLabel = `Matinee: ${name}`;
    this.panel.replaceChildren(content);
    if (hadFocus) this.panel.focus({ preventScroll: true });
    this.updatePosition();
  }

  updatePosition() {
    if (!this.badge?.element.isConnected) return;
    const badge = this.badge.element.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height, style } = this.panel;
    let [left, top] = [badge.left, badge.bottom + 6];
    if (top + height > innerHeight) top = badge.top - height - 6;
    if (top < 0) {
      top = Math.min(badge.top, innerHeight - height - 8);
      left = badge.right + width < innerWidth ? badge.right + 6 : badge.left - width - 6;
    }
    style.left = `${Math.max(8, Math.min(left, innerWidth - width - 20))}px`;
    style.top = `${Math.max(8, top)}px`;
  }
}

/** @param {LimitDecision} decision @param {Answer} answer */
function buildDecisionNotice({ state, cause, message }, { film, candidates }) {
  // Without a matched film there is no "Check this film" button.
  const fallbackCause = candidates?.length ? "ambiguous" : "unlisted";
  const remedy = REMEDIES[cause === "no_topics" && !film ? fallbackCause : cause];
  const remedyText = remedy && buildElement("small", {}, ` ${remedy}`);
  return buildParagraph(`decision ${state}`, message, remedyText);
}

/** @param {Levels} topics */
function buildTopicList(topics) {
  const rows = Object.entries(TOPIC_NAMES).flatMap(([topic, name]) => {
    const level = topics[/** @type {Topic} */ (topic)];
    const dots = buildElement("i", { ariaHidden: "true" }, "●".repeat(level).padEnd(3, "○"));
    const levelName = LEVEL_NAMES[level] ?? "Not known";
    return [buildElement("dt", {}, name), buildElement("dd", {}, levelName, dots)];
  });
  return buildElement("dl", {}, ...rows);
}

const matineeCard = new MatineeCard();
