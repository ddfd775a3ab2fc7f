// Of a long test, only a few turns are open at a time.
import { on, onRequest } from "../events.js";
import { refresh } from "./actions.js";

on("click", ".turn[data-folded]", async ({ id, dataset }) => {
  document.getElementById("selected-turn").value = dataset.turn;
  await refresh();
  document.getElementById(id)?.scrollIntoView({ block: "nearest" });
});

// A turn in which something is being edited or moved must not be folded away.
onRequest("config:request", ({ request }) => {
  request.body.set("first-open", document.getElementById("turns").dataset.firstOpen);
  const busy = document.querySelectorAll(".turn:has(.slot > *, .message[hx-morph-skip], .handle:focus)");
  for (const turn of busy) request.body.append("keep-open", turn.dataset.turn);
});
