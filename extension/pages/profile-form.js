import { RATINGS } from "../lib/scale.js";
import { parseProfileName, updateSettings } from "../lib/settings.js";
import { getAgeLimits } from "./age-limits.js";

const TOPIC_LIMITS = { 0: "None at all", 1: "Up to mild", 2: "Up to moderate", "": "No limit" };
const MASK_NAMES = { blur: "Blur", hide: "Hide" };
const RATING_LIMITS = Object.fromEntries(
  RATINGS.slice(0, -1).map((rating) => [rating, `Up to ${rating}`]),
);

/** @typedef {{label: string, choices: Record<string, string>,
 *   getValue(profile: Profile): unknown, setValue(profile: Profile, value: string): unknown}} SelectField */

/** @param {string} label @param {"limit" | "over" | "unchecked"} property
 * @param {Record<string, string>} choices @returns {SelectField} */
const buildPropertyField = (label, property, choices) => ({
  label,
  choices,
  getValue: (profile) => profile[property],
  setValue: (profile, value) => Object.assign(profile, { [property]: value }),
});

/** @param {[Topic, string]} entry @returns {SelectField} */
const buildTopicField = ([topic, label]) => ({
  label,
  choices: TOPIC_LIMITS,
  getValue: ({ topics }) => topics[topic],
  setValue: ({ topics }, level) => (level ? (topics[topic] = Number(level)) : delete topics[topic]),
});

const SELECT_FIELDS = [
  buildPropertyField("Rating", "limit", RATING_LIMITS),
  .../** @type {[Topic, string][]} */ (Object.entries(TOPIC_NAMES)).map(buildTopicField),
  buildPropertyField("Titles over the limit", "over", MASK_NAMES),
  buildPropertyField("Titles not checked", "unchecked", { ...MASK_NAMES, clear: "Show" }),
];

/** @param {string} name @param {number} age @returns {Profile} */
export function createProfile(name, age) {
  const [id, limits] = [crypto.randomUUID(), getAgeLimits(age)];
  return { id, name, age, ...limits, over: "blur", unchecked: "blur", exceptions: [] };
}

/** @param {Pick<Profile, "limit" | "topics">} limits */
function describeLimits({ limit, topics }) {
  const levels = /** @type {[Topic, string][]} */ (Object.entries(TOPIC_NAMES))
    .filter(([topic]) => topic in topics)
    .map(([topic, name]) => `${name} ${LEVEL_NAMES[topics[topic] ?? 0]}`.toLowerCase());
  return `up to ${limit}, with ${levels.length ? `at most: ${levels.join(", ")}` : "no topic limits"}`;
}

/** Builds the form for the profile `id`, which saves on every change. @param {string} id */
export function buildProfileForm(id) {
  const errorMessage = buildElement("p", { className: "bad", role: "alert" });
  /** @param {(stored: Profile, others: Profile[]) => unknown} edit */
  async function updateProfile(edit) {
    errorMessage.textContent = "";
    await updateSettings(({ profiles }) => {
      const stored = profiles.find((profile) => profile.id === id);
      const others = profiles.filter((profile) => profile !== stored);
      if (stored) edit(stored, others);
    }).catch((error) => (errorMessage.textContent = error.message));
  }

  /** @type {((profile: Profile) => void)[]} */
  const renderers = [];
  /** @param {string} label @param {HTMLInputElement | HTMLSelectElement} control
   * @param {(profile: Profile) => unknown} getValue
   * @param {(stored: Profile, value: any, others: Profile[]) => unknown} setValue */
  function bindControl(label, control, getValue, setValue, className = "") {
    control.ariaLabel = label;
    control.onchange = () =>
      control.reportValidity() &&
      updateProfile((stored, others) => setValue(stored, control.value, others));
    let renderedValue = "";
    renderers.push((profile) => {
      // An unrelated change must not discard text that is being typed.
      const value = `${getValue(profile) ?? ""}`;
      if (value !== renderedValue || !control.matches(":focus")) control.value = value;
      renderedValue = value;
    });
    return buildElement("label", { className }, label, control);
  }

  const name = buildElement("input", { required: true, maxLength: 40 });
  const age = buildElement("input", { type: "number", min: "1", max: "17", required: true });
  const suggestionText = buildElement("span");
  const applyAgeLimits = () =>
    updateProfile((stored) => Object.assign(stored, getAgeLimits(stored.age)));
  const applyButton = buildElement("button", { onclick: applyAgeLimits }, "Use suggested limits");
  const suggestion = buildParagraph("notice suggestion", suggestionText, applyButton);
  const removeProfile = () =>
    confirm(`Remove ${name.value}’s profile?`) &&
    updateSettings((settings) => {
      settings.profiles = settings.profiles.filter((profile) => profile.id !== id);
      settings.watching = settings.watching.filter((other) => other !== id);
    });
  /** @param {TitleException} exception */
  function buildExceptionRow(exception) {
    const isOther = (/** @type {TitleException} */ other) =>
      JSON.stringify(other) !== JSON.stringify(exception);
    const onclick = () =>
      updateProfile((stored) => (stored.exceptions = stored.exceptions.filter(isOther)));
    const { allow, title, imdbId } = exception;
    const verb = buildElement("strong", {}, allow ? "Allowed: " : "Blocked: ");
    const text = buildElement("span", {}, verb, title, allow && !imdbId && " · one listing only");
    return buildElement("li", {}, text, buildElement("button", { onclick }, "Undo"));
  }
  const exceptionList = buildElement("ul", { className: "list" });

  const nameField = bindControl(
    "Name",
    name,
    (profile) => profile.name,
    (stored, value, others) => (stored.name = parseProfileName(value, others)),
    "grow",
  );
  const ageField = bindControl(
    "Age",
    age,
    (profile) => profile.age,
    (stored, value) => (stored.age = Number(value)),
  );
  const removeButton = buildElement("button", { onclick: removeProfile }, "Remove");
  const selectFields = SELECT_FIELDS.map(({ label, choices, getValue, setValue }) => {
    const options = Object.entries(choices).map(([value, text]) => new Option(text, value));
    return bindControl(label, buildElement("select", {}, ...options), getValue, setValue);
  });
  const hint = "With any topic limit, a title whose topics are not known counts as not checked.";
  const element = buildElement(
    "div",
    { className: "profile", role: "group" },
    buildElement("div", { className: "row" }, nameField, ageField, removeButton),
    errorMessage,
    suggestion,
    buildElement("div", { className: "grid" }, ...selectFields),
    buildParagraph("hint", hint),
    exceptionList,
  );

  /** @param {Profile} profile */
  function renderProfile(profile) {
    element.ariaLabel = profile.name;
    for (const render of renderers) render(profile);
    const suggested = describeLimits(getAgeLimits(profile.age));
    suggestion.hidden = suggested === describeLimits(profile);
    suggestionText.textContent = `Suggested for age ${profile.age}: ${suggested}.`;
    exceptionList.replaceChildren(...profile.exceptions.map(buildExceptionRow));
  }
  return { element, renderProfile };
}
