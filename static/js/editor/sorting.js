// Reordering turns and conditions, by drag and by keyboard.
import { on, onRequest } from "../events.js";
import { post } from "./actions.js";

const LAST = 1e6;
let unsaved = 0;

async function save(item, to = [...item.parentElement.children].indexOf(item), turn = item.closest(".turn")) {
  unsaved++;
  await post(item.dataset.move, { to, into: turn.dataset.turn });
  unsaved--;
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
// An answer that knows nothing of the latest move would put the item back.
onRequest("before:swap", (ctx, event) => {
  const isOvertaken = ctx.target === "#editor" && unsaved > (ctx.request.action.endsWith("/move/") ? 1 : 0);
  if (document.body.dataset.dragging || isOvertaken) event.preventDefault();
});

on("keydown", ".handle", (handle, event) => {
  if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
  event.preventDefault();
  const isUp = event.key === "ArrowUp";
  const beside = (element) => (isUp ? element.previousElementSibling : element.nextElementSibling);
  const item = handle.closest("li");
  const nextTurn = beside(item.closest(".turn"));
  if (beside(item)) beside(item)[isUp ? "before" : "after"](item);
  else if (!nextTurn) return;
  // A folded turn has no list on the page to put it in.
  else if (nextTurn.matches("[data-folded]")) return save(item, isUp ? LAST : 0, nextTurn);
  else nextTurn.querySelector(".conditions")[isUp ? "append" : "prepend"](item);
  handle.focus();
  save(item);
});
