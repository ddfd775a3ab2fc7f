// The page of a judge or a script.
import { on, onRequest } from "./events.js";
import { insertText, mark, replaceText, text } from "./agent/text.js";
import "./agent/draft.js";
import "./agent/variables.js";

let tried;

/** What the server found in the draft, and the line at which a trial of this very text broke. */
function markFaults() {
  const failing = text() === tried && document.querySelector("[data-failing-line]")?.dataset;
  const ofTrial = failing ? { line: Number(failing.failingLine), message: failing.message } : {};
  mark({ ...JSON.parse(document.querySelector("[data-marks]").dataset.marks), ...ofTrial });
}

markFaults();
document.addEventListener("draft:checked", markFaults);
onRequest("config:request", ({ sourceElement }) => sourceElement.id === "sample" && (tried = text()));
new MutationObserver(markFaults).observe(document.getElementById("trial"), { childList: true });

on("click", "[data-use-text]", (button) => {
  const { useText, insteadOf } = button.dataset;
  if (text() !== insteadOf && !confirm("You have edited the instructions since. Replace them all the same?")) return;
  replaceText(useText);
  button.closest(".slot").replaceChildren();
});

on("click", "[data-insert-variable]", (button) => {
  const row = button.closest(".variable");
  const name = row.querySelector("input");
  if (!name.value.trim()) return name.focus();
  insertText(`{{ ${name.value.trim()}${row.querySelector("select").value === "list" ? ' | join(", ")' : ""} }}`);
});
