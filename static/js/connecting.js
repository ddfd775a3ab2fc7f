// Keeps the pointed-at parts of a request in step with each other.
import { onRequest } from "./events.js";

const OURS = /\{\{\s*session\s*\}\}/g;

// The message goes in one place. This runs before htmx sends the choices.
document.addEventListener("input", ({ target }) => {
  if (!target.matches("#spots select") || target.value !== "message") return;
  for (const other of document.querySelectorAll("#spots select")) {
    if (other !== target && other.value === "message") other.selectedIndex = 0;
  }
});

// Once the bot is seen to give its own session id, the request sends that one where it had ours.
onRequest("after:swap", () => {
  if (!document.querySelector("[data-bot-session]")) return;
  const fields = [...document.querySelectorAll("[name=url], [name=body], [name=headers-value]")];
  if (fields.some((field) => field.value.includes("bot_session"))) return;
  const body = document.querySelector("[name=body]");
  const hasDefaultBody = !body.value && !fields.some((field) => field.value.includes("message}}"));
  if (hasDefaultBody) body.value = body.placeholder;
  for (const field of fields) field.value = field.value.replace(OURS, "{{bot_session}}");
  for (const role of document.querySelectorAll("#spots select")) if (role.value === "session") role.value = "bot_session";
});

// A bot can be tried before anyone has thought of a name for it.
document.addEventListener("change", ({ target }) => {
  const name = document.getElementById("id_name");
  if (target.id === "id_url" && !name.value) name.value = target.value.replace(/^\w+:\/\//, "").split(/[/?#]/)[0].split("@").pop();
});
