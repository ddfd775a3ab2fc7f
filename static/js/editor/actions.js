const source = document.getElementById("main");
const page = () => document.getElementById("editor").dataset.url;

export const post = (url, values) => htmx.ajax("POST", url, { source, target: "#editor", values });
export const refresh = () => htmx.ajax("GET", page(), { source, target: "#editor" });
export const refreshPanel = () => htmx.ajax("GET", `${page()}?only=panel`, { source, target: "#panel", swap: "outerMorph" });
