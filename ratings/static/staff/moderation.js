// Keyboard shortcuts, and in-page script navigation that preserves unsent form input.

const FORM_CONTROLS = "textarea, select, input, details form button";

function moveRowFocus(offset) {
  const rows = [...document.querySelectorAll("[data-row]")];
  rows[Math.max(rows.indexOf(document.activeElement) + offset, 0)]?.focus();
}

function activateShortcut(target) {
  if (target.matches("a")) return target.click();
  if (!target.matches("details")) return target.focus();
  target.open = true;
  target.querySelector("input:not([type=hidden]), select").focus();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    const summary = event.target.closest("details")?.querySelector("summary");
    return summary ? summary.focus() : event.target.blur();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches(FORM_CONTROLS)) return;
  if (event.key === "j" || event.key === "k") return moveRowFocus(event.key === "j" ? 1 : -1);
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (target) {
    event.preventDefault();
    activateShortcut(target);
  }
});

async function loadViewer(url) {
  const response = await fetch(url).catch(() => null);
  const page = new DOMParser().parseFromString(await response?.text(), "text/html");
  const viewer = page.getElementById("script-viewer");
  // Signed out or offline: fall back to a full navigation, which shows the error.
  if (!viewer) return location.assign(url);
  document.getElementById("script-viewer").replaceWith(viewer);
  const anchor = document.getElementById(url.hash.slice(1));
  anchor.tabIndex = -1;
  anchor.focus({ preventScroll: true });
  anchor.scrollIntoView({ block: "center" });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("#script-viewer a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  loadViewer(new URL(link.href));
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches("#script-viewer [role=search]")) return;
  event.preventDefault();
  const url = new URL(event.target.action);
  url.search = new URLSearchParams(new FormData(event.target));
  loadViewer(url);
});
