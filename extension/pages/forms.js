import { verifyPin } from "../lib/pin.js";
import { updateSettings, getHostPattern, parseOrigin } from "../lib/settings.js";

/** @param {string} id */
export const getById = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Runs `handler` on submit, and displays its result or error.
 * @param {HTMLElement} element
 * @param {(fields: Record<string, string>, form: HTMLFormElement) => Promise<string | void>} handler */
export function handleSubmit(element, handler) {
  const form = /** @type {HTMLFormElement} */ (element);
  const status = form.appendChild(buildElement("p", { role: "status" }));
  /** @param {string} className @param {string} textContent */
  const showStatus = (className, textContent) => Object.assign(status, { className, textContent });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const fields = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
    showStatus("hint", "One moment…");
    try {
      showStatus("good", (await handler(fields, form)) ?? "");
    } catch (error) {
      showStatus("bad", /** @type {Error} */ (error).message);
    }
  });
  return form;
}

/** Call before any `await`: Firefox grants permissions only during a user gesture.
 * @param {string} address */
export async function requestHostPermission(address) {
  if (!(await chrome.permissions.request({ origins: [getHostPattern(address)] }))) {
    throw new Error("Matinee needs your browser’s permission to reach that address.");
  }
}

/** @param {string} label @param {HTMLInputElement} input @param {string} buttonText */
function buildSingleFieldForm(label, input, buttonText) {
  input.required = true;
  const field = buildElement("label", { className: "grow" }, label, input);
  const button = buildElement("button", { className: "primary" }, buttonText);
  return buildElement("form", { className: "row" }, field, button);
}

/** @param {string} currentServer */
export function buildServerForm(currentServer) {
  const input = buildElement("input", { name: "address", value: currentServer, spellcheck: false });
  const form = buildSingleFieldForm("Server address", input, "Test and save");
  return handleSubmit(form, async ({ address }) => {
    const server = parseOrigin(address);
    await requestHostPermission(server);
    await callWorker("testConnection", { server });
    await updateSettings((settings) => (settings.server = server));
    input.value = server;
    return "Connected. Matinee will use this server.";
  });
}

/** Shows a PIN form in `container`, and resolves when the correct PIN is entered.
 * @param {HTMLElement} container
 * @param {() => Promise<unknown>} [onVerified] Awaited first; the form shows its error. */
export function promptForPin(container, onVerified) {
  const properties = { name: "pin", type: "password", inputMode: "numeric", autocomplete: "off" };
  const input = buildElement("input", properties);
  const form = buildSingleFieldForm("Parent’s PIN", input, "Unlock");
  container.replaceChildren(form);
  container.hidden = false;
  input.focus();
  return new Promise((resolve) => {
    handleSubmit(form, async ({ pin }) => {
      form.reset();
      await verifyPin(pin);
      await onVerified?.();
      container.hidden = true;
      resolve(undefined);
    });
  });
}
