// While the bot is being asked, the page looks for news: often just after a click, and less so as the wait goes on.
import { onRequest, succeeded } from "../events.js";

const SOONEST_MS = 15;
const LATEST_MS = 200;
const AFTER_A_FAULT_MS = 3000;
let askedAt = performance.now();
let timer;

function schedule(wait = Math.min(LATEST_MS, SOONEST_MS + (performance.now() - askedAt) / 20)) {
  clearTimeout(timer);
  if (document.getElementById("poll")) timer = setTimeout(() => document.getElementById("poll")?.dispatchEvent(new Event("due")), wait);
}

onRequest("config:request", (ctx) => {
  ctx.isPoll = ctx.sourceElement.id === "poll";
  if (ctx.sourceElement.matches("[data-sends]")) askedAt = performance.now();
});
// A poll is dropped while another request is under way, so the end of any request sets the next.
onRequest("finally:request", (ctx) => schedule(ctx.isPoll && !succeeded(ctx) ? AFTER_A_FAULT_MS : undefined));
addEventListener("load", () => schedule());
