// The table of variables.
import { on } from "../events.js";

const table = document.querySelector(".variables");
const changed = () => table.dispatchEvent(new Event("input", { bubbles: true }));

export const variableNames = () => [...table.querySelectorAll("input")].map(({ value }) => value.trim()).filter(Boolean);

export function addVariable(name) {
  if (variableNames().includes(name) || table.closest(":disabled")) return;
  const row = document.getElementById("new-variable").content.firstElementChild.cloneNode(true);
  row.querySelector("input").value = name;
  table.lastElementChild.before(row);
  row.querySelector(name ? "textarea" : "input").focus();
  changed();
}

on("click", "[data-add-variable]", (button) => addVariable(button.dataset.addVariable));
on("click", "[data-remove-variable]", (button) => {
  button.closest(".variable").remove();
  table.querySelector("[data-add-variable]").focus();
  changed();
});
on("change", "[name=variables-type]", (select) => {
  select.closest(".variable").querySelector("textarea").placeholder = select.selectedOptions[0].dataset.hint;
});
