// Cells as spreadsheets put them on the clipboard: tabs between them, and quotes around one with a line break.
const CELL = /"((?:[^"]|"")*[\t\n](?:[^"]|"")*)"(?=[\t\n]|$)|[^\t\n]*/y;

export function parse(text) {
  const source = text.replace(/\r\n?/g, "\n").replace(/\n$/, "");
  const rows = [[]];
  for (let at = 0; at <= source.length; at = CELL.lastIndex + 1) {
    CELL.lastIndex = at;
    const [whole, quoted] = CELL.exec(source);
    rows.at(-1).push((quoted?.replaceAll('""', '"').replace(/\s+/g, " ") ?? whole).trim());
    if (source[CELL.lastIndex] === "\n") rows.push([]);
  }
  return rows;
}

export const format = (rows) => rows.map((cells) => cells.join("\t")).join("\n");

export function asCsv(rows) {
  const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
  return `sep=,\n${rows.map((cells) => cells.map(quoted).join(",")).join("\n")}`;
}
