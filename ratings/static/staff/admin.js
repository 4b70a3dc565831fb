// Django's film picker replaces a labelled <select> with inputs that have no accessible name.
addEventListener("DOMContentLoaded", () => {
  for (const select of document.querySelectorAll("select.admin-autocomplete")) {
    // Runs after the callback that renders the picker.
    django.jQuery(() => {
      const inputs = select.nextElementSibling.querySelectorAll("[role=combobox], [role=textbox]");
      for (const input of inputs) input.setAttribute("aria-label", select.labels[0].textContent);
    });
  }
});
