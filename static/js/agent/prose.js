// Instructions: prose with {{ variables }} in it.
import * as cm from "../../vendor/codemirror.min.js";
import { addVariable, variableNames } from "./variables.js";

const TAG = /\{\{[^{}]*\}\}|\{%[^{}]*%\}/g;
const tags = (text) => [...text.matchAll(TAG)].map(({ 0: tag, index }) => ({ tag, from: index, to: index + tag.length }));

/** Gives a class to the stretches that `find` picks from the text. */
function marking(className, find) {
  const mark = cm.Decoration.mark({ class: className });
  return cm.EditorView.decorations.compute(["doc"], ({ doc }) =>
    cm.Decoration.set(find(doc.toString()).map(({ from, to }) => mark.range(from, to))),
  );
}

function addedSince(published, text) {
  const changes = published ? cm.presentableDiff(published, text, { scanLimit: 500 }) : [];
  return changes.map(({ fromB, toB }) => ({ from: fromB, to: toB })).filter(({ from, to }) => from < to);
}

function completeVariable(context) {
  const opened = context.matchBefore(/\{\{\s*[\p{L}\d_]*/u);
  if (!opened) return null;
  const rest = context.state.sliceDoc(context.pos, context.pos + 200).match(/^[\p{L}\d_]*(\s*\}\}|(?=\s*\|))?/u);
  const isFiltered = rest[1] === "";
  const apply = (view, { label }) => {
    const insert = isFiltered ? `{{ ${label}` : `{{ ${label} }}`;
    const to = context.pos + (rest[1] === undefined ? 0 : rest[0].length);
    view.dispatch(cm.insertCompletionText(view.state, insert, opened.from, to));
  };
  return { from: context.matchBefore(/[\p{L}\d_]*/u).from, options: variableNames().map((label) => ({ label, apply })) };
}

export const prose = ({ published, placeholder }) => [
  cm.placeholder(placeholder ?? ""),
  cm.EditorView.contentAttributes.of({ spellcheck: "true" }),
  cm.EditorState.languageData.of(() => [{ autocomplete: completeVariable }]),
  marking("cm-template", tags),
  marking("cm-added", (text) => addedSince(published, text)),
];

/** The server says which names are unknown, since only Jinja2 can tell them from a loop's own. */
export function underlineUnknown(text, unknown) {
  const words = tags(text).flatMap(({ tag, from }) =>
    [...tag.matchAll(/[\p{L}\d_]+/gu)].map(({ 0: name, index }) => ({ name, from: from + index })),
  );
  return words
    .filter(({ name }) => unknown.includes(name))
    .map(({ name, from }) => ({
      from,
      to: from + name.length,
      severity: "error",
      message: `“${name}” is not a variable.`,
      actions: [{ name: "Add it as a variable", apply: () => addVariable(name) }],
    }));
}
