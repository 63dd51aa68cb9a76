// Draws the lines that are in sight, and keeps the selection.
const ROW_HEIGHT = 30;
const SPARE_ROWS = 8;
const MEASURED_LINES = 200;
const ROLE = /^(IF|THEN)\s+|^NOTES?$/i;
const OWNER = /\p{L}[\p{L}\d_]*\./gu;

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

function element(role, className = "") {
  const made = Object.assign(document.createElement("div"), { className });
  made.setAttribute("role", role);
  return made;
}

export class View extends EventTarget {
  active = { row: 0, column: 0 };
  anchor = this.active;
  // Tones and messages by "row" or "row:column", where rows go by their numbers.
  marks = new Map();
  #head = element("rowgroup", "sheet-head");
  #body = element("rowgroup");
  // Where all headings speak of one fact, its name is left out of them to make room.
  #owner = "";

  constructor(sheet, cells, isTable) {
    super();
    Object.assign(this, { sheet, cells, isTable, window: sheet.parentElement });
    sheet.style.setProperty("--row", `${ROW_HEIGHT}px`);
    sheet.append(this.#head, this.#body);
    cells.addEventListener("change", () => this.#fit());
    this.window.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.window);
    this.#fit();
  }

  get range() {
    const [top, bottom] = [this.anchor.row, this.active.row].sort((a, b) => a - b);
    const [left, right] = [this.anchor.column, this.active.column].sort((a, b) => a - b);
    return { top, bottom, left, right, height: bottom - top + 1, width: right - left + 1 };
  }

  get pageRows() {
    return Math.max(1, Math.floor(this.window.clientHeight / ROW_HEIGHT) - 2);
  }

  get activeCell() {
    return this.sheet.querySelector(".active");
  }

  get activeMark() {
    const number = this.cells.numbers.get(this.active.row);
    return this.marks.get(`${number}:${this.active.column + 1}`) ?? this.marks.get(`${number}`);
  }

  roleOf(column) {
    return this.isTable ? (this.cells.at(0, column).match(ROLE)?.[0].trim().toUpperCase() ?? "") : "";
  }

  select(place, anchor = place) {
    this.active = this.#inside(place);
    this.anchor = this.#inside(anchor);
    const top = this.active.row * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.window;
    if (this.active.row) this.window.scrollTop = clamp(scrollTop, top + ROW_HEIGHT - clientHeight, top - ROW_HEIGHT);
    this.draw();
    const { offsetLeft, offsetWidth, parentElement } = this.activeCell;
    const most = offsetLeft - parentElement.firstElementChild.offsetWidth;
    this.window.scrollLeft = Math.min(most, Math.max(this.window.scrollLeft, offsetLeft + offsetWidth - this.window.clientWidth));
    this.dispatchEvent(new Event("select"));
  }

  // Column -1 is that of the row numbers.
  placeOf(target) {
    const cell = target?.closest("#sheet [aria-colindex]");
    return cell && { row: cell.parentElement.ariaRowIndex - 1, column: cell.ariaColIndex - 2 };
  }

  draw() {
    const count = this.cells.lines.length;
    const first = clamp(Math.floor(this.window.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 1, count - 1);
    const last = Math.min(count, first + this.pageRows + 3 * SPARE_ROWS);
    this.#body.style.paddingTop = `${(first - 1) * ROW_HEIGHT}px`;
    this.#body.style.height = `${(count - 1) * ROW_HEIGHT}px`;
    this.#fill(this.#head, 0, 1);
    this.#fill(this.#body, first, last);
    if (this.activeCell) this.sheet.setAttribute("aria-activedescendant", this.activeCell.id);
    else this.sheet.removeAttribute("aria-activedescendant");
  }

  #inside({ row, column }) {
    return { row: clamp(row, 0, this.cells.lines.length - 1), column: clamp(column, 0, this.cells.width - 1) };
  }

  #fit() {
    const [{ cells: headings }, ...sample] = this.cells.lines.slice(0, MEASURED_LINES);
    const owners = new Set(this.isTable ? headings.flatMap((heading) => heading.match(OWNER) ?? []) : []);
    this.#owner = owners.size === 1 ? [...owners][0] : "";
    const widths = headings.map((heading, column) => {
      const lengths = sample.map((line) => line.cells[column].length);
      return clamp(Math.max(heading.replace(this.#owner, "").length + 1, ...lengths) + 3, 10, 44);
    });
    this.sheet.style.setProperty("--columns", widths.map((width) => `minmax(${width * 0.92}ch, ${width}fr)`).join(" "));
    this.sheet.ariaRowCount = this.cells.lines.length;
    this.sheet.ariaColCount = this.cells.width + 1;
    [this.active, this.anchor] = [this.#inside(this.active), this.#inside(this.anchor)];
    this.draw();
  }

  // Elements are reused, so that the one under the pointer lasts from the first click to the second.
  #fill(group, first, last) {
    const resize = (parent, count, role) => {
      while (parent.children.length > count) parent.lastElementChild.remove();
      while (parent.children.length < count) parent.append(element(role(parent.children.length)));
      return [...parent.children];
    };
    const range = this.range;
    resize(group, last - first, () => "row").forEach((line, offset) => {
      const row = first + offset;
      const number = this.cells.numbers.get(row);
      const role = (index) => (row ? (index ? "gridcell" : "rowheader") : "columnheader");
      const [label, ...cells] = resize(line, this.cells.width + 1, role);
      line.ariaRowIndex = row + 1;
      label.ariaColIndex = 1;
      label.textContent = row ? (number ?? "+") : "#";
      label.className = `number ${this.marks.get(`${number}`)?.tone ?? ""}`;
      cells.forEach((cell, column) => this.#paint(cell, row, column, number, range));
    });
  }

  #paint(cell, row, column, number, { top, bottom, left, right }) {
    const role = this.roleOf(column);
    const text = this.cells.at(row, column);
    const mark = this.marks.get(`${number}:${column + 1}`);
    const placeholder = row ? (number && role === "IF" ? "any" : "") : this.#headingHint(column);
    cell.id = `cell-${row}-${column}`;
    cell.ariaColIndex = column + 2;
    cell.ariaSelected = row >= top && row <= bottom && column >= left && column <= right;
    cell.ariaInvalid = mark ? "true" : null;
    cell.textContent = text || placeholder;
    if (!row && role) {
      const part = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });
      const subject = text.slice(role.length).trim();
      const owner = subject.startsWith(this.#owner) ? this.#owner : "";
      cell.replaceChildren(part("b", role), " ", part("span", owner, "visually-hidden"), subject.slice(owner.length));
    }
    const isActive = row === this.active.row && column === this.active.column;
    const isFaint = !text || (role === "IF" && /^(any|-)$/i.test(text));
    const classes = [role.toLowerCase(), isFaint && "faint", role && text[0] === "=" && "formula", isActive && "active", mark?.tone];
    cell.className = classes.filter(Boolean).join(" ");
  }

  #headingHint(column) {
    if (!this.isTable) return "Member";
    return column < this.cells.width - 1 ? "IF what to test" : "THEN what to set";
  }
}
