// What is typed into a form among the turns, or in a dialog, is never thrown away unasked.
import { on, onRequest } from "../events.js";
import { complain } from "../toasts.js";
import { isEdited } from "./saving.js";

const PLACES = "#turns .slot, #dialog";
// The form is drawn afresh when its kind changes, so the mark goes on its slot.
const typedIn = new WeakSet();
const typedTexts = (form) => [...form.querySelectorAll("textarea, input[type=text]")].map((box) => box.value).filter(Boolean);
const hasDraft = (slot) => typedIn.has(slot) && typedTexts(slot).length > 0;

on("input", PLACES, (slot, { target }) => {
  if (target.matches("textarea, input[type=text]")) typedIn.add(slot);
  slot.querySelector("[data-escape-warning]")?.remove();
});
onRequest("before:swap", ({ target }) => target?.matches?.(".slot:empty, #dialog:not([open])") && typedIn.delete(target));

on("keydown", PLACES, (slot, event) => {
  if (event.key !== "Escape" || event.isComposing) return;
  const mayClose = !hasDraft(slot) || slot.querySelector("[data-escape-warning]");
  if (mayClose && slot.open && !event.repeat) return;
  event.preventDefault();
  if (event.repeat) return;
  if (mayClose) return slot.querySelector("[data-close]").click();
  slot.querySelector("form").append(document.getElementById("escape-warning").content.cloneNode(true));
  slot.querySelector("[data-escape-warning]").scrollIntoView({ block: "nearest" });
});
on("focusout", PLACES, (slot, { relatedTarget }) => {
  if (relatedTarget && !slot.contains(relatedTarget)) slot.querySelector("[data-escape-warning]")?.remove();
});

// Asking for a form that is open already would draw it afresh.
onRequest("config:request", ({ target, sourceElement }, event) => {
  if (!target?.matches?.(".slot:has(form)") || target.contains(sourceElement)) return;
  event.preventDefault();
  target.querySelector("textarea, input:not([type=hidden]), select, button").focus();
});

// If someone else deletes what is being edited here, the next update takes its form off the page.
onRequest("before:swap", (ctx) => {
  const forms = document.querySelectorAll("#turns .message, #turns .slot form");
  const isMine = (form) => form === ctx.sourceElement || (ctx.target?.contains?.(form) && ctx.target.id !== "editor");
  ctx.open = [...forms].filter((form) => !isMine(form) && (!form.matches(".message") || isEdited(form)));
});
onRequest("after:swap", (ctx) => {
  for (const form of ctx.open?.filter((form) => !form.isConnected) ?? []) {
    const typed = typedTexts(form);
    if (typed.length) complain(`lost-${Date.now()}`, `What you were editing has been deleted. You had typed:\n${typed.join("\n")}`);
  }
});

addEventListener("beforeunload", (event) => {
  const slots = [...document.querySelectorAll("#turns .slot, #dialog[open]")];
  if (document.getElementById("composer")?.user.value || slots.some(hasDraft)) event.preventDefault();
});
