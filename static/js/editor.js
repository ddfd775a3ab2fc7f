import "./editor/saving.js";
import "./editor/sorting.js";
import "./editor/quoting.js";
import "./editor/overrides.js";
import "./editor/folding.js";
import { on, onRequest, succeeded } from "./events.js";
import { refreshPanel } from "./editor/actions.js";

function select(turn) {
  const chosen = document.getElementById("selected-turn");
  if (chosen.value === turn.dataset.turn || turn.matches("[data-folded]")) return;
  chosen.value = turn.dataset.turn;
  refreshPanel();
}
on("click", ".turn", select);
onRequest("after:swap", () => {
  const chosen = document.getElementById("selected-turn").value;
  for (const turn of document.querySelectorAll(".turn")) turn.classList.toggle("selected", turn.dataset.turn === chosen);
});
on("keyup", ".turn", (turn, { key }) => key === "Tab" && select(turn));

// A click on "+ Check" leaves the cursor in the box for the next message.
on("mousedown", ".offers button", (_, event) => document.activeElement.closest("#composer") && event.preventDefault());

// The box empties at once, so that the next message can be typed, and gets its text back if that was not taken.
const composer = document.getElementById("composer");
onRequest("config:request", (ctx) => {
  if (!composer?.contains(ctx.sourceElement)) return;
  ctx.typed = composer.user.value;
  composer.user.value = "";
  composer.user.focus();
});
onRequest("finally:request", (ctx) => {
  if (ctx.typed !== undefined && !succeeded(ctx)) {
    composer.user.value = [ctx.typed, composer.user.value].filter(Boolean).join("\n");
  }
});

// As in a chat, the page follows new turns and replies unless someone has scrolled up to read.
onRequest("before:swap", (ctx) => {
  ctx.follows = document.activeElement === composer?.user && composer.getBoundingClientRect().top < innerHeight;
});
onRequest("after:swap", (ctx) => ctx.follows && composer.scrollIntoView({ block: "nearest" }));

onRequest("after:swap", (ctx) => {
  const form = ctx.target?.matches?.(".slot") && ctx.target.querySelector(".condition-form");
  if (!form || form.contains(document.activeElement)) return;
  const wanted = ["[aria-invalid=true]", ".first-line :is(input, textarea)", "select", "input", "button"];
  wanted.map((selector) => form.querySelector(selector)).find(Boolean).focus();
});

// A button that removes itself would send the keyboard back to the top of the page.
onRequest("before:swap", (ctx) => (ctx.home = document.activeElement.closest(".turn, .offers > li")));
onRequest("after:swap", ({ home }) => {
  if (!home || document.activeElement !== document.body) return;
  const place = home.isConnected ? home : document.querySelector(".turn.selected");
  (place?.querySelector(".adding > button, [tabindex]") ?? composer?.user)?.focus({ preventScroll: true });
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  const run = document.getElementById("run-test");
  // Moving the focus first saves a message that is being edited.
  run?.focus();
  run?.click();
});
