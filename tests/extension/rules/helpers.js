import labelRules from "../../../extension/rules/labels.json" with { type: "json" };
import { setLabelRules } from "../../../extension/worker/labels.js";
import { buildBadgeData } from "../../../extension/worker/lookup.js";

setLabelRules(labelRules);

export const FILM = { imdb_id: "tt0000001", title: "Salt Road", year: 2019 };

export function buildAnswer(status, rating = null, overrides = {}) {
  const film = rating && FILM;
  return { status, film, rating, ceiling: rating, topic_ceilings: overrides.topics, ...overrides };
}

export function buildProfile(limit, overrides = {}) {
  return { limit, topics: {}, over: "blur", unchecked: "blur", exceptions: [], ...overrides };
}

/** Returns the badge data for `page` while all of `profiles` are active. */
export function decide(answer, page, profiles) {
  return buildBadgeData(answer, page, { profiles, watching: profiles.map(({ id }) => id) });
}
