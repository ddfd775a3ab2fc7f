// The page of a test's data. Nothing is saved until Save.
import { on, onRequest, succeeded } from "./events.js";
import { draw, goTo } from "./rows/drawing.js";
import { addColumn, addRow, grid, isBlank, removeColumn, saved, takeCells, takeTable } from "./rows/model.js";

const [form, reader, table, notice, file] = ["data", "reader", "grid", "notice", "file"].map((id) => document.getElementById(id));
const BOX = "#grid:not([data-read-only]) :is(input, textarea)";
const placeOf = ({ dataset }) => [Number(dataset.row), Number(dataset.column)];
let isEdited = false;
// What the server is asked to read next, and what to do with the cells.
let reading;

function edited() {
  isEdited = true;
  document.getElementById("save-state").textContent = "Not saved yet";
}

function read(fields, take) {
  reading = { fields, take };
  reader.requestSubmit();
}

on("input", "#data .variables", edited);
on("input", BOX, (box) => {
  const [row, column] = placeOf(box);
  (row < 0 ? grid.columns : grid.rows[row].cells)[column] = box.value;
  edited();
});
on("click", "#add-row", () => {
  addRow();
  goTo(grid.rows.length - 1, 0);
});
on("click", "#add-column", () => goTo(-1, addColumn()));
on("click", "#grid button", (button) => {
  const [row, column] = placeOf(button);
  if (row < 0) removeColumn(column);
  else grid.rows.splice(row, 1);
  edited();
  goTo(row, Math.max(0, column));
});
on("click", "[data-turn-page]", (button) => draw(Number(button.dataset.turnPage)));

// Enter and the arrows go to another row, as in a spreadsheet. Enter stops here, or it would save the page.
table.addEventListener("keydown", (event) => {
  const { key, target: box } = event;
  if (event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing || !box.matches("input, textarea")) return;
  // In a cell of several lines the arrows move the cursor, until it is at an end.
  const isOneLine = box.scrollHeight < 2.5 * parseFloat(getComputedStyle(box).lineHeight);
  const isUp = key === "ArrowUp" && (isOneLine || box.selectionEnd === 0);
  const isDown = key === "Enter" || (key === "ArrowDown" && (isOneLine || box.selectionStart === box.value.length));
  if (!isUp && !isDown) return;
  event.preventDefault();
  event.stopPropagation();
  const [row, column] = placeOf(box);
  if (key === "Enter" && row === grid.rows.length - 1 && box.matches(BOX)) addRow();
  goTo(isUp ? Math.max(-1, row - 1) : row + 1, column);
});

on("paste", BOX, (box, event) => {
  const text = event.clipboardData.getData("text/plain");
  const single = text.replace(/\r?\n$/, "");
  const [row, column] = placeOf(box);
  if (/[\t\n]/.test(single)) {
    const hasNames = row < 0 || isBlank();
    const take = (cells) => (hasNames ? takeTable(cells, false) : takeCells(cells, row, column));
    read({ text, loose: hasNames ? "" : "1" }, take);
  } else if (single !== text) {
    // A spreadsheet ends even one cell with a line break.
    document.execCommand("insertText", false, single);
  } else return;
  event.preventDefault();
});
on("click", "#choose-file", () => file.click());
on("change", "#file", () => {
  const replaces = document.getElementById("incoming").value === "replace";
  if (file.files[0]) read({ file: file.files[0] }, (cells) => takeTable(cells, replaces));
  file.value = "";
});

onRequest("config:request", (ctx) => {
  ctx.take = reading?.take;
  const fields = ctx.sourceElement === reader ? reading.fields : { base: saved, grid: JSON.stringify(grid) };
  if ([form, reader].includes(ctx.sourceElement)) for (const entry of Object.entries(fields)) ctx.request.body.set(...entry);
});
onRequest("after:request", (ctx) => {
  if (ctx.sourceElement === form && succeeded(ctx)) isEdited = false;
});
onRequest("after:swap", (ctx) => {
  if (ctx.target !== notice) return;
  const cells = document.getElementById("read-cells");
  if (!cells) return notice.focus();
  const [row, column] = document.activeElement.matches(BOX) ? placeOf(document.activeElement) : [0, 0];
  ctx.take(JSON.parse(cells.textContent));
  cells.remove();
  edited();
  goTo(row, column);
});
addEventListener("beforeunload", (event) => isEdited && event.preventDefault());

draw();
