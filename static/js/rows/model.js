// The table as it is being edited. A cell is text, or null where its row lacks that column.
export const saved = document.getElementById("saved-grid").textContent;
export const grid = JSON.parse(saved);

export function addRow() {
  grid.rows.push({ cells: grid.columns.map(() => "") });
}

export function addColumn(name = "", filler = "") {
  grid.columns.push(name);
  for (const row of grid.rows) row.cells.push(filler);
  return grid.columns.length - 1;
}

export function removeColumn(column) {
  grid.columns.splice(column, 1);
  for (const row of grid.rows) row.cells.splice(column, 1);
}

export const isBlank = () => !grid.columns.some(Boolean) && !grid.rows.some((row) => row.cells.some(Boolean));

/** Rows with names above them. Their columns are matched to the table's by name. */
export function takeTable({ columns, rows }, replaces) {
  if (replaces || isBlank()) Object.assign(grid, { columns: [], rows: [] });
  const places = [];
  for (const name of columns) {
    const found = grid.columns.findIndex((each, index) => each.trim() === name && !places.includes(index));
    places.push(found < 0 ? addColumn(name, null) : found);
  }
  for (const cells of rows) grid.rows.push({ cells: grid.columns.map((_, column) => cells[places.indexOf(column)] ?? null) });
}

/** Cells go down and across from this one, as in a spreadsheet. */
export function takeCells({ rows }, top, left) {
  const repeatsNames = rows.length > 1 && rows[0].every((text, index) => text && text.trim() === grid.columns[left + index]);
  rows.slice(repeatsNames ? 1 : 0).forEach((cells, down) => {
    while (grid.columns.length < left + cells.length) addColumn();
    if (grid.rows.length <= top + down) addRow();
    grid.rows[top + down].cells.splice(left, cells.length, ...cells);
  });
}
