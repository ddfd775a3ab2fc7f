// Saving as you go, without ever losing what is being typed.
import { on, onRequest, succeeded } from "../events.js";
import { complain } from "../toasts.js";
import { refresh } from "./actions.js";

// Browsers let a request outlive its page only up to 64 KB.
const KEEPALIVE_CHARACTERS = 3000;
const state = document.getElementById("save-state");
const isEdited = (form) => form.user.value !== form.base.value || form.matches("[data-unsaved]");
const hasUnsavedMessage = () => [...document.querySelectorAll(".message")].some(isEdited);
const writes = (ctx) => ctx.request.method === "POST" && !ctx.sourceElement.matches("[data-reads-only]");
const typedIn = new WeakSet();
let pending = 0;

function showState() {
  if (state) state.textContent = pending ? "Saving…" : hasUnsavedMessage() ? "Not saved yet" : "Saved";
}

// While a message is being edited, updates leave it alone, and so it keeps the text that the edit began from.
on("focusin", ".message", (form) => form.setAttribute("hx-morph-skip", ""));
on("focusout", ".message", (form) => isEdited(form) || form.removeAttribute("hx-morph-skip"));
on("input", ".message", showState);
on("keydown", ".message:not([data-unsaved]) textarea", (box, { key }) => {
  if (key !== "Escape") return;
  box.value = box.form.base.value;
  showState();
});
on("click", "[data-give-way]", ({ form }) => {
  form.remove();
  refresh();
});

onRequest("config:request", (ctx, event) => {
  const form = ctx.sourceElement;
  if (!form.matches(".message")) return;
  if (!isEdited(form)) return event.preventDefault();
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
  if (ctx.sent !== undefined) ctx.request.body.set("base", ctx.sourceElement.base.value);
  ctx.isCounted = true;
  pending++;
  showState();
});
onRequest("after:request", (ctx) => {
  if (ctx.sent === undefined || !succeeded(ctx)) return;
  const form = ctx.sourceElement;
  form.base.value = ctx.sent;
  const wasConflict = form.matches("[data-unsaved]");
  form.removeAttribute("data-unsaved");
  if (!isEdited(form) && (wasConflict || !form.contains(document.activeElement))) form.removeAttribute("hx-morph-skip");
});
onRequest("finally:request", (ctx) => {
  if (ctx.isCounted) pending--;
  showState();
});

// If someone else deletes what is being edited here, the next update takes its form off the page.
onRequest("before:swap", (ctx) => {
  const forms = document.querySelectorAll("#turns .message, #turns .slot form");
  const isMine = (form) => form === ctx.sourceElement || ctx.target?.contains?.(form) && ctx.target.id !== "editor";
  ctx.open = [...forms].filter((form) => !isMine(form) && (!form.matches(".message") || isEdited(form)));
});
onRequest("after:swap", (ctx) => {
  for (const form of ctx.open?.filter((form) => !form.isConnected) ?? []) {
    const typed = [...form.querySelectorAll("textarea, input[type=text]")].map((box) => box.value).filter(Boolean);
    if (typed.length) complain(`lost-${Date.now()}`, `What you were editing has been deleted. You had typed:\n${typed.join("\n")}`);
  }
});

// The form is drawn afresh when its kind changes, so the mark goes on its slot.
on("input", "#turns .slot", (slot) => typedIn.add(slot));
addEventListener("beforeunload", (event) => {
  const hasDraft =
    document.getElementById("composer")?.user.value ||
    [...document.querySelectorAll("#turns .slot:has(form)")].some((slot) => typedIn.has(slot));
  if (hasDraft || (hasUnsavedMessage() && !pending)) event.preventDefault();
});
