const form = document.querySelector("#rate");
const progress = document.querySelector("#progress");
const chosenFile = document.querySelector("#chosen-file");
const { file, text } = form.elements;

// Checking the size here saves uploading a file that the server would refuse.
function updateFileState() {
  chosenFile.hidden = !file.files.length;
  const maxBytes = Number(form.dataset.maxBytes);
  const tooLarge = file.files[0]?.size > maxBytes;
  const message = `A script may hold ${maxBytes / 1e6} MB. Give the film's subtitles, not the film.`;
  file.setCustomValidity(tooLarge ? message : "");
  file.reportValidity();
}

function clearFile() {
  file.value = "";
  updateFileState();
}

file.addEventListener("change", updateFileState);
chosenFile.querySelector("button").addEventListener("click", () => {
  clearFile();
  file.focus();
});
// The server prefers a file to text, so text that is entered later must replace the file.
text.addEventListener("input", clearFile);
// A file dropped outside the file input would otherwise replace the page.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const transfer = new DataTransfer();
  transfer.items.add(event.dataTransfer.files[0]);
  file.files = transfer.files;
  updateFileState();
});
form.addEventListener("submit", () => {
  progress.textContent = "Reading it… The first script after a start takes a few seconds.";
});
addEventListener("pageshow", () => {
  progress.textContent = "";
  updateFileState();
});
