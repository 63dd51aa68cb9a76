// The keyboard and the pointer, and the box in which one cell is typed.
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const WITH_CONTROL = { z: "undo", Z: "redo", y: "redo", d: "fillDown", Enter: "insertBelow", Delete: "deleteRows" };
const WITH_ALT = { ArrowUp: "moveUp", ArrowDown: "moveDown" };

export function listen({ cells, view, editor, commands, readOnly }) {
  const { sheet } = view;
  // Set while a cell is open. One opened by typing is left by the arrows too.
  let editing = null;
  let mayLeave = false;
  // Where a run of Tabs began and has got to. Enter returns to that column, a row further down.
  let tabbed = null;
  const startColumn = () => (tabbed?.row === view.active.row && tabbed.to === view.active.column ? tabbed.from : view.active.column);

  function open(text) {
    if (readOnly) return;
    view.select(view.active);
    const cell = view.activeCell.getBoundingClientRect();
    const frame = view.window.getBoundingClientRect();
    editing = { ...view.active, byTyping: text !== undefined && view.active.row > 0 };
    Object.assign(editor.style, {
      left: `${cell.left - frame.left + view.window.scrollLeft}px`,
      top: `${cell.top - frame.top + view.window.scrollTop}px`,
      width: `${cell.width}px`,
      height: `${cell.height}px`,
    });
    editor.value = text ?? cells.at(editing.row, editing.column);
    editor.ariaLabel = editing.row ? `${cells.at(0, editing.column)}, row ${editing.row}` : "Heading";
    if (editing.row) editor.removeAttribute("list");
    else editor.setAttribute("list", "headings");
    editor.hidden = false;
    editor.focus({ preventScroll: true });
  }

  function close(keep = true) {
    if (!editing) return;
    const { row, column } = editing;
    editing = null;
    if (document.activeElement === editor) sheet.focus({ preventScroll: true });
    editor.hidden = true;
    if (keep && editor.value.trim() !== cells.at(row, column)) cells.write(row, column, [[editor.value.trim()]]);
  }

  function go(row, column, extend = false) {
    tabbed = null;
    view.select({ row, column }, extend ? view.anchor : undefined);
  }

  // False past the first or last cell, where Tab leaves the grid.
  function tab(step) {
    const index = view.active.row * cells.width + view.active.column + step;
    if (index < 0 || index >= cells.lines.length * cells.width) return false;
    const from = Math.min(startColumn(), index % cells.width);
    go(Math.floor(index / cells.width), index % cells.width);
    tabbed = { row: view.active.row, from, to: view.active.column };
    return true;
  }

  function navigate({ key, shiftKey, ctrlKey, metaKey }) {
    const { row, column } = view.active;
    const far = ctrlKey || metaKey;
    const [lastRow, lastColumn] = [cells.filled.at(-1), cells.width - 1];
    if (key in STEPS) {
      const [down, right] = STEPS[key];
      const edge = [down ? (down > 0 ? lastRow : 1) : row, right ? (right > 0 ? lastColumn : 0) : column];
      go(...(far ? edge : [row + down, column + right]), shiftKey);
    } else if (key === "Home") go(far ? 1 : row, 0, shiftKey);
    else if (key === "End") go(far ? lastRow : row, lastColumn, shiftKey);
    else if (key === "PageUp") go(Math.max(1, row - view.pageRows), column, shiftKey);
    else if (key === "PageDown") go(row + view.pageRows, column, shiftKey);
    else if (key === "a" && far) view.select({ row: 0, column: 0 }, { row: lastRow, column: lastColumn });
    else return key === "Tab" && !mayLeave && tab(shiftKey ? -1 : 1);
    return true;
  }

  sheet.addEventListener("keydown", (event) => {
    const { key, altKey } = event;
    const control = (event.ctrlKey || event.metaKey) && !altKey;
    const erases = !control && (key === "Delete" || key === "Backspace");
    const command = erases ? "clear" : control ? WITH_CONTROL[key] : altKey && WITH_ALT[key];
    if (command && !readOnly) {
      event.preventDefault();
      commands[command]();
    } else if (navigate(event)) {
      event.preventDefault();
    } else if (key === "Enter" || key === "F2") {
      event.preventDefault();
      open();
    } else if (!control && !readOnly && (key.length === 1 || key === "Dead" || key === "Process")) {
      // The key itself then lands in the box.
      event.stopPropagation();
      open("");
    }
    if (key !== "Shift") mayLeave = key === "Escape";
  });

  editor.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event;
    if (event.isComposing) return;
    if (key === "s" && (event.ctrlKey || event.metaKey)) return close();
    if (!["Enter", "Tab", "Escape"].includes(key) && !(editing.byTyping && key in STEPS)) return;
    event.preventDefault();
    close(key !== "Escape");
    if (key === "Enter") go(view.active.row + (shiftKey ? -1 : 1), startColumn());
    else if (key !== "Escape") navigate(event);
  });
  editor.addEventListener("blur", () => document.hasFocus() && close());

  sheet.addEventListener("pointerdown", (event) => {
    const place = view.placeOf(event.target);
    if (!place || event.button) return;
    close();
    const again = place.row === view.active.row && place.column === view.active.column;
    const anchor = event.shiftKey ? view.anchor : place;
    if (place.column < 0) view.select(place, { row: anchor.row, column: cells.width });
    else view.select(place, anchor);
    // A finger has no double click: it opens a cell by tapping it again.
    sheet.onclick = again && event.pointerType === "touch" ? () => open() : null;
  });
  sheet.addEventListener("pointerover", (event) => {
    const place = event.buttons === 1 && event.pointerType === "mouse" && !editing && view.placeOf(event.target);
    if (place) view.select(place, view.anchor);
  });
  sheet.addEventListener("dblclick", (event) => view.placeOf(event.target) && open());
}
