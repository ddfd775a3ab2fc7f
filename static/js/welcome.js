// A link's secret is in its fragment, which browsers send to nobody. This posts it, and takes it out of the address bar.
const form = document.getElementById("link");
if (form) {
  form.secret.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  form.submit();
}
// Another link, pasted over this one, would not load the page again by itself.
addEventListener("hashchange", () => location.assign(`${location.pathname}?${Date.now()}${location.hash}`));
