// Selected words of a reply become a condition with one click.
import { post } from "./actions.js";

const button = document.getElementById("check-selection");
let offer = null;

function selectedWords() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0).cloneRange();
  // Of a message with Markdown, either the formatted or the exact text is to be seen.
  const bubbles = [...document.querySelectorAll("[data-quotable]")].filter(
    (bubble) => range.intersectsNode(bubble) && bubble.checkVisibility(),
  );
  const pieces = bubbles.map((bubble) => {
    const piece = range.cloneRange();
    if (!bubble.contains(piece.startContainer)) piece.setStart(bubble, 0);
    if (!bubble.contains(piece.endContainer)) piece.setEnd(bubble, bubble.childNodes.length);
    // Of a simulated turn's replies, another run may have the words in any.
    const when = bubble.closest("[data-simulated]") ? "some" : undefined;
    return { turn: bubble.closest(".turn"), reply: bubble.closest(".reply"), when, text: piece.toString(), box: piece.getBoundingClientRect() };
  });
  const filled = pieces.filter((piece) => piece.text.trim());
  if (!filled.length || filled.some((piece) => piece.reply !== filled[0].reply)) return null;
  return { ...filled.at(-1), text: filled.map((piece) => piece.text).join("\n").trim() };
}

function follow() {
  offer = selectedWords();
  button.hidden = !offer;
  if (!offer) return;
  button.style.top = `${Math.min(offer.box.bottom + 6, innerHeight - 36)}px`;
  button.style.left = `${Math.max(8, offer.box.right - button.offsetWidth)}px`;
}

if (button) {
  document.addEventListener("selectionchange", follow);
  document.addEventListener("scroll", follow, true);
  button.addEventListener("pointerdown", (event) => event.preventDefault());
  button.addEventListener("click", () => {
    post(offer.turn.dataset.offer, { offer: JSON.stringify({ contains: offer.text, when: offer.when }) });
    getSelection().removeAllRanges();
  });
}
