// The behaviour of menus, dialogs, rows of fields and growing text boxes.
import { on, onRequest, succeeded } from "./events.js";

const dialog = document.getElementById("dialog");

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu === except) continue;
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
}

/** Closes the dialog or the in-place form that holds the element. */
function close(element) {
  if (dialog.contains(element)) return dialog.close();
  const slot = element.closest(".slot");
  slot?.replaceChildren();
  document.getElementById(slot?.dataset.opener)?.focus({ preventScroll: true });
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest("a, button") ? null : target.closest(".menu"));
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());

// A panel that someone has opened or closed stays so through updates.
const toggled = new WeakSet();
on("click", "summary", (summary) => toggled.add(summary.parentElement));
htmx.registerExtension("keep-panels", {
  htmx_before_morph_attr: (element, { attrName }) => attrName !== "open" || !toggled.has(element),
});

on("click", ".side .opener", (button) => (button.ariaExpanded = String(button.ariaExpanded !== "true")));

on("click", "[data-close]", close);
onRequest("finally:request", (ctx) => {
  if (ctx.sourceElement.matches("[data-closes]") && succeeded(ctx)) close(ctx.sourceElement);
  else if (ctx.target === dialog && ctx.status === "swapped" && !dialog.open) dialog.showModal();
});

on("submit", "[data-confirm]", (form, event) => confirm(form.dataset.confirm) || event.preventDefault());

on("focusin", "[data-select]", (input) => input.select());

on("click", "[data-add-row]", (button) => {
  const row = button.previousElementSibling.cloneNode(true);
  for (const field of row.querySelectorAll("input, textarea")) field.value = "";
  button.before(row);
  row.querySelector("input").focus();
});
on("click", "[data-remove-row]", (button) => {
  const row = button.closest(".row");
  const rows = row.parentElement;
  if (rows.querySelectorAll(".row").length > 1) row.remove();
  else for (const field of row.querySelectorAll("input, textarea")) field.value = "";
  rows.querySelector("[data-add-row]").focus();
  rows.dispatchEvent(new Event("input", { bubbles: true }));
});

// Enter sends and Shift+Enter breaks the line, as in a chat.
on("keydown", "textarea[rows='1']", (box, event) => {
  if (event.key !== "Enter" || event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  event.preventDefault();
  box.form.requestSubmit();
});
// Enter would press the form's first button, which may be "Delete".
on("keydown", "[data-no-enter] input", (input, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  if (input.dataset.enter) document.querySelector(input.dataset.enter).click();
});

if (!CSS.supports("field-sizing", "content")) {
  const fit = (box) => {
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight + 2}px`;
  };
  const fitAll = () => document.querySelectorAll("textarea[rows='1']").forEach(fit);
  on("input", "textarea[rows='1']", fit);
  onRequest("after:swap", fitAll);
  fitAll();
}

on("change", "#selection", (form, { target }) => {
  const boxes = [...form.querySelectorAll("[name=case]")];
  if (target.matches("[data-select-all]")) for (const box of boxes) box.checked = target.checked;
  form.querySelector("[data-selected-count]").textContent = `${boxes.filter((box) => box.checked).length} selected`;
});
