/** Wraps a <matinee-badge>, since content scripts cannot define custom elements. */
class MatineeBadge {
  /** @type {WeakMap<EventTarget, MatineeBadge>} */
  static byElement = new WeakMap();
  /** @type {BadgeData} */
  badgeData = { answer: { status: "unknown" } };
  renderKey = "";
  button = buildElement("button", {
    type: "button",
    ariaHasPopup: "dialog",
    ariaExpanded: "false",
  });
  element = buildShadowHost("matinee-badge", BADGE_CSS, this.button);

  /** @param {BadgeData} badgeData
   * @param {(badgeData: BadgeData) => Node} [buildActions] Builds the card's footer. */
  constructor(badgeData, buildActions) {
    this.buildActions = buildActions;
    MatineeBadge.byElement.set(this.element, this);
    const { button } = this;
    button.addEventListener("pointerenter", () => matineeCard.schedulePreview(this, 150));
    button.addEventListener("focus", () => matineeCard.schedulePreview(this));
    button.addEventListener("pointerleave", () => matineeCard.scheduleClose());
    button.addEventListener("blur", () => matineeCard.scheduleClose());
    this.renderBadge(badgeData);
  }

  /** @param {BadgeData} badgeData */
  renderBadge(badgeData) {
    this.badgeData = badgeData;
    const { answer, decision, title, sentReportKind } = badgeData;
    // Ignore wait_seconds: re-rendering would discard a note being typed.
    const renderKey = JSON.stringify([{ ...answer, wait_seconds: 0 }, decision, sentReportKind]);
    if (renderKey === this.renderKey) return;
    this.renderKey = renderKey;
    const { status, rating, ceiling, film } = answer;
    Object.assign(this.element.dataset, { status, rating: rating ?? "", ceiling: ceiling ?? "" });
    const variant = answer.stricterLabel && rating ? "labelled" : status;
    let text = formatBadgeText(answer);
    const chips = buildElement("div", {}, buildChip(variant, answer, text));
    // `today` is a prediction, so it gets a separate chip.
    const today = getTodayAnswer(answer);
    if (today) {
      const todayText = formatBadgeText(today).replace("Likely", "Today likely");
      chips.append(" ", buildChip("predicted", today, todayText));
      text += `. ${todayText}`;
    }
    const caption = formatBasisCaption(answer);
    if (caption) {
      chips.append(" ", buildElement("small", {}, caption));
      text += ` ${caption}`;
    }
    // The spaces keep the visible text's words equal to those of the aria-label.
    this.button.replaceChildren(chips, " ");
    const marker = decision && decision.state !== "passed" ? DECISION_NAMES[decision.state] : "";
    const className = `decision ${decision?.state}`;
    if (marker) this.button.append(buildElement("span", { className }, marker));
    const ariaText = variant === "official" ? `Rated ${text}` : text;
    this.button.ariaLabel =
      `${film ? formatFilmName(film) : (title ?? "")}: ${ariaText}. ${marker}`.trim();
    if (matineeCard.badge === this) matineeCard.renderContent(this);
  }

  removeElement() {
    this.element.remove();
    if (matineeCard.badge === this && !matineeCard.panel.matches(":hover"))
      matineeCard.scheduleClose();
  }
}

/** @param {string} variant @param {Answer} answer @param {string} text */
function buildChip(variant, { rating, ceiling }, text) {
  const tint = ceiling ?? (rating === "R" ? rating : "");
  return buildElement("span", { className: `${variant} ${tint}` }, text);
}

/** @param {Event} event */
function interceptBadgeEvent(event) {
  const badge = event.target && MatineeBadge.byElement.get(event.target);
  const { key, type } = /** @type {KeyboardEvent} */ (event);
  if (!badge || (key && key !== "Enter" && key !== " ")) return;
  event.stopImmediatePropagation();
  event.preventDefault();
  if (type === "click" || type === "keydown") matineeCard.pinPanel(badge);
}

// Captured on window, before the site's handlers can start playback.
const BADGE_EVENT_TYPES = "click auxclick pointerdown pointerup mousedown mouseup keydown keyup";
for (const type of BADGE_EVENT_TYPES.split(" ")) addEventListener(type, interceptBadgeEvent, true);
