/** @type {Record<Topic, string>} */
const TOPIC_NAMES = {
  sex: "Sex and nudity",
  violence: "Violence",
  profanity: "Language",
  substances: "Drink and drugs",
  frightening: "Frightening scenes",
};
const LEVEL_NAMES = ["None", "Mild", "Moderate", "Severe"];
const RATING_MEANINGS = {
  G: "for all ages",
  PG: "some of it may not suit young children",
  "PG-13": "some of it may not suit children under 13",
  R: "not for under-17s without an adult",
  "NC-17": "for adults only",
};
const DECISION_NAMES = {
  passed: "Within the limit",
  allowed: "Allowed",
  unchecked: "Not checked",
  offline: "Waiting for the server",
  over: "Over the limit",
  blocked: "Blocked",
};

/** Keep in sync with ml/types.py and ratings/answers/wording.py. */
const BASIS_WORDING = {
  dialogue: {
    shortName: "dialogue",
    name: "dialogue",
    disclaimer: "Dialogue cannot show nudity or gore.",
  },
  plot: {
    shortName: "plot",
    name: "plot summary",
    disclaimer: "A plot summary leaves out language, and how explicitly its events are shown.",
  },
  certificates: {
    shortName: "certificates",
    name: "certificates in other countries",
    disclaimer: "Other countries have their own standards, and may have rated a cut version.",
  },
};
/** What a parent can do about an unchecked title. @type {Partial<Record<LimitCause, string>>} */
const REMEDIES = {
  uncertain: "Open it so that Matinee sees its year, or press Allow.",
  edition: "Only the original cut was rated. Choose that cut, or press Allow.",
  ambiguous: "Pick the right title on its card, or open it so that Matinee sees its year.",
  pending: "The server is working on it, and the badge will update by itself.",
  unlisted: "Ask the server’s admin to add it, or press Allow.",
  no_ceiling: "Press “Check this film” on its card, or ask the server’s admin to turn on sources.",
  no_topics: "Press “Check this film” on its card, or remove the topic limits in Settings.",
  offline: "Start the server, or test the connection in Settings.",
};

/** @param {string[]} items */
const formatList = (items) => new Intl.ListFormat("en-GB").format(items);

/** @param {Answer} answer */
function formatBadgeText(answer) {
  const { status, rating, ceiling, label, today, edition, uncertain, stricterLabel } = answer;
  const range = ceiling && ceiling !== rating ? `${rating}–${ceiling}` : rating;
  const text = {
    official: `${today ? rating : range}`,
    reviewed: `Reviewed ${range}`,
    predicted: `Likely ${range}`,
    labelled: label ? `Label ${label}` : `Label like ${rating}`,
    pending: "Checking…",
    ambiguous: ceiling ? `Which one? Up to ${ceiling}` : "Which one?",
    unknown: "Unknown",
    offline: "Server offline",
  }[status];
  if (stricterLabel) {
    const serverText =
      status === "official" ? `MPA ${rating}${uncertain ? "?" : ""}` : !rating && text;
    return `${stricterLabel} here${serverText ? ` · ${serverText}` : ""}`;
  }
  if (!rating) return text;
  return text + (edition && !ceiling ? " or stricter" : "") + (uncertain ? "?" : "");
}

/** Returns `today`, the prediction for an old certificate, as a separate answer.
 * @param {Answer} answer @returns {Answer | undefined} */
function getTodayAnswer({ today, ceiling, uncertain, stricterLabel }) {
  if (today && !stricterLabel) return { status: "predicted", rating: today, ceiling, uncertain };
}

/** Returns true if the badge shows a predicted rating. @param {Answer} answer */
function showsPrediction({ status, today, stricterLabel }) {
  return !stricterLabel && (status === "predicted" || Boolean(today));
}

