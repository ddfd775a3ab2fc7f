import { onRequest } from "../events.js";

const source = document.getElementById("main");
const page = () => document.getElementById("editor").dataset.url;

// The promise of htmx.ajax does not wait for a request that has to queue.
const ask = (method, url, options) => new Promise((done) => htmx.ajax(method, url, { source, target: "#editor", done, ...options }));
onRequest("finally:request", (ctx) => ctx.done?.());

export const post = (url, values) => ask("POST", url, { values });
export const refresh = () => ask("GET", page());
export const refreshPanel = () => ask("GET", `${page()}?only=panel`, { target: "#panel", swap: "outerMorph" });
