const source = document.getElementById("main");

export const post = (url, values) => htmx.ajax("POST", url, { source, target: "#editor", values });
export const refresh = () => htmx.ajax("GET", document.getElementById("editor").dataset.url, { source, target: "#editor" });
