// Draws one page of the table, so that ten thousand rows are as quick as ten.
import { addColumn, addRow, grid } from "./model.js";

const PAGE = 50;
const table = document.getElementById("grid");
const readOnly = "readOnly" in table.dataset;
let page = 0;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function placed(element, row, column) {
  Object.assign(element.dataset, { row, column });
  return element;
}

const remover = (ariaLabel, row, column) =>
  readOnly ? "" : placed(make("button", { type: "button", className: "icon", ariaLabel }, "✕"), row, column);

function heading(value, column) {
  const ariaLabel = `Name of column ${column + 1}`;
  const box = make("input", { type: "text", className: "mono", dir: "auto", placeholder: "Name", value, ariaLabel, readOnly });
  const tools = remover(`Remove column ${column + 1}`, -1, column);
  return make("th", { scope: "col" }, make("div", { className: "row" }, placed(box, -1, column), tools));
}

function line({ id, cells }, row) {
  const number = id ? make("a", { href: `${table.dataset.test}?row=${id}`, title: "Show this row in the test" }, row + 1) : row + 1;
  const boxes = cells.map((value, column) => {
    const name = grid.columns[column];
    const ariaLabel = `Row ${row + 1}, ${name || `column ${column + 1}`}`;
    const placeholder = value === null ? (grid.variables[name] ?? "No value") : "";
    return make("td", {}, placed(make("textarea", { rows: 1, dir: "auto", value: value ?? "", ariaLabel, placeholder, readOnly }), row, column));
  });
  const tools = make("td", { className: "remove" }, remover(`Remove row ${row + 1}`, row, -1));
  return make("tr", {}, make("th", { scope: "row", className: "number" }, number), ...boxes, tools);
}

export function draw(turnBy = 0) {
  // There is always somewhere to type or paste. The server leaves blank ones out.
  if (!grid.columns.length) addColumn();
  if (!grid.rows.length) addRow();
  const last = Math.ceil(grid.rows.length / PAGE) - 1;
  page = Math.max(0, Math.min(last, page + turnBy));
  const first = page * PAGE;
  const shown = grid.rows.slice(first, first + PAGE);
  const corner = make("th", { scope: "col", className: "number" }, "Row");
  const end = make("th", {}, make("span", { className: "unseen-label" }, "Remove"));
  table.tHead.replaceChildren(make("tr", {}, corner, ...grid.columns.map(heading), end));
  table.tBodies[0].replaceChildren(...shown.map((row, index) => line(row, first + index)));
  document.getElementById("range").textContent = last ? `Rows ${first + 1} to ${first + shown.length} of ${grid.rows.length}` : "";
  for (const button of document.querySelectorAll("[data-turn-page]")) button.hidden = !last;
}

/** Row -1 holds the names. */
export function goTo(row, column) {
  if (row >= 0) page = Math.floor(row / PAGE);
  draw();
  const [down, across] = [Math.min(row, grid.rows.length - 1), Math.min(column, grid.columns.length - 1)];
  table.querySelector(`:is(input, textarea)[data-row="${down}"][data-column="${across}"]`)?.focus();
}
