// The box for the next message.
import { on, onRequest, succeeded } from "../events.js";

const composer = document.getElementById("composer");

// After every update htmx would give it the focus again.
addEventListener("focusout", () => composer?.user.removeAttribute("autofocus"), { once: true });

// A click on "+ Check" leaves the cursor in the box.
on("mousedown", ".offers button", (_, event) => composer.contains(document.activeElement) && event.preventDefault());

// The box empties at once, so that the next message can be typed, and gets its text back if that was not taken.
onRequest("config:request", (ctx) => {
  if (!composer?.contains(ctx.sourceElement)) return;
  ctx.typed = composer.user.value;
  composer.user.value = "";
  composer.user.focus();
});
onRequest("finally:request", (ctx) => {
  if (ctx.typed !== undefined && !succeeded(ctx)) {
    composer.user.value = [ctx.typed, composer.user.value].filter(Boolean).join("\n");
  }
});

// As in a chat, the page follows new turns and replies unless someone has scrolled up to read.
onRequest("before:swap", (ctx) => {
  ctx.follows = document.activeElement === composer?.user && composer.getBoundingClientRect().top < innerHeight;
});
onRequest("after:swap", (ctx) => ctx.follows && composer.scrollIntoView({ block: "nearest" }));
