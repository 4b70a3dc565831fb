// Page labels are applied in the browser and never sent to the server.

/** @typedef {LabelRules["countries"][string]} Country */

const NO_RATING = "none";
const CATEGORIES = ["G", "PG", NO_RATING, "PG-13", "R", "NC-17"];

/** @type {LabelRules} */
let rules;

/** Must be called before the other exports. @param {LabelRules} table rules/labels.json. */
export function setLabelRules(table) {
  rules = table;
}

/** @param {string} label */
const normalizeLabel = (label) => label.replace(/[^\p{L}\d]/gu, "").toUpperCase();

/** @template T @param {Record<string, T>} table @param {string} normalizedLabel */
const findByLabel = (table, normalizedLabel) =>
  Object.entries(table).find(([label]) => normalizeLabel(label) === normalizedLabel)?.[1];

/** Mirrors ratings/domain/labels.py. @param {string} text @returns {Rating | null} */
export function mapLabelToCertificate(text) {
  const [country, label] = splitCountry(text.trim());
  const category =
    (country && findCountryCategory(country, label)) ??
    findCommonCategory(label) ??
    findStrictestCategory(label);
  return category && category !== NO_RATING ? /** @type {Rating} */ (category) : null;
}

/** Returns the topic levels that a children's TV label implies.
 * @param {string} label @returns {Levels | undefined} */
export const getImpliedTopicCeilings = (label) =>
  findByLabel(rules.topic_ceilings_by_label, normalizeLabel(label));

/** @param {string} text @returns {[Country | undefined, string]} */
function splitCountry(text) {
  const [, prefix = "", label = text] = text.match(new RegExp(rules.country_pattern, "i")) ?? [];
  const country = Object.entries(rules.countries).find(([code, { names }]) =>
    includesLabel([code, ...names], prefix),
  )?.[1];
  return [country, country || text.includes(":") ? label : text];
}

/** @param {string[]} labels @param {string} label */
const includesLabel = (labels, label) => labels.map(normalizeLabel).includes(normalizeLabel(label));

/** @param {Country} country @param {string} label */
const findCountryCategory = ({ labels }, label) =>
  Object.keys(labels).find((category) => includesLabel(labels[category], label));

/** Looks up an American label or an age. @param {string} label */
function findCommonCategory(label) {
  // Content descriptors may follow a TV label: TV-MA-LSV.
  const baseLabel = normalizeLabel(label).replace(new RegExp(rules.tv_descriptor_pattern), "$1");
  const age = Number(label.match(new RegExp(rules.age_pattern, "i"))?.[1]);
  return (
    findByLabel(rules.certificate_by_label, baseLabel) ??
    rules.age_ranges.findLast((range) => age >= range.min_age)?.certificate
  );
}

/** Looks up a label in every country. @param {string} label */
function findStrictestCategory(label) {
  if (!/\p{L}/u.test(label)) return;
  const categories = Object.values(rules.countries).map((country) =>
    findCountryCategory(country, label),
  );
  // A single letter may be a content descriptor, so it never proves a title mild.
  if (normalizeLabel(label).length === 1) categories.push(NO_RATING);
  return CATEGORIES.findLast((category) => categories.includes(category));
}