/** Returns the badge's caption, such as "from plot + certificates". @param {Answer} answer */
function formatBasisCaption(answer) {
  const names = answer.basis?.map((basis) => BASIS_WORDING[basis].shortName) ?? [];
  return names.length && showsPrediction(answer) ? `from ${names.join(" + ")}` : "";
}

/** Names the evidence behind a predicted rating or topic levels, and what it cannot show.
 * @param {Answer} answer */
function explainBasis(answer) {
  // Predictions stored before `basis` existed rest on dialogue.
  const bases = answer.basis ?? (showsPrediction(answer) ? ["dialogue"] : []);
  const wordings = bases.map((basis) => BASIS_WORDING[basis]);
  if (!wordings.length || !(showsPrediction(answer) || answer.topics)) return;
  const subject = showsPrediction(answer) ? "This is a prediction" : "Topics are estimated";
  const source = `${subject} from its ${formatList(wordings.map(({ name }) => name))}.`;
  return [source, ...wordings.map(({ disclaimer }) => disclaimer)].join(" ");
}

/** @param {Coverage} coverage */
function explainCoverage({ episodes_read, episode_count, seasons_read, season_count, ...rest }) {
  const episodes = `${episodes_read}${episode_count ? ` of ${episode_count}` : ""}`;
  const noun = (episode_count ?? episodes_read) === 1 ? "episode" : "episodes";
  const seasons = `season${seasons_read.length > 1 ? "s" : ""} ${formatList(seasons_read.map(String))}`;
  const origin = seasons_read.length
    ? `, from ${seasons}${season_count ? ` (of ${season_count})` : ""}`
    : "";
  const caveat = rest.is_representative ? "" : " Other episodes may be stronger.";
  return `Matinee read ${episodes} ${noun}${origin}.${caveat}`;
}

/** Returns the card's sentences, the main one first. @param {Answer} answer */
function explainAnswer(answer) {
  const { status, rating, ceiling, tv_rating, stricterLabel } = answer;
  const meaning = rating && `${rating}: ${RATING_MEANINGS[rating]}.`;
  const tvPrefix = tv_rating ? `${tv_rating}, which is close to ` : "";
  const main = {
    official: `Officially rated ${meaning}`,
    reviewed: `A moderator judged this ${tvPrefix}${meaning}`,
    predicted: `Likely ${tvPrefix}${meaning}`,
    labelled: `Labelled ${answer.label ?? rating}, which is close to ${meaning}`,
    pending: "No answer yet. The badge will update by itself.",
    ambiguous: "Matinee cannot tell which title this is.",
    unknown: "Matinee has no rating for this. That does not mean it is mild.",
    offline: "The server could not be asked about this.",
  }[status];
  const isBounded = status === "predicted" && ceiling === rating && rating !== "R";
  return [
    stricterLabel && `This site labels it ${stricterLabel}, and the stricter answer counts.`,
    !(stricterLabel && rating && status !== "official") && main,
    ceiling && ceiling !== rating && `It could be as strong as ${ceiling}; limits go by that.`,
    isBounded && !stricterLabel && !answer.coverage && "It is unlikely to be stronger.",
    answer.reason,
    answer.film && answer.uncertain && !rating && "This may be another title of the same name.",
    answer.coverage && explainCoverage(answer.coverage),
    explainBasis(answer),
    answer.stale && "This is a saved answer: the server is not answering.",
  ].filter((sentence) => typeof sentence === "string");
}

/** @param {Candidate} candidate */
function formatCandidate(candidate) {
  const { kind, directors = [], runtime_minutes, rating } = candidate;
  const director = directors.length && `by ${formatList(directors.slice(0, 2))}`;
  const runtime = runtime_minutes && `${runtime_minutes} min`;
  const parts = [formatFilmName(candidate), kind, director, runtime];
  return [...parts, rating && formatBadgeText(candidate)].filter(Boolean).join(" · ");
}

/** @param {{title: string, year?: number | null}} film */
function formatFilmName({ title, year }) {
  return year ? `${title} (${year})` : title;
}
