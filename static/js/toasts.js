import { on, onRequest, succeeded } from "./events.js";

const SHOWN_MS = 10_000;
const toasts = document.getElementById("toasts");

/** Shows a fault until it is dismissed. A later one with the same key replaces it. */
export function complain(key, text, link) {
  withdraw(key);
  const toast = Object.assign(document.createElement("div"), { className: "toast error" });
  toast.dataset.key = key;
  const words = Object.assign(document.createElement("span"), { textContent: text });
  if (link) words.append(" ", Object.assign(document.createElement("a"), { target: "_blank", ...link }));
  const close = Object.assign(document.createElement("button"), { textContent: "✕", ariaLabel: "Dismiss" });
  close.dataset.dismiss = "";
  toast.append(words, close);
  (document.querySelector("dialog[open]") ?? toasts).append(toast);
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
}

fadeNewOnes();
new MutationObserver(fadeNewOnes).observe(toasts, { childList: true });
on("click", "[data-dismiss]", (button) => button.closest(".toast").remove());
onRequest("finally:request", (ctx) => {
  if (ctx.sourceElement.matches("[data-dismisses]") && succeeded(ctx)) ctx.sourceElement.closest(".toast")?.remove();
});
