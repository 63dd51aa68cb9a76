// What menus and shortcuts do to the selection.
export function commandsFor(cells, view) {
  const block = (text) => {
    const { top, left, height, width } = view.range;
    return Array.from({ length: height }, (_, row) => Array.from({ length: width }, (_, column) => text(top + row, left + column)));
  };
  const fill = (text) => cells.write(view.range.top, view.range.left, block(text));

  function insertRow(row) {
    cells.spliceRows(Math.max(1, row), 0, []);
    view.select({ row: Math.max(1, row), column: 0 });
  }

  function insertColumn(column) {
    cells.spliceColumns(column, 0, "");
    view.select({ row: 0, column });
  }

  function move(step) {
    const { top, bottom } = view.range;
    const neighbour = step < 0 ? top - 1 : bottom + 1;
    if (!top || neighbour < 1 || neighbour >= cells.lines.length - 1) return;
    const shifted = (place) => ({ ...place, row: place.row + step });
    cells.moveRow(neighbour, step < 0 ? bottom : top);
    view.select(shifted(view.active), shifted(view.anchor));
  }

  return {
    selected: () => block((row, column) => cells.at(row, column)),
    fill,
    clear: () => fill(() => ""),
    undo: () => cells.undo(),
    redo: () => cells.redo(),
    insertAbove: () => insertRow(view.range.top),
    insertBelow: () => insertRow(view.range.bottom + 1),
    insertLeft: () => insertColumn(view.range.left),
    insertRight: () => insertColumn(view.range.right + 1),
    moveUp: () => move(-1),
    moveDown: () => move(1),
    fillDown() {
      const { top, height } = view.range;
      const source = height > 1 ? top : top - 1;
      if (source > 0) fill((_, column) => cells.at(source, column));
    },
    deleteRows() {
      const top = Math.max(1, view.range.top);
      cells.spliceRows(top, view.range.bottom - top + 1);
      view.select({ row: top, column: view.active.column });
    },
    deleteColumns() {
      const { left, width } = view.range;
      cells.spliceColumns(left, width);
      view.select({ row: view.active.row, column: left });
    },
  };
}
