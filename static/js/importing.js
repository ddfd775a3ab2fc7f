// The import page. It holds the chosen files, sends them with each request, and shows how far the server is.
import { on, onRequest } from "./events.js";
import { complain, withdraw } from "./toasts.js";

const POLL_MS = 300;
const form = document.getElementById("import");
const [chosen, drop, preview, progress] = ["chosen", "drop", "preview", "progress"].map((id) => document.getElementById(id));
const { mostBytes, mostInAll, mostFiles } = form.dataset;
let held = null;
let watched = null;

const nameOf = (file) => file.webkitRelativePath || file.name;

async function hold(given) {
  const files = [...given].filter((file) => !/\/(\.|node_modules\/)/.test(nameOf(file)));
  files.sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
  // One byte past the limit is enough for the server to refuse a file by name.
  const parts = files.map((file) => file.slice(0, Number(mostBytes) + 1));
  withdraw("files");
  if (!files.length) return complain("files", "There is no file in that.");
  if (files.length > mostFiles || parts.reduce((sum, part) => sum + part.size, 0) > mostInAll) {
    return complain("files", `One import takes up to ${Number(mostFiles).toLocaleString("en")} files and ${mostInAll / 1e6} MB.`);
  }
  try {
    // A copy, since a browser refuses to send a file that was saved again after it was chosen.
    const joined = new Blob([await new Blob(parts).arrayBuffer()]);
    held = { joined, sizes: JSON.stringify(files.map((file, index) => [nameOf(file), parts[index].size])) };
  } catch {
    return complain("files", "That could not be read. For a folder, use “Choose a folder”.");
  }
  chosen.firstElementChild.textContent = files.length > 1 ? `${nameOf(files[0])} and ${files.length - 1} more` : nameOf(files[0]);
  chosen.hidden = false;
  preview.replaceChildren();
  form.requestSubmit();
}

for (const input of form.querySelectorAll("[type=file]")) {
  input.addEventListener("change", (event) => {
    event.stopPropagation();
    hold(input.files);
    // So that the same file can be chosen again once it is corrected.
    input.value = "";
  });
}
for (const type of ["dragover", "dragleave", "drop"]) {
  drop.addEventListener(type, (event) => {
    event.preventDefault();
    drop.classList.toggle("over", type === "dragover");
    if (type === "drop") hold(event.dataTransfer.files);
  });
}
on("click", "#chosen button", () => {
  held = null;
  chosen.hidden = true;
  preview.replaceChildren();
  form.querySelector("[type=file]").focus();
});
// Until there is something to read, a change asks for no preview.
form.addEventListener("change", (event) => held || form.text.value.trim() || event.target.type === "file" || event.stopPropagation(), true);

function show({ stage, done, total }) {
  const bar = progress.querySelector("progress");
  if (total) Object.assign(bar, { max: total, value: done });
  else bar.removeAttribute("value");
  progress.lastElementChild.textContent = total ? `${stage}: ${done.toLocaleString("en")} of ${total.toLocaleString("en")} turns` : `${stage}…`;
  progress.hidden = false;
}

async function watch(ctx, id) {
  let state = { stage: "Sending" };
  while (watched === ctx) {
    await new Promise((wake) => setTimeout(wake, POLL_MS));
    if (watched !== ctx) return;
    const answer = await fetch(`${form.dataset.progress}?watch=${id}`).then((response) => response.json()).catch(() => ({}));
    if (watched === ctx) show((state = answer.stage ? answer : state));
  }
}

onRequest("config:request", (ctx) => {
  if (ctx.sourceElement !== form) return;
  const id = Math.random().toString(36).slice(2);
  const { body } = ctx.request;
  body.set("watch", id);
  if (held) {
    body.set("joined", held.joined);
    body.set("sizes", held.sizes);
  }
  // An import that is under way cannot be called back, so nothing may replace its request.
  if (body.has("confirm")) for (const part of form.children) part.inert = part !== progress;
  watch((watched = ctx), id);
});
onRequest("finally:request", (ctx) => {
  if (ctx !== watched) return;
  watched = null;
  progress.hidden = true;
  for (const part of form.children) part.inert = false;
});
