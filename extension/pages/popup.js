import { RATINGS } from "../lib/scale.js";
import { updateSettings, loadSettings, getActiveProfiles, watchSettings } from "../lib/settings.js";
import { promptForPin, getById } from "./forms.js";
import { lockPages } from "./lock.js";
import { watchPageSummary } from "./page-summary.js";
import { buildPrivateWindowNotice } from "./private-windows.js";
import { buildSearchBox } from "./search-box.js";

/** @param {Settings} settings */
function renderProfiles(settings) {
  const { profiles, watching, pin } = settings;
  const container = getById("profiles");
  const focusedIndex = [...container.children].findIndex((chip) => chip.matches(":focus"));
  /** @param {string} name @param {boolean} pressed @param {string[]} nextIds */
  function buildChip(name, pressed, nextIds, index = 0) {
    async function onclick() {
      // Adding a child only tightens the limits, so it needs no PIN.
      if (pin && watching.some((id) => !nextIds.includes(id)))
        await promptForPin(getById("unlock"));
      getById("unlock").hidden = true;
      container.querySelectorAll("button")[index].focus();
      await updateSettings((stored) => (stored.watching = nextIds));
    }
    return buildElement("button", { ariaPressed: `${pressed}`, onclick }, name);
  }
  const linkProperties = { className: "button", href: "options.html", target: "_blank" };
  container.replaceChildren(
    buildChip("Grown-ups", !watching.length, []),
    ...profiles.map(({ id, name }, i) => {
      const others = watching.filter((other) => other !== id);
      const pressed = watching.includes(id);
      return buildChip(name, pressed, pressed ? others : [...others, id], i + 1);
    }),
    profiles.length ? "" : buildElement("a", linkProperties, "Add a child"),
  );
  container.querySelectorAll("button")[focusedIndex]?.focus();
  getById("lock").hidden = !pin;
  getById("private-windows").hidden = !watching.length;
  getById("limit").textContent = describeActiveLimits(settings);
}

/** @param {Settings} settings */
function describeActiveLimits(settings) {
  const activeProfiles = getActiveProfiles(settings);
  if (!activeProfiles.length) return "Badges only: nothing is blurred or hidden.";
  const limit = RATINGS.find((rating) => activeProfiles.some(({ limit }) => limit === rating));
  const topics = activeProfiles.some((profile) => Object.keys(profile.topics).length);
  const limits = `${limit}${topics ? ", with topic limits" : ""}.`;
  if (activeProfiles.length > 1)
    return `Watching together, so the strictest counts: up to ${limits}`;
  return `Up to ${limits}${settings.profiles.length > 1 ? " Add another child to watch together." : ""}`;
}

getById("search").append(buildSearchBox());
renderProfiles(await loadSettings());
watchSettings(renderProfiles);
watchPageSummary();
getById("lock").onclick = async () => {
  await lockPages();
  getById("limit").textContent = "Settings are locked.";
};
if (!(await chrome.extension.isAllowedIncognitoAccess()))
  getById("private-windows").append(await buildPrivateWindowNotice());
