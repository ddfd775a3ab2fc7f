// The review queue by keyboard: each key presses the button that names it.
import { onRequest } from "./events.js";

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, textarea, select") || document.getElementById("dialog").open;
  // A key that is held down must not agree with verdicts that nobody has read.
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const button = document.querySelector(`#queue [data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!button) return;
  event.preventDefault();
  // An entry takes the focus a moment before htmx has wired its buttons.
  htmx.process(button);
  button.click();
});

function turnToEntry() {
  document.querySelector("#queue [aria-current]")?.scrollIntoView({ block: "nearest" });
  document.getElementById("under-review")?.scrollIntoView({ block: "nearest" });
  document.getElementById("entry").focus({ preventScroll: true });
}

let shown = document.getElementById("entry");
turnToEntry();
onRequest("finally:request", () => {
  if (shown.isConnected) return;
  shown = document.getElementById("entry");
  turnToEntry();
});
