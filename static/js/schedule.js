// A new schedule starts in the browser's own time zone.
const field = document.querySelector("#schedule[data-new] [name=time_zone]");
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (field && [...field.list.options].some((option) => option.value === zone)) {
  field.value = zone;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}
