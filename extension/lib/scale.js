/** @type {Rating[]} */
export const RATINGS = ["G", "PG", "PG-13", "R", "NC-17"];

/** @param {Rating | null | undefined} rating @param {Rating} threshold */
export function isStricter(rating, threshold) {
  return Boolean(rating) && RATINGS.indexOf(rating ?? "G") > RATINGS.indexOf(threshold);
}

/** @param {number} sex @param {number} violence @param {number} profanity
 * @param {number} substances @param {number} frightening @returns {Levels} */
export function buildLevels(sex, violence, profanity, substances, frightening) {
  return { sex, violence, profanity, substances, frightening };
}
