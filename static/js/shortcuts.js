// data-shortcut="J", "Alt+N" or "Ctrl+Enter" makes that key press a button or link, or move to a field.
// Ctrl also stands for Cmd. The list of shortcuts names it by data-shortcut-label, or else by its own label.
import { on, onRequest } from "./events.js";

const FIELDS = "input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable=true]";
const IS_MAC = /Mac|iPhone|iPad/.test(navigator.platform);
const list = document.getElementById("shortcuts");
const singleKeys = document.getElementById("single-keys");

const controls = (within) => [...within.querySelectorAll("[data-shortcut]")].filter((it) => !it.closest("[hidden]"));
const create = (tag, ...children) => {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
};

function pressed({ key = "", code, ctrlKey, metaKey, altKey, shiftKey }) {
  // On a Mac with Alt, and on a Russian or Arabic keyboard, a letter's key gives another character.
  const letter = /^[ -~]+$/.test(key) && key !== "Dead" ? key : (code?.match(/^Key(.)$/)?.[1] ?? key);
  const isSign = /^[^a-z]$/i.test(letter);
  const held = [(ctrlKey || metaKey) && "ctrl", altKey && "alt", shiftKey && !isSign && "shift"];
  return [...held.filter(Boolean), letter.toLowerCase()].join("+");
}

/** Of several controls with one key, the one closest to the focus. */
function closestOf(candidates, element) {
  if (!element) return undefined;
  return candidates.find((control) => element.contains(control)) ?? closestOf(candidates, element.parentElement);
}

function use(control, field) {
  // Moving the focus first saves a field that is being edited.
  const before = document.activeElement;
  control.focus();
  if (control.matches(FIELDS)) return;
  // A dialog gives the focus back to where it was when it opened.
  if (control.matches("[data-show-shortcuts]")) before.focus();
  // What has just been swapped in can be reached a moment before htmx has wired it.
  htmx.process(control);
  control.click();
  if (document.activeElement === control) field?.focus();
}

document.addEventListener("keydown", (event) => {
  // A key that is held down must not agree with verdicts that nobody has read.
  if (event.repeat || event.isComposing || event.defaultPrevented) return;
  const field = event.target.closest(FIELDS);
  const isSingle = !(event.ctrlKey || event.metaKey || event.altKey);
  if (isSingle && (field || !singleKeys.checked)) return;
  const keys = pressed(event);
  const candidates = controls(document.querySelector("dialog[open]") ?? document).filter(
    (control) => !control.disabled && control.dataset.shortcut.toLowerCase() === keys,
  );
  const control = closestOf(candidates, event.target);
  if (!control) return;
  event.preventDefault();
  use(control, field);
});

function announce() {
  for (const control of controls(document)) {
    control.ariaKeyShortcuts = control.dataset.shortcut.replace("Ctrl", IS_MAC ? "Meta" : "Control");
  }
}
announce();
onRequest("finally:request", announce);

on("click", "[data-show-shortcuts]", () => {
  const labels = new Map();
  for (const control of controls(document)) {
    const { shortcut, shortcutLabel } = control.dataset;
    const label = shortcutLabel ?? control.ariaLabel ?? (control.labels?.[0] ?? control).textContent;
    if (!labels.has(shortcut)) labels.set(shortcut, label);
  }
  const rows = [...labels].flatMap(([shortcut, label]) => {
    const keys = IS_MAC ? shortcut.replace("Ctrl", "⌘").replace("Alt", "⌥") : shortcut;
    return [create("dt", ...keys.split(/\+(?=.)/).map((key) => create("kbd", key))), create("dd", label)];
  });
  list.querySelector("dl").replaceChildren(...rows);
  list.showModal();
});

// Speech input types letters, which would press buttons.
singleKeys.checked = localStorage.getItem("single-keys") !== "off";
singleKeys.addEventListener("change", () => localStorage.setItem("single-keys", singleKeys.checked ? "on" : "off"));
