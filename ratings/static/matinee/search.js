// Search as you type: fetches the form's target URL and replaces #results from the response.
const form = document.querySelector("#search");
const status = document.querySelector("#search-status");
let debounceTimer, abortController;

async function refreshResults() {
  clearTimeout(debounceTimer);
  abortController?.abort();
  const { signal } = (abortController = new AbortController());
  const url = new URL(form.action);
  url.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  const results = document.querySelector("#results");
  results.ariaBusy = "true";
  try {
    const html = await (await fetch(url, { signal })).text();
    const newResults = new DOMParser().parseFromString(html, "text/html").querySelector("#results");
    status.textContent = `${newResults.querySelectorAll(".ticket").length} titles shown`;
    results.replaceWith(newResults);
    history.replaceState(null, "", url);
  } catch {
    if (signal.aborted) return;
    // Clear stale results: they were not filtered by the current limits.
    status.textContent = "The server is not answering. Press Search to try again.";
    results.textContent = status.textContent;
    results.ariaBusy = "false";
  }
}

form?.addEventListener("input", () => {
  clearTimeout(debounceTimer);
  debounceTimer = setTimeout(refreshResults, 120);
});
form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  // On a touch screen, removing focus closes the keyboard that covers the results.
  if (matchMedia("(pointer: coarse)").matches) form.elements.q.blur();
  await refreshResults();
  document.querySelector("#results :is(.ticket, .empty)")?.scrollIntoView({ block: "nearest" });
});
