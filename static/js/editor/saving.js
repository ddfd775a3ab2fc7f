// Saving as you go, without ever losing what is being typed.
import { on, onRequest, succeeded } from "../events.js";
import { complain } from "../toasts.js";
import { refresh } from "./actions.js";

// Browsers let a request outlive its page only up to 64 KB.
const KEEPALIVE_CHARACTERS = 3000;
const state = document.getElementById("save-state");
export const isEdited = (form) => form.user.value !== form.base.value || form.matches("[data-unsaved]");
const hasUnsavedMessage = () => [...document.querySelectorAll(".message")].some(isEdited);
const writes = (ctx) => ctx.request.method === "POST" && !ctx.sourceElement.matches("[data-reads-only]");
let pending = 0;

function showState() {
  if (!state) return;
  state.textContent = pending ? "Saving…" : hasUnsavedMessage() ? "Not saved yet" : "Saved";
  state.className = document.querySelector(".message[data-refused]") ? "fault" : "quiet";
}

// While a message is being edited, updates leave it alone, and so it keeps the text that the edit began from.
on("focusin", ".message", (form) => form.setAttribute("hx-morph-skip", ""));
on("focusout", ".message", (form) => {
  if (isEdited(form)) return;
  form.removeAttribute("hx-morph-skip");
  form.removeAttribute("data-refused");
  showState();
});
on("input", ".message", showState);
on("keydown", ".message:not([data-unsaved]) textarea", (box, event) => {
  if (event.key !== "Escape" || event.isComposing || !isEdited(box.form)) return;
  event.preventDefault();
  // Through the browser's own editing, so that Ctrl+Z brings the typed text back.
  box.select();
  document.execCommand("insertText", false, box.form.base.value);
  box.form.removeAttribute("data-refused");
  showState();
});
on("click", "[data-give-way]", ({ form }) => {
  form.remove();
  refresh();
});

onRequest("config:request", (ctx, event) => {
  const form = ctx.sourceElement;
  // A save that failed is tried again, ahead of what depends on it.
  if (form.matches("[data-sends]")) for (const message of document.querySelectorAll(".message[data-refused]")) message.requestSubmit();
  if (!form.matches(".message")) return;
  if (!isEdited(form)) return event.preventDefault();
  ctx.message = form;
  ctx.sent = form.user.value;
  ctx.request.keepalive = ctx.sent.length + form.base.value.length < KEEPALIVE_CHARACTERS;
});
onRequest("before:request", (ctx, event) => {
  if (!writes(ctx)) return;
  // Its save was refused, so the bot would get other words than those on the screen.
  if (ctx.sourceElement.matches("[data-sends]") && hasUnsavedMessage()) {
    complain("request", "A message is not saved yet. Put that right first, then try again.");
    return event.preventDefault();
  }
  // An earlier save from the same box may have landed while this one waited in the queue.
  if (ctx.sent !== undefined) ctx.request.body.set("base", ctx.message.base.value);
  ctx.isCounted = true;
  pending++;
  showState();
});
onRequest("after:request", (ctx) => {
  if (ctx.sent === undefined || !succeeded(ctx)) return;
  const form = ctx.message;
  form.base.value = ctx.sent;
  const wasConflict = form.matches("[data-unsaved]");
  form.removeAttribute("data-unsaved");
  if (!isEdited(form) && (wasConflict || !form.contains(document.activeElement))) form.removeAttribute("hx-morph-skip");
});
onRequest("finally:request", (ctx) => {
  if (ctx.isCounted) pending--;
  if (ctx.sent !== undefined) ctx.message.toggleAttribute("data-refused", !succeeded(ctx) && isEdited(ctx.message));
  showState();
});

addEventListener("beforeunload", (event) => hasUnsavedMessage() && !pending && event.preventDefault());
