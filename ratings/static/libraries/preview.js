// Keeps the selection count current, and saves a changed selection before following a page link.
const form = document.getElementById("selection");
const count = document.getElementById("selected-count");

if (form && count) {
  const selectAll = document.getElementById("select-all");
  const boxes = [...form.querySelectorAll("[name=selected]")];

  const updateCount = () => {
    const difference = boxes.reduce((sum, box) => sum + box.checked - box.defaultChecked, 0);
    count.textContent = (Number(count.dataset.count) + difference).toLocaleString("en");
    selectAll.checked = boxes.length > 0 && boxes.every((box) => box.checked);
  };
  form.addEventListener("change", (event) => {
    if (event.target === selectAll) for (const box of boxes) box.checked = selectAll.checked;
    updateCount();
  });
  updateCount();

  for (const link of document.querySelectorAll('.library a[href^="?"]')) {
    link.addEventListener("click", (event) => {
      if (boxes.every((box) => box.checked === box.defaultChecked)) return;
      event.preventDefault();
      form.setAttribute("action", link.href);
      form.requestSubmit(form.querySelector("[value=select]"));
    });
  }
}
