// Shows that slow work is under way: polls [data-poll] elements, and marks a form as busy.

const POLL_INTERVAL_MS = 4000;

async function refreshPolledElements() {
  const elements = document.querySelectorAll("[data-poll]");
  if (!elements.length) return;
  if (!document.hidden) {
    const response = await fetch(location.href).catch(() => null);
    const page = new DOMParser().parseFromString(await response?.text(), "text/html");
    for (const element of elements) {
      const update = page.getElementById(element.id);
      // Replacing an element would discard the keyboard focus within it.
      if (update && !element.contains(document.activeElement)) element.replaceWith(update);
    }
    // An error or sign-in page lacks the elements, so their figures are out of date.
    for (const notice of document.querySelectorAll("[data-poll-error]")) {
      notice.hidden = Boolean(page.getElementById(elements[0].id));
    }
  }
  setTimeout(refreshPolledElements, POLL_INTERVAL_MS);
}

setTimeout(refreshPolledElements, POLL_INTERVAL_MS);

// Links to a source's settings name its <details> element.
document.getElementById(location.hash.slice(1))?.closest("details")?.setAttribute("open", "");

document.addEventListener("submit", ({ target, submitter }) => {
  if (!target.dataset.busyText || !submitter) return;
  const label = submitter.textContent;
  // Deferred, since a disabled button's value is not submitted.
  setTimeout(() => Object.assign(submitter, { disabled: true, textContent: target.dataset.busyText }));
  addEventListener("pageshow", () => Object.assign(submitter, { disabled: false, textContent: label }));
});
