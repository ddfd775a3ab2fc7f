// What every request needs, and what the person is shown while it is under way and when it fails.
import { onRequest } from "./events.js";
import { complain, withdraw } from "./toasts.js";

const FORM_SHOWN_AGAIN = [409, 422];
const FROM_A_PROXY = [502, 503, 504];
const underWay = new Set();

// From the cookie, which is still right after signing in again in another tab.
export const csrfToken = () => document.cookie.match(/turnproof_csrf=([^;]+)/)?.[1] ?? "";

export function showProgress(request, isUnderWay) {
  isUnderWay ? underWay.add(request) : underWay.delete(request);
  document.getElementById("progress").hidden = !underWay.size;
}

/** With no status, no answer came. */
export function explain(status, page = "") {
  if (status === 401) {
    const link = { href: "/sign-in/", textContent: "Sign in in a new tab" };
    return complain("connection", "You are signed out. What you typed is still here.", link);
  }
  if (!status || FROM_A_PROXY.includes(status)) {
    return complain("connection", "Turnproof did not answer. What you typed is still here; try again.");
  }
  const cause = new DOMParser().parseFromString(page, "text/html").getElementById("cause");
  complain("request", cause?.textContent ?? `The server answered ${status}. Try again.`);
}

const isPoll = (ctx) => ctx.sourceElement.matches("[data-poll]");

onRequest("config:request", ({ request }) => {
  request.headers["X-CSRFToken"] = csrfToken();
  request.body.delete("csrfmiddlewaretoken");
});
onRequest("before:request", (ctx) => showProgress(ctx, !isPoll(ctx)));
onRequest("finally:request", (ctx) => showProgress(ctx, false));

onRequest("after:request", (ctx, event) => {
  const { status } = ctx.response;
  if (status >= 400 && !FORM_SHOWN_AGAIN.includes(status)) {
    event.preventDefault();
    return explain(status, ctx.text);
  }
  withdraw("connection");
  // A poll would take the message away before anybody had read it.
  if (!isPoll(ctx)) withdraw("request");
});
onRequest("error", () => explain());

// A double click must not start two runs, or make two of anything.
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button[hx-post], form button:not([type=button], [hx-get])")) return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("click", ignoreSecondClick, true);
