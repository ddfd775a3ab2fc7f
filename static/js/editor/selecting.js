// One turn is selected: the panel shows what the bot did in it, and in a long test it and its neighbours are open.
import { on, onRequest, succeeded } from "../events.js";
import { refresh, refreshPanel } from "./actions.js";

// A turn that was chosen and has yet to be drawn. Answers to earlier requests still name the one before.
let wanted;
const selectedKey = () => wanted ?? document.getElementById("selected-turn").value;
export const selectedTurn = () => document.getElementById(`turn-${selectedKey()}`);

function mark() {
  const selected = selectedTurn();
  for (const turn of document.querySelectorAll(".turn")) turn.classList.toggle("selected", turn === selected);
  for (const button of document.querySelectorAll("[data-turn-shortcut]")) {
    if (selected?.contains(button)) button.dataset.shortcut = button.dataset.turnShortcut;
    else delete button.dataset.shortcut;
  }
}

async function select(turn) {
  const key = turn.dataset.turn;
  const isFolded = turn.matches("[data-folded]");
  if (key === selectedKey() && !isFolded) return;
  wanted = key;
  mark();
  await (isFolded ? refresh() : refreshPanel());
  if (wanted === key) wanted = undefined;
  mark();
}

function bringIntoView(turn) {
  turn?.scrollIntoView({ block: "nearest" });
  turn?.querySelector(".conditions > li:has(.mark.failed, .mark.error)")?.scrollIntoView({ block: "nearest" });
}

async function goTo(turn, { focus = true } = {}) {
  if (!turn) return;
  const drawn = select(turn);
  if (turn.matches("[data-folded]")) await drawn;
  if (turn !== selectedTurn()) return;
  if (focus) turn.querySelector("section")?.focus({ preventScroll: true });
  bringIntoView(turn);
}

const troubledTurn = () => document.getElementById(`turn-${document.getElementById("go-to-trouble")?.value}`);

on("click", ".turn", (turn) => (turn.matches("[data-folded]") ? goTo(turn) : select(turn)));
on("keyup", ".turn:not([data-folded])", (turn, { key }) => key === "Tab" && select(turn));
on("click", "#previous-turn", () => goTo(selectedTurn().previousElementSibling ?? selectedTurn()));
on("click", "#next-turn", () => goTo(selectedTurn().nextElementSibling ?? selectedTurn()));
on("click", "#go-to-trouble", () => goTo(troubledTurn()));

// A turn in which something is being edited or moved must not be folded away.
onRequest("config:request", ({ request }) => {
  request.body.set("selected", selectedKey());
  request.body.set("first-open", document.getElementById("turns").dataset.firstOpen);
  const busy = document.querySelectorAll(".turn:has(.slot > *, .message[hx-morph-skip], .handle:focus)");
  for (const turn of busy) request.body.append("keep-open", turn.dataset.turn);
});
onRequest("after:swap", mark);

// A run ends by showing where it went wrong, unless the person has gone on to something else.
let isWatchingRun = false;
for (const type of ["pointerdown", "keydown", "wheel"]) {
  addEventListener(type, ({ repeat }) => (isWatchingRun &&= Boolean(repeat)), { capture: true, passive: true });
}
on("click", "#run-test", () => (isWatchingRun = true));
onRequest("finally:request", (ctx) => {
  if (!isWatchingRun || !(ctx.isPoll || ctx.sourceElement.id === "run-test") || document.getElementById("poll")) return;
  isWatchingRun = false;
  if (succeeded(ctx) && !document.activeElement.closest(".turn form")) {
    goTo(troubledTurn(), { focus: Boolean(document.activeElement.closest(".turn, #run-test")) });
  }
});

// The back button returns to the turn that was left.
const place = `turn at ${location.pathname}`;
addEventListener("pagehide", () => sessionStorage.setItem(place, selectedKey()));
addEventListener("load", () => {
  const isReturning = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  const left = isReturning && document.getElementById(`turn-${sessionStorage.getItem(place)}`);
  if (left) goTo(left, { focus: false });
  else if (document.querySelector("[data-folded]") || selectedTurn() === troubledTurn()) bringIntoView(selectedTurn());
});
mark();
