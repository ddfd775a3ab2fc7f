// Keeps the entry of the review queue in view, and the focus on it, as it is replaced.
import { onRequest } from "./events.js";

function turnToEntry() {
  document.querySelector("#queue [aria-current]")?.scrollIntoView({ block: "nearest" });
  document.getElementById("entry").scrollIntoView({ block: "start" });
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
