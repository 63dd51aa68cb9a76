// The two views of one rule. Whichever was edited last counts: the field `tree` is empty unless that is the builder.
// Each edit changes the tree at once, so nothing is lost to a slow server, which only draws it.
import { showText } from "./text.js";
import { add, find, moveUp, remove } from "./tree.js";

const PREFERRED_VIEW = "rulewright:rule-view";
const TYPING_PAUSE = 200;
const form = document.getElementById("rule");
const builder = document.getElementById("builder");
const { text: textField, tree: treeField } = form.elements;

const undo = document.getElementById("undo");
// The tree before each edit, and the field that was being typed in, since a run of keys is one edit.
const earlier = [];

let tree = null;
let edits = 0;
let sent = 0;
let drawn = -1;
let drawing = null;
let pause = 0;
let focusAfter = null;

// An answer that an edit has overtaken is dropped, and the next is asked for.
builder.addEventListener("htmx:before:swap", (event) => {
  if (sent !== edits) event.preventDefault();
});
builder.addEventListener("htmx:after:swap", () => {
  if (sent !== edits) return;
  const { dataset } = document.getElementById("drawing");
  drawn = sent;
  tree = JSON.parse(dataset.tree || "null");
  if (treeField.value || !textField.value.trim()) showText(textField, dataset.text);
  if (treeField.value) treeField.value = dataset.tree;
  // Morphing leaves alone what a person has touched, even where the server has since changed it.
  for (const select of builder.querySelectorAll("select")) select.value = select.querySelector("[selected]")?.value;
  for (const box of builder.querySelectorAll("[type=checkbox]")) box.checked = box.defaultChecked;
  if (focusAfter) builder.querySelector(focusAfter)?.focus();
  focusAfter = null;
});

async function drawUntilCurrent() {
  builder.ariaBusy = "true";
  do {
    sent = edits;
    const values = { tree: treeField.value, text: textField.value };
    await htmx.ajax("POST", builder.dataset.draw, { source: builder, target: builder, swap: "innerMorph", values });
  } while (sent !== edits);
  builder.ariaBusy = null;
}

function draw() {
  clearTimeout(pause);
  return (drawing ??= drawUntilCurrent().finally(() => (drawing = null)));
}

function remember(field) {
  if (!field || earlier.at(-1)?.field !== field) earlier.push({ field, tree: structuredClone(tree) });
}

function edited(wait = 0) {
  undo.hidden = !earlier.length;
  edits++;
  treeField.value = JSON.stringify(tree);
  treeField.dispatchEvent(new Event("input", { bubbles: true }));
  builder.ariaBusy = "true";
  clearTimeout(pause);
  pause = setTimeout(draw, wait);
}

async function show(view) {
  if (drawn !== edits && (view === "builder" || treeField.value)) await draw();
  // The server did not answer, and the other view would show an older rule.
  if (drawn !== edits && (view === "builder" ? !treeField.value : treeField.value)) return;
  // The text view has a history of its own.
  if (view === "text") earlier.length = 0;
  undo.hidden = !earlier.length;
  builder.hidden = view !== "builder";
  document.getElementById("text-view").hidden = view !== "text";
  for (const button of form.querySelectorAll("[data-view][aria-pressed]")) button.ariaPressed = button.dataset.view === view;
}

async function declare({ text, owner }) {
  await htmx.ajax("POST", form.dataset.declare, { source: document.body, swap: "none", values: { text, owner } });
  edits++;
  if (builder.hidden) return;
  // Read back from its text, the rule picks what is now declared.
  if (drawn === edits - 1) textField.dispatchEvent(new Event("input", { bubbles: true }));
  focusAfter = "#add-step button";
  draw();
}

const placeOf = (element) => find(tree, Number(element.closest("[data-part]").dataset.part));

builder.addEventListener("input", ({ target }) => {
  const { part } = placeOf(target);
  if (!part) return;
  const isTyped = !target.matches("select, [type=checkbox]");
  remember(isTyped && target);
  part[target.dataset.field] = target.type === "checkbox" ? target.checked : target.value.toWellFormed();
  edited(isTyped ? TYPING_PAUSE : 0);
});

builder.addEventListener("click", ({ target }) => {
  const button = target.closest("button:not([data-view])");
  if (!button) return;
  const { dataset } = button;
  if ("declares" in dataset) return declare({ text: dataset.declares, owner: dataset.owner });
  if ("cured" in dataset) {
    if (drawn !== edits) return;
    remember();
    undo.hidden = false;
    showText(textField, dataset.cured);
    textField.dispatchEvent(new Event("input", { bubbles: true }));
    focusAfter = `#${button.closest("[id]").id} :is(input, select)`;
    return draw();
  }
  const place = placeOf(button);
  if (!place.part) return;
  remember();
  if ("add" in dataset) {
    const id = add(tree, place.part, dataset.add, JSON.parse(dataset.new));
    focusAfter = `[data-part="${id}"] :is(input, select)`;
  } else if ("remove" in dataset) {
    remove(place);
    const adder = [...builder.querySelectorAll("[data-add]")].find((each) => placeOf(each).part?.[each.dataset.add] === place.list);
    const owner = `[data-part="${placeOf(adder).part.id}"]`;
    focusAfter = `${owner}[data-add], ${owner} [data-add="${adder.dataset.add}"]`;
  } else {
    moveUp(place);
    focusAfter = `#part-${place.part.id} :is(input, select)`;
  }
  edited();
});

undo.addEventListener("click", () => {
  ({ tree } = earlier.pop());
  if (!earlier.length) focusAfter = "#rule-name";
  edited();
});

textField.addEventListener("input", () => {
  edits++;
  tree = null;
  treeField.value = "";
});
form.addEventListener("rulewright:declare", ({ detail }) => declare(detail));
form.addEventListener("click", ({ target }) => {
  const view = target.closest("[data-view]")?.dataset.view;
  if (!view) return;
  localStorage.setItem(PREFERRED_VIEW, view);
  show(view);
});

if (treeField.value || !textField.value.trim()) await draw();
const preferred = treeField.value ? "builder" : (localStorage.getItem(PREFERRED_VIEW) ?? "builder");
await show(preferred);
if (!tree) await show("text");
else if (!tree.name && !builder.hidden) document.getElementById("rule-name").focus();
