// The grid's contents, with undo. Line 0 is the header, and the last line is always an empty one to type in.
const MOST_UNDOS = 200;
const LEAST_COLUMNS = 3;

const isBlank = (line) => line.cells.every((cell) => !cell.trim());

export class Cells extends EventTarget {
  #past = [];
  #future = [];

  constructor(grid) {
    super();
    this.#settle(Cells.linesOf(grid));
  }

  static linesOf({ header, rows, comments = {} }) {
    const headings = header.length ? header : Array(LEAST_COLUMNS).fill("");
    return [{ cells: headings }, ...rows.map((cells, index) => ({ cells, comments: comments[index] }))];
  }

  get width() {
    return this.lines[0].cells.length;
  }

  get isEmpty() {
    return this.lines.every(isBlank);
  }

  at(row, column) {
    return this.lines[row]?.cells[column] ?? "";
  }

  // As the server takes it: empty rows are not rows.
  toJSON() {
    const rows = this.filled.slice(1).map((row) => this.lines[row]);
    const comments = rows.flatMap((line, index) => (line.comments ? [[index, line.comments]] : []));
    return { header: this.lines[0].cells, rows: rows.map((line) => line.cells), comments: Object.fromEntries(comments) };
  }

  // Lines are never altered, only replaced, so each step of the history shares most of them.
  change(lines) {
    this.#past = [...this.#past.slice(1 - MOST_UNDOS), this.lines];
    this.#future = [];
    this.#settle(lines);
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  // Grows to fit the block.
  write(top, left, block) {
    const lines = [...this.lines];
    block.forEach((texts, offset) => {
      const line = lines[top + offset] ?? { cells: [] };
      const cells = Array.from({ length: Math.max(line.cells.length, left + texts.length) }, (_, column) =>
        column >= left && column < left + texts.length ? texts[column - left] : (line.cells[column] ?? ""),
      );
      lines[top + offset] = { ...line, cells };
    });
    this.change(lines);
  }

  spliceRows(top, count, ...rows) {
    this.change(this.lines.toSpliced(top, count, ...rows.map((cells) => ({ cells }))));
  }

  spliceColumns(left, count, ...texts) {
    this.change(this.lines.map((line) => ({ ...line, cells: line.cells.toSpliced(left, count, ...texts) })));
  }

  moveRow(from, to) {
    this.change(this.lines.toSpliced(from, 1).toSpliced(to, 0, this.lines[from]));
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.lines);
    this.#settle(from.pop());
  }

  #settle(lines) {
    const width = lines.reduce((widest, line) => Math.max(widest, line.cells.length), 1);
    const padded = (line) => ({ ...line, cells: Array.from({ length: width }, (_, column) => line.cells[column] ?? "") });
    this.lines = lines.map((line) => (line.cells.length === width ? line : padded(line)));
    if (this.lines.length === 1 || !isBlank(this.lines.at(-1))) this.lines.push(padded({ cells: [] }));
    // The line of each row number, and the number of each line that has one.
    this.filled = this.lines.flatMap((line, row) => (row && isBlank(line) ? [] : [row]));
    this.numbers = new Map(this.filled.map((row, number) => [row, number]));
    this.dispatchEvent(new Event("change"));
  }
}
