// ratings/answers/age_limits.py implements `compareWithLimits` too. Both run
// tests/extension/rules/limit-cases.json.
import { isStricter } from "../lib/scale.js";
import { findException, isSameTitle } from "./exceptions.js";
import { mapLabelToCertificate } from "./labels.js";

/** @type {LimitDecision["state"][]} */
const STATES = ["passed", "allowed", "unchecked", "offline", "over", "blocked"];
/** @type {MaskMode[]} */
const MASK_MODES = ["clear", "blur", "hide"];
/** @type {[Topic, string][]} */
const TOPIC_PHRASES = [
  ["sex", "sex and nudity"],
  ["violence", "violence"],
  ["profanity", "language"],
  ["substances", "drink and drugs"],
  ["frightening", "frightening scenes"],
];
const UNCHECKED_PHRASES = {
  uncertain: "it was matched by name alone",
  edition: "this cut may be stronger than the one that was rated",
  ambiguous: "several titles have this name",
  pending: "its answer has not arrived yet",
  unlisted: "it is not in the catalogue",
  no_ceiling: "too little is known about it",
};

/** Returns the strictest decision among `profiles`, or null if there are none. It omits profile
 * names because site scripts can read the badge.
 * @param {Answer} answer @param {ViewIdentity} view @param {Profile[]} profiles
 * @returns {LimitDecision | null} */
export function evaluateLimits(answer, view, profiles) {
  if (!profiles.length) return null;
  const decisions = profiles.map((profile) => evaluateProfile(answer, view, profile));
  const strictest = decisions.reduce((a, b) =>
    STATES.indexOf(b.state) > STATES.indexOf(a.state) ? b : a,
  );
  const maskIndex = Math.max(...decisions.map(({ mask }) => MASK_MODES.indexOf(mask)));
  return { ...strictest, mask: MASK_MODES[maskIndex] };
}

/** @param {Answer} answer @param {ViewIdentity} view @param {Profile} profile
 * @returns {LimitDecision} */
function evaluateProfile(answer, view, profile) {
  const exception = findException(profile.exceptions, view);
  if (exception) {
    const isOwn = isSameTitle(exception, view);
    return {
      state: exception.allow ? "allowed" : "blocked",
      cause: isOwn ? "exception" : "related_exception",
      mask: exception.allow ? "clear" : profile.over,
      message: describeException(exception, isOwn),
    };
  }
  const result = compareWithLimits(answer, profile);
  // "Show" applies to titles that the server cannot rate, not to titles that it was never asked.
  if (result.state === "unchecked" && answer.status === "offline") {
    const mask = profile.unchecked === "hide" ? "hide" : "blur";
    const message = "Held back until the server answers.";
    return { state: "offline", cause: "offline", mask, message };
  }
  const mask = result.state === "passed" ? "clear" : profile[result.state];
  return { ...result, mask };
}

/** @param {TitleException} exception @param {boolean} isOwn */
function describeException({ allow, imdbId, title }, isOwn) {
  if (!allow)
    return isOwn ? "A parent blocked this." : `A parent blocked ${title}, which this may be.`;
  if (!isOwn) return "A parent allowed this.";
  return imdbId
    ? "A parent allowed this title on every site, but not its other cuts or its namesakes."
    : "A parent allowed this listing only, since Matinee cannot tell which title it is.";
}

/** A rating or a level can exceed a limit, but only a ceiling can satisfy one.
 * @param {Answer} answer @param {Pick<Profile, "limit" | "topics">} limits
 * @returns {{state: "passed" | "over" | "unchecked", cause: LimitCause, message: string}} */
export function compareWithLimits(answer, { limit, topics }) {
  const labelRating = answer.floorLabel ? mapLabelToCertificate(answer.floorLabel) : null;
  const ratings = [answer.ceiling, answer.rating, answer.today, labelRating];
  if (ratings.some((rating) => isStricter(rating, limit)))
    return { state: "over", cause: "rating", message: `Over the ${limit} limit.` };

  const levels = answer.topic_ceilings ?? answer.topics;
  const exceeded = TOPIC_PHRASES.filter(
    ([topic]) => (levels?.[topic] ?? 0) > (topics[topic] ?? Infinity),
  );
  if (exceeded.length) {
    const names = exceeded.map(([, phrase]) => phrase).join(", ");
    return { state: "over", cause: "topics", message: `May be over the limit for ${names}.` };
  }

  if (!answer.ceiling) {
    const cause = getUncheckedCause(answer);
    return { state: "unchecked", cause, message: `Not checked: ${UNCHECKED_PHRASES[cause]}.` };
  }
  if (Object.keys(topics).some((topic) => !(topic in (answer.topic_ceilings ?? {})))) {
    const message = `Not checked: it is within ${limit}, but its topics are not known.`;
    return { state: "unchecked", cause: "no_topics", message };
  }
  return { state: "passed", cause: "within", message: `Within the ${limit} limit.` };
}

/** @param {Answer} answer */
function getUncheckedCause({ status, film, uncertain, edition }) {
  if (uncertain) return "uncertain";
  if (edition) return "edition";
  if (status === "ambiguous" || status === "pending") return status;
  return film ? "no_ceiling" : "unlisted";
}
