// CodeMirror in place of the form's text box, which it keeps up to date.
import * as cm from "../../vendor/codemirror.min.js";
import { prose, underlineUnknown } from "./prose.js";
import { python } from "./python.js";

const holder = document.getElementById("text");
const box = holder.querySelector("textarea");
const languages = { prose, python };

const view = new cm.EditorView({
  parent: holder,
  doc: box.value,
  extensions: [
    cm.history(),
    cm.autocompletion({ icons: false }),
    languages[holder.dataset.language](holder.dataset),
    // Ctrl+Enter is the page's shortcut for "Try it".
    cm.keymap.of([...cm.defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...cm.historyKeymap]),
    cm.EditorView.lineWrapping,
    cm.EditorState.readOnly.of(box.matches(":disabled")),
    cm.EditorView.contentAttributes.of({ "aria-labelledby": "text-label" }),
    cm.EditorView.updateListener.of(({ docChanged, state }) => {
      if (!docChanged) return;
      box.value = state.doc.toString();
      box.dispatchEvent(new Event("input", { bubbles: true }));
    }),
  ],
});
box.hidden = true;
let hasCursor = false;
holder.addEventListener("focusin", () => (hasCursor = true));
// "Rewrite this judge" leads here. No element has that id, or the browser would take the focus away again.
if (location.hash === "#write") {
  view.dispatch({ selection: { anchor: view.state.doc.length } });
  view.focus();
}

export const text = () => box.value;

/** As an edit of its own, so that Undo brings the old text back. */
export function replaceText(insert) {
  view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, annotations: cm.isolateHistory.of("full") });
  view.focus();
}

/** Underlines a faulty line and unknown variables, in place of whatever was underlined. */
export function mark({ line, message, unknown = [] }) {
  const { doc } = view.state;
  const faults = underlineUnknown(doc.toString(), unknown);
  if (line) {
    const { from, to } = doc.line(Math.min(line, doc.lines));
    faults.push({ from, to, severity: "error", message });
  }
  view.dispatch(cm.setDiagnostics(view.state, faults));
}

/** Where the cursor is, or at the end if nobody has put it anywhere. */
export function insertText(insert) {
  if (!hasCursor) view.dispatch({ selection: { anchor: view.state.doc.length } });
  const isInAWord = /[\p{L}\d.,:;]/u.test(view.state.sliceDoc(0, view.state.selection.main.from).at(-1) ?? "");
  view.dispatch(view.state.replaceSelection(isInAWord ? ` ${insert}` : insert));
  view.focus();
}
