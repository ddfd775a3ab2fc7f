// Where the keyboard is after an update. It never falls back to the top of the page.
import { on, onRequest, succeeded } from "../events.js";
import { selectedTurn } from "./selecting.js";

const FIRST_FIELDS = ["[aria-invalid=true]", ".first-line :is(input, textarea)", "select:not([name=kind])", "textarea, input:not([type=hidden])", "button"];
const isLost = () => document.activeElement === document.body || !document.activeElement.checkVisibility();
const cardOf = (turn) => turn?.querySelector(":scope > section, :scope > button");
const home = () => cardOf(selectedTurn()) ?? document.getElementById("composer")?.user;

function focusFirst(candidates) {
  const found = candidates.find((element) => element?.isConnected && element.checkVisibility());
  found?.focus({ preventScroll: true });
}

/** What takes the place of a control that is taken off the page, best first. */
function standInsFor(control) {
  const [condition, turn, offer] = [".conditions > li", ".turn", ".offers > li"].map((part) => control.closest(part));
  return () => [
    document.getElementById(control.id),
    offer?.querySelector("[tabindex]"),
    condition && turn.querySelector(".adding > button"),
    cardOf(turn),
    home(),
  ];
}

onRequest("before:swap", (ctx) => {
  if (document.activeElement.closest("#editor, #toasts")) ctx.standIns = standInsFor(document.activeElement);
});

onRequest("after:swap", (ctx) => {
  const form = ctx.target?.matches?.(".slot") && ctx.target.querySelector("form");
  if (!form) return;
  if (!form.contains(document.activeElement)) focusFirst(FIRST_FIELDS.flatMap((field) => [...form.querySelectorAll(field)]));
  form.scrollIntoView({ block: "nearest" });
});

// By now a form that closes has given the focus to the button that opened it.
onRequest("finally:request", (ctx) => {
  if (ctx.addsTurn && succeeded(ctx)) home()?.focus();
  else if (ctx.standIns && isLost()) focusFirst(ctx.standIns());
});
onRequest("config:request", (ctx) => (ctx.addsTurn = ctx.sourceElement.matches("[data-adds-turn]")));

// Escape leaves a box for its turn, where single keys work.
on("keydown", "#composer, #panel, .message:not([data-unsaved])", (place, { key, isComposing, defaultPrevented }) => {
  if (key !== "Escape" || isComposing || defaultPrevented) return;
  (cardOf(place.closest(".turn") ?? selectedTurn()) ?? document.getElementById("add-simulated"))?.focus();
});

on("dblclick", ".conditions .line > .sentence", (sentence) => sentence.parentElement.querySelector("[data-edits]")?.click());
