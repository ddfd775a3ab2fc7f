// Scripts. What is completed comes from the reference on the page.
import * as cm from "../../vendor/codemirror.min.js";
import { variableNames } from "./variables.js";

const labelled = (labels) => labels.map((label) => ({ label }));

function contextNames() {
  const terms = [...document.querySelectorAll("#reference dt")];
  return terms.map((term) => ({ label: term.textContent, info: term.nextElementSibling.textContent, boost: 10 }));
}

function complete(context) {
  const offer = (word, options) => ({ from: context.matchBefore(word).from, options });
  if (context.matchBefore(/variables(\.get\(|\[)["']\w*/)) return offer(/\w*/, labelled(variableNames()));
  if (context.matchBefore(/^\s*(import|from) [\w.]*/)) {
    return offer(/[\w.]*/, labelled(document.getElementById("modules").textContent.split(", ")));
  }
  const isInText = /String|Comment/.test(cm.syntaxTree(context.state).resolveInner(context.pos, -1).name);
  const word = context.matchBefore(/[A-Za-z_][\w.]*/);
  if (isInText || !(word || context.explicit)) return null;
  return offer(/[\w.]*/, contextNames().filter(({ label }) => label.startsWith(word?.text ?? "")));
}

export const python = () => [
  // Not the language's own list of built-ins, which offers `open` and others that a script cannot use.
  cm.pythonLanguage,
  cm.pythonLanguage.data.of({ autocomplete: complete }),
  cm.pythonLanguage.data.of({ autocomplete: cm.localCompletionSource }),
  cm.syntaxHighlighting(cm.classHighlighter),
  cm.indentUnit.of("    "),
  cm.indentOnInput(),
  cm.bracketMatching(),
  cm.lineNumbers(),
  cm.lintGutter(),
  // Escape and then Tab leaves the editor.
  cm.keymap.of([{ key: "Tab", run: cm.acceptCompletion }, cm.indentWithTab]),
];
