// What is typed into a form among the turns is never thrown away unasked.
import { on, onRequest } from "../events.js";
import { complain } from "../toasts.js";
import { isEdited } from "./saving.js";

// The form is drawn afresh when its kind changes, so the mark goes on its slot.
const typedIn = new WeakSet();
const typedTexts = (form) => [...form.querySelectorAll("textarea, input[type=text]")].map((box) => box.value).filter(Boolean);
const hasDraft = (slot) => typedIn.has(slot) && typedTexts(slot).length > 0;

on("input", "#turns .slot", (slot, { target }) => {
  if (target.matches("textarea, input[type=text]")) typedIn.add(slot);
  slot.querySelector("[data-escape-warning]")?.remove();
});
onRequest("before:swap", ({ target }) => target?.matches?.(".slot:empty") && typedIn.delete(target));

on("keydown", "#turns .slot", (slot, { key, isComposing, repeat }) => {
  if (key !== "Escape" || isComposing || repeat) return;
  if (!hasDraft(slot) || slot.querySelector("[data-escape-warning]")) return slot.querySelector("[data-close]").click();
  slot.querySelector("form").append(document.getElementById("escape-warning").content.cloneNode(true));
  slot.querySelector("[data-escape-warning]").scrollIntoView({ block: "nearest" });
});
on("focusout", "#turns .slot", (slot, { relatedTarget }) => {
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
  const slots = [...document.querySelectorAll("#turns .slot")];
  if (document.getElementById("composer")?.user.value || slots.some(hasDraft)) event.preventDefault();
});
