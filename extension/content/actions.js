const APPROVAL_POLL_MS = 300;
/** @type {Record<string, string>} */
const REPORT_KIND_NAMES = { too_low: "Too low", too_high: "Too high", wrong_film: "Wrong film" };

/** @typedef {(type: string, details?: object) => Promise<any>} SendAction */

/** Returns the worker's reply. If the action needs the PIN, waits for the PIN window.
 * @param {string} type @param {object} details @returns {Promise<any>} */
async function callWorker(type, details) {
  const { value, error } = await chrome.runtime.sendMessage({ type, ...details });
  if (error) throw new Error(error);
  if (!value?.requestId) return value;
  // Polled, because an open message channel does not survive a worker restart.
  let status = "pending";
  while (status === "pending") {
    await new Promise((resolve) => setTimeout(resolve, APPROVAL_POLL_MS));
    status = await callWorker("pollApproval", value).catch((error) => {
      if (!chrome.runtime?.id) throw error;
      return "pending";
    });
  }
  if (status !== "approved") throw new Error("That needs the PIN.");
}

/** Returns the result to show if the extension was updated or removed after page load.
 * @returns {LookupResult} */
function buildDisconnectedResult() {
  const answer = { status: "offline", reason: "Reload this page to reconnect." };
  return { answer: /** @type {Answer} */ (answer), expiresAt: Date.now() + 5000 };
}

/** Builds a button row with a status line. @param {string} heading */
function buildActionGroup(heading) {
  const status = buildElement("p", { role: "status" });
  const group = buildElement("div", { className: "group", role: "group", ariaLabel: heading });
  group.append(buildParagraph("aside", heading), status);
  /** @param {string} name @param {() => Promise<string | void> | void} handler */
  function addButton(name, handler, className = "") {
    const button = buildElement("button", { className }, name);
    button.addEventListener("click", async (event) => {
      // Site scripts can dispatch events in the open shadow root; ignore those.
      if (!event.isTrusted || status.ariaBusy) return;
      status.ariaBusy = "true";
      try {
        status.textContent = (await handler()) ?? "";
      } catch (error) {
        status.textContent = /** @type {Error} */ (error).message;
      }
      status.ariaBusy = null;
      matineeCard.updatePosition();
    });
    status.before(button);
    return button;
  }
  return { group, status, addButton };
}

/** @param {BadgeData} badgeData @param {SendAction} sendAction */
function buildCardActions(badgeData, sendAction) {
  const { answer, decision, view } = badgeData;
  return buildElement(
    "div",
    {},
    Boolean(answer.candidates?.length) && buildPickGroup(answer.candidates ?? [], sendAction),
    answer.film && buildReportGroup(badgeData, sendAction),
    decision && view && buildExceptionGroup(decision, view, sendAction),
  );
}

/** @param {Candidate[]} candidates @param {SendAction} sendAction */
function buildPickGroup(candidates, sendAction) {
  const { group, addButton } = buildActionGroup("Which one is it?");
  const names = candidates.map(formatCandidate);
  candidates.forEach(({ imdb_id }, i) => {
    const isDuplicate = names.indexOf(names[i]) !== names.lastIndexOf(names[i]);
    const name = isDuplicate ? `${names[i]} · ${imdb_id}` : names[i];
    addButton(name, () => sendAction("pickCandidate", { imdb_id, name }), "wide");
  });
  return group;
}

/** @param {LimitDecision} decision @param {ViewIdentity} view @param {SendAction} sendAction */
function buildExceptionGroup({ state, cause }, view, sendAction) {
  const { group, status, addButton } = buildActionGroup("For whoever is watching now");
  /** @param {boolean | null} allow */
  const bindException = (allow) => async () => {
    if (!(await sendAction("setException", { allow, view }))?.needsConfirmation) return;
    for (const button of group.querySelectorAll("button")) button.remove();
    const question = "It is blocked for a child who is watching. Remove that block too?";
    status.before(buildElement("p", {}, question));
    addButton("Keep the block", () => matineeCard.closePanel(), "primary").focus();
    addButton("Remove the block", () =>
      sendAction("setException", { allow, view, isConfirmed: true }),
    );
  };
  if (cause === "exception") addButton("Go by the limit", bindException(null));
  if (state !== "passed" && state !== "allowed") addButton("Allow", bindException(true));
  if (state !== "blocked") addButton("Block", bindException(false));
  return group;
}

/** @param {BadgeData} badgeData @param {SendAction} sendAction */
function buildReportGroup({ answer, decision, sentReportKind }, sendAction) {
  const { imdb_id } = answer.film ?? {};
  const heading = answer.rating ? "Not right?" : "Want an answer?";
  const { group, status, addButton } = buildActionGroup(heading);
  if (decision?.state === "unchecked" || canBeChecked(answer)) {
    addButton("Check this film", () =>
      sendAction("requestCheck", { imdb_id }).then(({ reason }) => reason ?? "Asked."),
    );
  }
  if (answer.picked) addButton("Pick again", () => sendAction("pickCandidate", { imdb_id: null }));
  if (sentReportKind) {
    status.textContent = formatSentReport(sentReportKind);
    return group;
  }
  const note = buildElement("textarea", {
    ariaLabel: "Note",
    placeholder: "Note (optional)",
    maxLength: 1000,
  });
  const kinds = answer.rating ? Object.keys(REPORT_KIND_NAMES) : ["wrong_film"];
  let kind = "";
  const kindButtons = kinds.map((buttonKind, index) =>
    addButton(REPORT_KIND_NAMES[buttonKind], () => {
      kind = buttonKind;
      kindButtons.forEach((button, i) => (button.ariaPressed = `${i === index}`));
      status.before(note, sendButton);
      note.focus();
    }),
  );
  const sendReport = async () => {
    await sendAction("sendReport", { imdb_id, kind, note: note.value });
    matineeCard.panel.focus();
    for (const control of [...kindButtons, note, sendButton]) control.remove();
    return formatSentReport(kind);
  };
  const sendButton = addButton("Send", sendReport, "primary");
  sendButton.remove();
  return group;
}

/** Returns true if the server has evidence left to read for the title. @param {Answer} answer */
function canBeChecked({ basis, coverage, status }) {
  if (coverage) return !coverage.is_representative;
  return basis ? !basis.includes("dialogue") : status !== "predicted";
}

/** @param {string} kind */
function formatSentReport(kind) {
  return `Thank you. Your flag, “${REPORT_KIND_NAMES[kind]}”, was sent to a moderator.`;
}
