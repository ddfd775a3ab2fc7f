// The window stands still and its panes scroll, so what a browser does for a window is done here for them.
import { onRequest } from "./events.js";

const panes = () => [...document.querySelectorAll("main .scroll")];
const key = () => `scrolled ${location.pathname}${location.search}`;

// The back button returns to the same place in a list.
addEventListener("pagehide", () => sessionStorage.setItem(key(), JSON.stringify(panes().map((pane) => pane.scrollTop))));
if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") {
  const places = JSON.parse(sessionStorage.getItem(key())) ?? [];
  panes().forEach((pane, number) => (pane.scrollTop = places[number] ?? 0));
}

// These keys scroll the widest pane, also before anything has been clicked.
document.addEventListener("keydown", ({ key, target }) => {
  if (target !== document.body || ![" ", "PageDown", "ArrowDown", "End"].includes(key)) return;
  const [widest] = panes().sort((one, other) => other.clientWidth - one.clientWidth);
  if (widest && !widest.hasAttribute("tabindex")) widest.tabIndex = -1;
  widest?.focus({ preventScroll: true });
});

// A long text starts at its first marked words.
const turnedTo = new WeakSet();
function turnToMarks() {
  for (const box of document.querySelectorAll("[data-long]")) {
    const mark = box.querySelector("mark, del, ins");
    if (!mark || turnedTo.has(mark) || !box.checkVisibility()) continue;
    turnedTo.add(mark);
    box.scrollTop += mark.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3;
  }
}
document.fonts.ready.then(turnToMarks);
onRequest("after:swap", turnToMarks);
document.addEventListener("toggle", turnToMarks, true);
