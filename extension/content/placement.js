// Badges are absolutely positioned, so they cause no layout shift.

/** @param {TitleEntry} entry */
function getAnchor({ root, layout: { anchorSelector, headingSelector } }) {
  if (headingSelector && root.matches(headingSelector)) return root.parentElement ?? root;
  return (anchorSelector && root.querySelector(anchorSelector)) || root;
}

/** Returns true if positioning `anchor` would change a descendant's containing block.
 * @param {Element} anchor */
function wouldShiftLayout(anchor) {
  return Array.from(anchor.querySelectorAll("*")).some(
    (node) =>
      node instanceof HTMLElement &&
      node.localName !== "matinee-badge" &&
      getComputedStyle(node).position === "absolute" &&
      node.offsetParent &&
      !anchor.contains(node.offsetParent),
  );
}

/** Badges whose anchor could not be positioned. @type {WeakSet<Element>} */
const unanchoredBadges = new WeakSet();

/** Attaches badges that are new or that the site removed. @param {TitleEntry[]} entries */
function placeBadges(entries) {
  // DOM reads precede writes, so layout runs once.
  const placements = entries.flatMap((entry) => {
    const element = entry.badge?.element;
    const anchor = element && getAnchor(entry);
    if (!anchor || element.parentNode === anchor) return [];
    const isStatic = getComputedStyle(anchor).position === "static";
    return { entry, element, anchor, isStatic, shiftsLayout: isStatic && wouldShiftLayout(anchor) };
  });
  for (const { entry, element, anchor, isStatic, shiftsLayout } of placements) {
    if (shiftsLayout) unanchoredBadges.add(element);
    else if (isStatic) anchor.setAttribute("data-matinee-anchor", "");
    element.className = entry.isCard ? "matinee-on-card" : "matinee-on-view";
    anchor.append(element);
  }
  for (const write of entries.map(planAlignment)) write?.();
}

/** Measures a badge that CSS cannot position, and returns the DOM write.
 * @param {TitleEntry} entry */
function planAlignment(entry) {
  const { root, layout, badge } = entry;
  if (!badge || !(layout.headingSelector || unanchoredBadges.has(badge.element))) return;
  const { headingSelector = ":not(*)" } = layout;
  const heading = root.matches(headingSelector) ? root : root.querySelector(headingSelector);
  const badgeBox = badge.element.getBoundingClientRect();
  let { left, top } = getAnchor(entry).getBoundingClientRect();
  if (heading) {
    const range = new Range();
    range.selectNodeContents(heading);
    const logo = heading.matches("img") ? heading : heading.querySelector("img");
    const box = (logo ?? range).getBoundingClientRect();
    left = Math.min(box.right + 8, document.documentElement.clientWidth - badgeBox.width - 16);
    top = box.top + Math.max(0, box.height - badgeBox.height) / 2 - 6;
  }
  const { style } = badge.element;
  const [x = 0, y = 0] = style.translate.split(" ").map((part) => parseFloat(part) || 0);
  const [dx, dy] = [left + 6 - badgeBox.left, top + 6 - badgeBox.top];
  if (!badgeBox.width || Math.hypot(dx, dy) < 1) return;
  return () => (style.translate = `${x + dx}px ${y + dy}px`);
}
