// Saves the draft as it is typed, one request at a time, and before anything that leaves the page or reads the draft.
import { on, onRequest, succeeded } from "../events.js";

const PAUSE_MS = 400;
const form = document.getElementById("agent");
const state = document.getElementById("save-state");
const snapshot = () => JSON.stringify([...new FormData(form)].filter(([name]) => name !== "revision"));
const isSaved = () => snapshot() === saved;
let saved = snapshot();
let queue = Promise.resolve();
let timer;

async function send(values) {
  if (!isSaved() || values) {
    const sent = snapshot();
    await htmx.ajax("POST", form.dataset.savesTo, { source: form, swap: "none", values });
    // An answer about older text would underline the wrong places.
    if (sent === snapshot()) document.dispatchEvent(new Event("draft:checked"));
  }
  state.textContent = isSaved() ? "Saved" : timer ? "Saving…" : "Not saved";
  return isSaved();
}

/** Resolves to whether all that is on the page is saved. */
function save(values) {
  timer = clearTimeout(timer);
  const next = () => send(values);
  return (queue = queue.then(next, next));
}

onRequest("config:request", (ctx) => (ctx.draft = ctx.sourceElement === form && snapshot()));
// After a refusal or a lost answer there is no telling what the server holds.
onRequest("finally:request", (ctx) => ctx.draft && (saved = succeeded(ctx) ? ctx.draft : null));

document.addEventListener("input", ({ target }) => {
  if (!form.dataset.savesTo || (target.form ?? target.closest("form")) !== form) return;
  state.textContent = "Saving…";
  clearTimeout(timer);
  timer = setTimeout(save, PAUSE_MS);
});
form.addEventListener("submit", (event) => event.preventDefault());

on("click", "[data-after-saving]", async (button) => {
  if (await save()) htmx.ajax("GET", button.dataset.afterSaving, { source: button, target: "#dialog" });
  else document.getElementById("notices").scrollIntoView({ block: "nearest" });
});
on("click", "a[href]:not([target])", async (link, event) => {
  if (!timer || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  await save();
  location.assign(link.href);
});
on("click", "[data-save-over]", (button) => save({ revision: button.dataset.saveOver }));
on("click", "[data-take-theirs]", () => {
  saved = snapshot();
  location.reload();
});
addEventListener("beforeunload", (event) => isSaved() || event.preventDefault());
