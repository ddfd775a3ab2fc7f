// Reordering turns and conditions, by drag and by keyboard.
import { on, onRequest } from "../events.js";
import { post } from "./actions.js";

function save(item) {
  const to = [...item.parentElement.children].indexOf(item);
  return post(item.dataset.move, { to, into: item.closest(".turn").dataset.turn });
}

function makeSortable() {
  for (const list of document.querySelectorAll("[data-sortable]")) {
    if (Sortable.get(list)) continue;
    const group = list.dataset.sortable;
    Sortable.create(list, {
      group,
      handle: group === "turns" ? ".said > .handle" : ".tools > .handle",
      animation: 120,
      // Firefox starts no native drag from a button.
      forceFallback: true,
      fallbackOnBody: true,
      onStart: () => (document.body.dataset.dragging = group),
      onEnd({ item, from, to, oldIndex, newIndex }) {
        delete document.body.dataset.dragging;
        if (from !== to || oldIndex !== newIndex) save(item);
      },
    });
  }
}

makeSortable();
onRequest("after:swap", makeSortable);
onRequest("before:swap", (_, event) => document.body.dataset.dragging && event.preventDefault());

on("keydown", ".handle", async (handle, event) => {
  if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
  event.preventDefault();
  const item = handle.closest("li");
  const turn = item.closest(".turn");
  if (event.key === "ArrowUp") {
    if (item.previousElementSibling) item.previousElementSibling.before(item);
    else if (item !== turn) turn.previousElementSibling?.querySelector(".conditions")?.append(item);
  } else if (item.nextElementSibling) item.nextElementSibling.after(item);
  else if (item !== turn) turn.nextElementSibling?.querySelector(".conditions")?.prepend(item);
  handle.focus();
  await save(item);
  if (document.activeElement === document.body) document.getElementById(handle.id)?.focus();
});
