// A plain form leaves its page, so it first makes sure that it will be received. Otherwise what was typed would be lost.
import { csrfToken, explain, showProgress } from "./requests.js";
import { withdraw } from "./toasts.js";

const ANSWER_MS = 20_000;
const waiting = new WeakSet();
let isSending = false;

async function send(form, submitter) {
  showProgress(form, true);
  const asking = { headers: { "HX-Request": "true" }, signal: AbortSignal.timeout(ANSWER_MS) };
  const answer = await fetch("/signed-in/", asking).catch(() => null);
  showProgress(form, false);
  if (!answer?.ok) return explain(answer?.status);
  withdraw("connection");
  isSending = true;
  // An update may have taken the button away meanwhile, and the form would then do something else.
  if (!submitter || submitter.form === form) form.requestSubmit(submitter);
  isSending = false;
}

// The page's own listeners have had their say the first time, and must not ask "Delete it?" again.
addEventListener("submit", (event) => isSending && event.stopPropagation(), true);
addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || (submitter?.formMethod || form.getAttribute("method")) !== "post") return;
  if (form.matches("[data-signs-out]")) return;
  event.preventDefault();
  if (waiting.has(form)) return;
  waiting.add(form);
  send(form, submitter).finally(() => waiting.delete(form));
});
addEventListener("formdata", ({ formData }) => {
  if (formData.has("csrfmiddlewaretoken")) formData.set("csrfmiddlewaretoken", csrfToken());
});
