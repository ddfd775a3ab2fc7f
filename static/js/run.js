import { on, onRequest } from "./events.js";

// A live page turns to the first failure by itself, but not once someone is reading another result.
for (const type of ["pointerdown", "focusin", "wheel"]) {
  on(type, "[data-result]", (detail) => (document.getElementById("pin").value = detail.dataset.result));
}

onRequest("config:request", ({ sourceElement }) => {
  if (sourceElement.closest("#results")) document.getElementById("pin").value = "";
});

// On a phone the chosen result is below the list, out of sight.
function turnToResult() {
  if (!matchMedia("(max-width: 820px)").matches || !location.pathname.includes("/results/")) return;
  document.querySelector("[data-result]")?.scrollIntoView();
}
if (!location.hash) turnToResult();
// From a link to a result, Tab would first have to cross the whole list.
if (!location.hash && location.pathname.includes("/results/")) {
  document.querySelector("[data-result]")?.focus({ preventScroll: true, focusVisible: false });
}
onRequest("finally:request", ({ sourceElement }) => sourceElement.matches("a[href*='/results/']") && turnToResult());
