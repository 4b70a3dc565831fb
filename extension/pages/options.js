import { hashPin } from "../lib/pin.js";
import {
  updateSettings,
  getHostPattern,
  loadSettings,
  parseOrigin,
  parseProfileName,
  watchSettings,
} from "../lib/settings.js";
import {
  promptForPin,
  getById,
  handleSubmit,
  requestHostPermission,
  buildServerForm,
} from "./forms.js";
import { enableAutoLock, lockPages } from "./lock.js";
import { buildPrivateWindowNotice } from "./private-windows.js";
import { createProfile, buildProfileForm } from "./profile-form.js";

const showOfficial = /** @type {HTMLInputElement} */ (getById("show-official"));
/** By profile id. Forms are updated in place, to keep the focus.
 * @type {Map<string, ReturnType<typeof buildProfileForm>>} */
const profileForms = new Map();

/** @param {Profile[]} profiles */
function renderProfiles(profiles) {
  for (const [id, { element }] of profileForms) {
    if (profiles.some((profile) => profile.id === id)) continue;
    element.remove();
    profileForms.delete(id);
  }
  for (const profile of profiles) {
    const form = profileForms.get(profile.id) ?? buildProfileForm(profile.id);
    profileForms.set(profile.id, form);
    form.renderProfile(profile);
    if (!form.element.isConnected) getById("profiles").append(form.element);
  }
}

/** @param {Settings} settings */
function renderSettings(settings) {
  renderProfiles(settings.profiles);
  const rows = settings.jellyfin.map((address) => {
    const button = buildElement("button", { onclick: () => removeJellyfin(address) }, "Remove");
    return buildElement("li", {}, address, button);
  });
  getById("jellyfins").replaceChildren(...rows);
  getById("remove-pin").hidden = getById("lock").hidden = !settings.pin;
  getById("forget-picks").hidden = !Object.keys(settings.picks).length;
  showOfficial.checked = settings.showOfficial;
}

/** @param {string} address */
async function removeJellyfin(address) {
  const { server, jellyfin } = await updateSettings(
    (settings) => (settings.jellyfin = settings.jellyfin.filter((other) => other !== address)),
  );
  await callWorker("registerJellyfin", {});
  const builtIn = chrome.runtime.getManifest().host_permissions ?? [];
  const requiredPatterns = [...builtIn, ...[server, ...jellyfin].map(getHostPattern)];
  const pattern = getHostPattern(address);
  if (!requiredPatterns.includes(pattern)) await chrome.permissions.remove({ origins: [pattern] });
}

if ((await loadSettings()).pin) await promptForPin(getById("unlock"));
const initial = await loadSettings();
const announcePin = enableAutoLock(initial);
renderSettings(initial);
watchSettings(renderSettings);
getById("server").append(buildServerForm(initial.server));
getById("private-windows").append(await buildPrivateWindowNotice());

getById("lock").onclick = lockPages;
showOfficial.onchange = () =>
  updateSettings((settings) => (settings.showOfficial = showOfficial.checked));
getById("remove-pin").onclick = async () => {
  await updateSettings((settings) => (settings.pin = null));
  location.reload();
};

handleSubmit(getById("add-child"), async ({ child, age }, form) => {
  let name = "";
  await updateSettings(({ profiles }) => {
    name = parseProfileName(child, profiles);
    profiles.push(createProfile(name, Number(age)));
  });
  form.reset();
  return `Added. Choose ${name} from Matinee’s toolbar button to apply the limits.`;
});

handleSubmit(getById("pin"), async ({ pin, again }, form) => {
  if (pin !== again) throw new Error("The two PINs differ.");
  const hashedPin = await hashPin(pin);
  announcePin(hashedPin);
  await updateSettings((settings) => (settings.pin = hashedPin));
  form.reset();
  return "The PIN is set.";
});

handleSubmit(getById("add-jellyfin"), async ({ address }, form) => {
  const origin = parseOrigin(address);
  await requestHostPermission(origin);
  await updateSettings(
    (settings) => (settings.jellyfin = [...new Set([...settings.jellyfin, origin])]),
  );
  await callWorker("registerJellyfin", {});
  form.reset();
  return "Added. Reload Jellyfin to see the badges.";
});

handleSubmit(getById("forget"), async () => {
  await callWorker("clearStores", {});
  return "Forgotten. Your picks and exceptions are kept.";
});

getById("forget-picks").onclick = async () => {
  const pickCount = Object.keys((await loadSettings()).picks).length;
  if (confirm(`Forget which title you picked among namesakes, for ${pickCount} listing(s)?`))
    await updateSettings((settings) => (settings.picks = {}));
};

getById("settings").hidden = false;
