// Reordering rules by dragging. The arrows beside each rule do the same from the keyboard.
let dragged = null;
const clearMark = () => document.querySelector("[data-drop]")?.removeAttribute("data-drop");

document.addEventListener("dragstart", (event) => {
  if (!event.target.matches?.(".rule-grip")) return;
  dragged = event.target.closest(".rule-row");
  event.dataTransfer.effectAllowed = "move";
  event.dataTransfer.setData("text/plain", dragged.querySelector(".rule-name a").textContent);
  event.dataTransfer.setDragImage(dragged, 16, 24);
});

document.addEventListener("dragover", (event) => {
  clearMark();
  const row = event.target.closest?.(".rule-row");
  if (!dragged || !row || row === dragged) return;
  event.preventDefault();
  const { top, height } = row.getBoundingClientRect();
  row.dataset.drop = event.clientY < top + height / 2 ? "before" : "after";
});

document.addEventListener("drop", (event) => {
  const row = document.querySelector("[data-drop]");
  if (!row) return;
  event.preventDefault();
  htmx.ajax("POST", dragged.dataset.url, {
    source: dragged,
    target: "#rule-list",
    swap: "outerHTML",
    values: { action: row.dataset.drop, neighbour: row.dataset.key },
  });
});

document.addEventListener("dragend", () => {
  dragged = null;
  clearMark();
});
