import AGE_RANGES from "../rules/age-limits.json" with { type: "json" };

/** Returns the default limits for `age`. The youngest range is PG with topic limits, because almost
 * no film has a G ceiling today.
 * @param {number} age @returns {Pick<Profile, "limit" | "topics">} */
export function getAgeLimits(age) {
  const { limit, topics } = AGE_RANGES.findLast((range) => age >= range.min_age) ?? AGE_RANGES[0];
  return { limit: /** @type {Rating} */ (limit), topics: { ...topics } };
}
