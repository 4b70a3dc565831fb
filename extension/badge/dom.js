// badge/ uses no extension API, so that the server's demo page can load it too.

/**
 * Builds an element. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Partial<Record<keyof HTMLElementTagNameMap[T], unknown>>} [properties]
 * @param {...(Node | string | false | null | undefined)} children
 */
function buildElement(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} className @param {...(Node | string | false | null | undefined)} children */
const buildParagraph = (className, ...children) => buildElement("p", { className }, ...children);

/** @type {Map<string, CSSStyleSheet>} */
const matineeSheets = new Map();

/** @param {string} tag @param {string} css @param {Node} content */
function buildShadowHost(tag, css, content) {
  const host = document.createElement(tag);
  const root = host.attachShadow({ mode: "open", delegatesFocus: content.nodeName === "BUTTON" });
  root.append(content);
  try {
    let sheet = matineeSheets.get(css);
    if (!sheet) {
      matineeSheets.set(css, (sheet = new CSSStyleSheet()));
      sheet.replaceSync(css);
    }
    root.adoptedStyleSheets = [sheet];
  } catch {
    // Older Firefox rejects adoptedStyleSheets in content scripts.
    root.append(buildElement("style", {}, css));
  }
  return host;
}
