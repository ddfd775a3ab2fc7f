import { on, onRequest, succeeded } from "./events.js";

const SHOWN_MS = 10_000;
const toasts = document.getElementById("toasts");

/** Shows a fault until it is dismissed. A later one with the same key replaces it. */
export function complain(key, text, link) {
  const place = document.querySelector("dialog[open]") ?? toasts;
  // A poll fails many times a second, and a link that is replaced so often cannot be clicked.
  if (place.querySelector(`.toast[data-key="${key}"]`)?.dataset.text === text) return;
  withdraw(key);
  const toast = Object.assign(document.createElement("div"), { className: "toast error" });
  Object.assign(toast.dataset, { key, text });
  if (place !== toasts) toast.role = "alert";
  const words = Object.assign(document.createElement("span"), { textContent: text });
  if (link) words.append(" ", Object.assign(document.createElement("a"), { target: "_blank", ...link }));
  const close = Object.assign(document.createElement("button"), { textContent: "✕", ariaLabel: "Dismiss" });
  close.dataset.dismiss = "";
  toast.append(words, close);
  place.append(toast);
  toast.scrollIntoView({ block: "nearest" });
}

export function withdraw(key) {
  document.querySelector(`.toast[data-key="${key}"]`)?.remove();
}

function fadeLater(toast) {
  setTimeout(() => (toast.matches(":hover, :focus-within") ? fadeLater(toast) : toast.remove()), SHOWN_MS);
}

function fadeNewOnes() {
  for (const toast of toasts.querySelectorAll(".success:not([data-fading])")) {
    toast.dataset.fading = "";
    fadeLater(toast);
  }
  const undos = [...toasts.querySelectorAll("[data-dismisses]")];
  for (const undo of undos) delete undo.dataset.shortcut;
  undos.at(-1)?.setAttribute("data-shortcut", "U");
}

fadeNewOnes();
new MutationObserver(fadeNewOnes).observe(toasts, { childList: true });
on("click", "[data-dismiss]", (button) => button.closest(".toast").remove());
onRequest("finally:request", (ctx) => {
  if (ctx.sourceElement.matches("[data-dismisses]") && succeeded(ctx)) ctx.sourceElement.closest(".toast")?.remove();
});
