// Combines a page's label with the server's answer, as ratings/answers/ does a stored label.
import { buildLevels, isStricter } from "../lib/scale.js";
import { getImpliedTopicCeilings, mapLabelToCertificate } from "./labels.js";

const LAST_YEAR_WITHOUT_PG13 = 1984;
const MILD_LEVELS = buildLevels(1, 1, 1, 1, 1);

/** @typedef {{label?: string, kind?: Kind, year?: number}} PageFacts */

/** @param {Answer} answer @param {PageFacts} page @returns {Answer} */
export function applyPageLabel(answer, { label, kind, year }) {
  const certificate = label && mapLabelToCertificate(label);
  if (!certificate) return answer;
  const { status, rating, ceiling, uncertain } = answer;
  const releaseYear = year ?? (uncertain ? undefined : (answer.film?.year ?? undefined));
  const page = { label, kind, year: releaseYear };
  const implied = getImpliedCeilings(certificate, page, answer.topics);

  // A series' label covers every series of that name on this page, so no match is needed.
  const isAmbiguousSeries = kind === "series" && (status === "ambiguous" || uncertain);
  const isUnanswered = status === "unknown" || status === "pending";
  if (isUnanswered || (isAmbiguousSeries && !isStricter(rating, certificate))) {
    const film = isAmbiguousSeries || uncertain ? null : answer.film;
    return {
      status: "labelled",
      film,
      kind: kind ?? (film && answer.kind),
      label,
      rating: certificate,
      reason: status === "pending" ? answer.reason : null,
      coverage: film && answer.coverage,
      ...implied,
    };
  }

  const serverRating = ceiling ?? rating;
  if (!serverRating) return { ...answer, floorLabel: label };
  if (isStricter(certificate, serverRating)) return raiseToLabel(answer, label, implied);
  // A pre-1985 label has no precedence over a prediction from dialogue.
  const isOutdated = implied.ceiling !== certificate && answer.basis?.includes("dialogue");
  if (status === "predicted" && ceiling && !isOutdated) return holdLabel(answer, label, implied);
  // Both labels agree, but only the page's may imply topic levels.
  if (status === "labelled" && ceiling === certificate && !answer.topic_ceilings)
    return { ...answer, topic_ceilings: implied.topic_ceilings };
  return answer;
}

/** @typedef {ReturnType<typeof getImpliedCeilings>} ImpliedCeilings */

/** Returns the ceilings that a label implies, raised to any known `levels`.
 * @param {Rating} certificate @param {PageFacts} page @param {Answer["topics"]} levels */
function getImpliedCeilings(certificate, { label = "", kind, year }, levels) {
  const isMpaLabel = kind !== "series" && /^(G|PG|GP|M\/PG)$/i.test(label.trim());
  const isOld = isMpaLabel && year !== undefined && year <= LAST_YEAR_WITHOUT_PG13;
  const isModernG = isMpaLabel && certificate === "G" && year !== undefined && !isOld;
  const bounds = isModernG ? MILD_LEVELS : getImpliedTopicCeilings(label);
  const entries = /** @type {[Topic, number][]} */ (Object.entries(bounds ?? {}));
  const raised = entries.map(([topic, level]) => [topic, Math.max(level, levels?.[topic] ?? 0)]);
  return {
    ceiling: isOld ? /** @type {Rating} */ ("PG-13") : certificate,
    topic_ceilings: bounds ? /** @type {Levels} */ (Object.fromEntries(raised)) : null,
  };
}

/** Applies a label that is stricter than the answer. A null ceiling stays null.
 * @param {Answer} answer @param {string} label @param {ImpliedCeilings} implied @returns {Answer} */
function raiseToLabel(answer, label, implied) {
  const { status, rating, ceiling } = answer;
  const certificate = mapLabelToCertificate(label);
  const isOfficial = status === "official";
  return {
    ...answer,
    stricterLabel: label,
    rating: rating && !isOfficial ? certificate : rating,
    ceiling: ceiling && implied.ceiling,
    floorLabel: label,
    // The label reflects content that the answer missed, so its topic levels are unreliable. A
    // modern G is the exception: services commonly label one "7+".
    ...(!(isOfficial && certificate === "PG") && {
      topics: null,
      topic_ceilings: ceiling ? implied.topic_ceilings : null,
    }),
  };
}

/** Lowers an unsure prediction's ceilings to the label's, unless its `floor` is stricter.
 * @param {Answer} answer @param {string} label @param {ImpliedCeilings} implied @returns {Answer} */
function holdLabel(answer, label, implied) {
  // An older server sends no `floor`; a `reason` or `label` then marks a ceiling to keep.
  const floor = answer.floor ?? (answer.reason || answer.label ? answer.ceiling : answer.rating);
  // Hardly any title is G by today's standard, so a floor of PG does not discredit a G label.
  if (!floor || (isStricter(floor, implied.ceiling) && isStricter(floor, "PG"))) return answer;
  const ceiling = isStricter(floor, implied.ceiling) ? floor : implied.ceiling;
  // The catalogue's own label, if there is one, has already set the topic ceilings.
  const topic_ceilings = (!answer.label && implied.topic_ceilings) || answer.topic_ceilings;
  if (!isStricter(answer.ceiling, ceiling)) return { ...answer, topic_ceilings };
  const reason = `The prediction is unsure, so this site’s ${label} label sets the ceiling.`;
  const held = { ...answer, ceiling, topic_ceilings, reason };
  return isStricter(answer.rating, ceiling)
    ? { ...held, status: "labelled", label, rating: mapLabelToCertificate(label), tv_rating: null }
    : held;
}
