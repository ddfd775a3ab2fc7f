// What every request needs, and what the person is told when one fails.
import { onRequest } from "./events.js";
import { complain, withdraw } from "./toasts.js";

const FORM_SHOWN_AGAIN = [409, 422];

onRequest("config:request", ({ request }) => {
  // From the cookie, which is still right after signing in again in another tab.
  request.headers["X-CSRFToken"] = document.cookie.match(/turnproof_csrf=([^;]+)/)?.[1] ?? "";
  request.body.delete("csrfmiddlewaretoken");
});

onRequest("after:request", (ctx, event) => {
  const { status } = ctx.response;
  if (status < 400 || FORM_SHOWN_AGAIN.includes(status)) return withdraw("request");
  event.preventDefault();
  if (status === 401) {
    const link = { href: "/sign-in/", textContent: "Sign in in a new tab" };
    return complain("request", "You are signed out. What you typed is still here.", link);
  }
  const cause = new DOMParser().parseFromString(ctx.text, "text/html").getElementById("cause");
  complain("request", cause?.textContent ?? `The server answered ${status}. Try again.`);
});

onRequest("error", () => complain("request", "Turnproof did not answer. What you typed is still here; try again."));
