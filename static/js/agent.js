// The page of a judge or a script.
import { on, onRequest } from "./events.js";
import { mark, replaceText, text } from "./agent/text.js";
import "./agent/draft.js";
import "./agent/variables.js";

const markFaults = () => mark(JSON.parse(document.querySelector("[data-marks]").dataset.marks));
markFaults();
document.addEventListener("draft:checked", markFaults);

onRequest("after:swap", ({ sourceElement }) => {
  const failing = document.querySelector("[data-failing-line]:not([data-shown])");
  if (sourceElement.id === "sample") markFaults();
  if (!failing) return;
  failing.dataset.shown = "";
  mark({ line: Number(failing.dataset.failingLine), message: failing.dataset.message });
});

on("click", "[data-use-text]", (button) => {
  const { useText, insteadOf } = button.dataset;
  if (text() !== insteadOf && !confirm("You have edited the instructions since. Replace them all the same?")) return;
  replaceText(useText);
  button.closest(".slot").replaceChildren();
});

document.addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    document.getElementById("sample")?.requestSubmit();
  },
  { capture: true },
);
