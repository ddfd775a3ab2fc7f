import { on, onRequest } from "./events.js";

// A live page turns to the first failure by itself, but not once someone is reading another result.
for (const type of ["pointerdown", "focusin", "wheel"]) {
  on(type, "[data-result]", (detail) => (document.getElementById("pin").value = detail.dataset.result));
}

onRequest("config:request", ({ sourceElement }) => {
  if (sourceElement.closest("#results")) document.getElementById("pin").value = "";
});

// A result opens where it went wrong, once, so that it does not move under someone who is reading it.
let shown;
function showTheCause({ stays = false } = {}) {
  const detail = document.querySelector("[data-result]");
  if (!detail?.checkVisibility()) return (shown = undefined);
  const turn = detail.querySelector(".turns > li:has(> .exchange > .said .status :is(.failed, .error))");
  const isBeingRead = shown?.detail === detail.id && document.getElementById("pin").value;
  const isNews = shown?.detail !== detail.id || shown.turn !== turn?.id;
  shown = { detail: detail.id, turn: turn?.id };
  if (!isNews || isBeingRead || stays || location.hash) return;
  if (document.getElementById("results").checkVisibility()) return turn?.scrollIntoView({ block: "nearest" });
  // On a phone the result has taken the place of the list, and of its scroll position.
  scrollTo(0, 0);
  if (turn?.getBoundingClientRect().top > innerHeight - 100) turn.scrollIntoView();
}
showTheCause({ stays: performance.getEntriesByType("navigation")[0]?.type === "back_forward" });
onRequest("after:swap", () => showTheCause());

// From a link to a result, Tab would first have to cross the whole list.
if (!location.hash && location.pathname.includes("/results/")) {
  document.querySelector("[data-result]")?.focus({ preventScroll: true, focusVisible: false });
}
