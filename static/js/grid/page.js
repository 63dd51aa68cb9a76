// Ties the grid to its form, the clipboard, files, and the checks beside it.
import { Cells } from "./cells.js";
import * as clipboard from "./clipboard.js";
import { commandsFor } from "./commands.js";
import { listen } from "./input.js";
import { View } from "./view.js";

const CHECK_DELAY = 300;
const [form, sheet, editor, status, analysis, count, finder, chooser] = [
  "grid-form", "sheet", "cell-editor", "sheet-status", "analysis", "sheet-count", "sheet-find", "sheet-file",
].map((id) => document.getElementById(id));
const field = form.elements.grid;
const readOnly = sheet.ariaReadOnly === "true";
const cells = new Cells(JSON.parse(field.value));
const view = new View(sheet, cells, form.dataset.kind === "table");
const commands = { ...commandsFor(cells, view), chooseFile: () => chooser.click() };
let gaps = [];
let checking;

function say(text, tone = "") {
  status.textContent = text;
  status.className = `small ${tone}`;
}

function describe() {
  const { row, column } = view.active;
  const rows = cells.filled.length - 1;
  count.textContent = `${rows.toLocaleString("en")} row${rows === 1 ? "" : "s"}`;
  say(view.activeMark?.message ?? cells.at(row, column), view.activeMark?.tone);
}

function checkSoon(delay = CHECK_DELAY) {
  clearTimeout(checking);
  checking = setTimeout(() => analysis.dispatchEvent(new Event("check-grid")), delay);
}

function showMarks() {
  const found = JSON.parse(analysis.querySelector("[data-marks]")?.dataset.marks ?? "{}");
  const mark = (tone, message) => (key) => [`${key}`, { tone, message }];
  const overlaps = form.elements.policy?.value === "UNIQUE" ? (found.overlaps ?? []) : [];
  view.marks = new Map([
    ...(found.hidden_rows ?? []).map(mark("warn", "Earlier rows take all the inputs of this one.")),
    ...(found.impossible_rows ?? []).map(mark("warn", "No input passes all the cells of this row.")),
    ...overlaps.flatMap(({ rows, description }) => rows.map(mark("bad", `Rows ${rows.join(" and ")} both match ${description}.`))),
    ...(found.errors ?? []).map(({ row, column, message }) => mark("bad", message)(column ? `${row}:${column}` : row)),
  ]);
  gaps = found.gaps ?? [];
  view.draw();
  if (view.activeMark || !status.matches(".good, .refused")) describe();
}

function visit(row, column) {
  view.select({ row, column });
  sheet.focus();
}

async function load(file) {
  const body = new FormData(form);
  body.set("grid", JSON.stringify({ header: cells.lines[0].cells, rows: [] }));
  body.set("file", file);
  say(`Reading ${file.name}…`);
  const failure = { error: `${file.name} could not be sent. It may be too large.` };
  const found = await fetch(form.dataset.import, { method: "POST", body }).then((answer) => answer.json()).catch(() => failure);
  if (!found.header) return say(found.error.message ?? found.error, "bad refused");
  cells.change(Cells.linesOf(found));
  visit(1, 0);
  const guess = found.guessed && ` No heading said THEN, so the last column, ${found.guessed}, is taken as the result.`;
  say(`${file.name} has replaced the cells.${guess} Check the headings, then save.`, "good");
}

function paste(text) {
  const rows = clipboard.parse(text);
  const { top, left } = view.range;
  // A whole table: the server works out what its headings mean.
  if (rows.length > 1 && (cells.isEmpty || (!top && !left && rows[0].length >= cells.width))) {
    return load(new File([clipboard.asCsv(rows)], "The pasted table"));
  }
  if (rows.length === 1 && rows[0].length === 1) return commands.fill(() => rows[0][0]);
  const names = (heading) => heading.split(/[\s.]/).at(-1).toLowerCase();
  const repeatsHeader = top > 0 && rows[0].every((cell, column) => cell && names(cell) === names(cells.at(0, left + column)));
  const block = repeatsHeader && rows.length > 1 ? rows.slice(1) : rows;
  cells.write(top, left, block);
  view.select({ row: top, column: left }, { row: top + block.length - 1, column: left + block[0].length - 1 });
}

function findNext(step) {
  const wanted = finder.value.trim().toLowerCase();
  const total = cells.lines.length * cells.width;
  const start = view.active.row * cells.width + view.active.column;
  for (let offset = step; wanted && offset < total + step; offset += 1) {
    const index = (start + offset) % total;
    const place = { row: Math.floor(index / cells.width), column: index % cells.width };
    if (cells.at(place.row, place.column).toLowerCase().includes(wanted)) return view.select(place);
  }
  if (wanted) say(`No cell holds “${finder.value.trim()}”.`);
}

listen({ cells, view, editor, commands, readOnly });
view.addEventListener("select", describe);
cells.addEventListener("change", () => {
  field.value = JSON.stringify(cells);
  field.dispatchEvent(new Event("input", { bubbles: true }));
  describe();
});
form.addEventListener("input", () => checkSoon());
new MutationObserver(showMarks).observe(analysis, { childList: true });
finder.addEventListener("input", () => findNext(0));
finder.addEventListener("keydown", ({ key }) => key === "Enter" && findNext(1));
chooser.addEventListener("change", async () => {
  await load(chooser.files[0]);
  chooser.value = "";
});

for (const type of ["copy", "cut", "paste"]) {
  document.addEventListener(type, (event) => {
    if (document.activeElement !== sheet || (readOnly && type !== "copy")) return;
    event.preventDefault();
    if (type === "paste") return paste(event.clipboardData.getData("text/plain"));
    event.clipboardData.setData("text/plain", clipboard.format(commands.selected()));
    if (type === "cut") commands.clear();
  });
}

document.querySelector(".grid-page").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.do) {
    button.closest("[popover]")?.hidePopover();
    commands[button.dataset.do]();
    sheet.focus();
  } else if (button?.dataset.row) {
    visit(cells.filled[button.dataset.row] ?? 0, (button.dataset.column ?? 1) - 1);
  } else if (button?.dataset.fill) {
    const row = cells.filled.at(-1) + 1;
    const filler = gaps[button.dataset.fill].cells;
    button.remove();
    cells.spliceRows(row, 0, filler);
    visit(row, filler.findIndex((_, column) => view.roleOf(column) === "THEN"));
  }
});

const linked = Number(location.hash.match(/^#row-(\d+)$/)?.[1]);
if (linked) visit(linked, 0);
else view.select({ row: cells.isEmpty ? 0 : 1, column: 0 });
checkSoon(0);
