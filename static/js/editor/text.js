// Makes a textarea a CodeMirror editor, whose text the server checks.
// The textarea stays the form's field, and always holds the same text.
import * as cm from "../../vendor/codemirror/codemirror.min.js";

const fromOutside = cm.Annotation.define();
const editors = new Map();
const colours = cm.HighlightStyle.define([
  { tag: cm.tags.comment, class: "tok-comment" },
  { tag: cm.tags.string, class: "tok-string" },
  { tag: cm.tags.number, class: "tok-number" },
  { tag: cm.tags.keyword, class: "tok-keyword" },
  { tag: cm.tags.typeName, class: "tok-type" },
  { tag: cm.tags.macroName, class: "tok-function" },
]);

// Shows a text without counting that as typing.
export function showText(textarea, text) {
  const view = editors.get(textarea);
  if (text === view.state.doc.toString()) return;
  view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, annotations: fromOutside.of(true) });
}

// The server counts characters, and JavaScript counts the halves of an emoji.
function offsetsIn(text) {
  const wide = [...text.matchAll(/[\u{10000}-\u{10FFFF}]/gu)].map(({ index }, count) => index - count);
  return (offset) => Math.min(text.length, offset + wide.filter((at) => at < offset).length);
}

function actionOf(cure, textarea, text, offsetOf) {
  const apply = (view) => {
    if (cure.declares) return textarea.dispatchEvent(new CustomEvent("rulewright:declare", { bubbles: true, detail: cure }));
    if (view.state.doc.toString() !== text) return;
    view.dispatch({ changes: { from: offsetOf(cure.start), to: offsetOf(cure.end), insert: cure.text } });
    view.focus();
  };
  return { name: cure.label, apply };
}

function listFindings(list, view, diagnostics) {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const items = diagnostics.map(({ from, message, actions, severity }) => {
    const item = element("div", { className: `finding ${severity}` });
    item.append(element("span", { textContent: `Line ${view.state.doc.lineAt(from).number}: ${message}` }));
    for (const { name, apply } of actions) {
      item.append(element("button", { type: "button", className: "small", textContent: name, onclick: () => apply(view) }));
    }
    return item;
  });
  list.replaceChildren(...items);
}

// Left to Chromium, typing over coloured text makes inline styles, which the page's CSP forbids.
function typeOverSelection({ inputType, data }, view) {
  const { from, to, empty } = view.state.selection.main;
  if (inputType !== "insertText" || empty || view.state.readOnly) return false;
  const typing = () => view.state.update(view.state.replaceSelection(data ?? ""), { userEvent: "input.type", scrollIntoView: true });
  if (!view.state.facet(cm.EditorView.inputHandler).some((handle) => handle(view, from, to, data ?? "", typing))) view.dispatch(typing());
  return true;
}

// A message about the whole text links to its place, as in #line-12-5.
function goTo(view, hash) {
  const [, line, column] = hash.match(/^#line-([1-9]\d*)-([1-9]\d*)$/) ?? [];
  if (!line) return;
  const { from, text } = view.state.doc.line(Math.min(line, view.state.doc.lines));
  const anchor = from + offsetsIn(text)(column - 1);
  view.dispatch({ selection: { anchor }, effects: cm.EditorView.scrollIntoView(anchor, { y: "center" }) });
  view.focus();
}

export function attach(textarea, address, language, complete) {
  const list = document.getElementById(textarea.dataset.findings);
  const offered = (cure) => !textarea.readOnly && (!cure.declares || "declare" in textarea.form.dataset);
  let declared = { members: {}, entries: [] };

  async function check(view) {
    const text = view.state.doc.toString();
    const body = new URLSearchParams({ text, csrfmiddlewaretoken: textarea.form.elements.csrfmiddlewaretoken.value });
    // With the server away there is nothing to underline; saving says what is wrong.
    const answer = await fetch(address, { method: "POST", body }).then((response) => response.json()).catch(() => null);
    if (!answer || text !== view.state.doc.toString()) return [];
    declared = answer.declared ?? declared;
    textarea.dispatchEvent(new CustomEvent("rulewright:checked", { detail: answer }));
    const offsetOf = offsetsIn(text);
    const diagnostics = answer.findings.map(({ start, end, message, cures, severity = "error" }) => ({
      from: offsetOf(start),
      to: offsetOf(end),
      severity,
      message,
      actions: cures.filter(offered).map((cure) => actionOf(cure, textarea, text, offsetOf)),
    }));
    if (list) listFindings(list, view, diagnostics);
    return diagnostics;
  }

  function copyToField({ docChanged, state, transactions }) {
    if (!docChanged) return;
    textarea.value = state.doc.toString();
    if (!transactions.some((each) => each.annotation(fromOutside))) textarea.dispatchEvent(new Event("input", { bubbles: true }));
  }

  const [label] = textarea.labels;
  const view = new cm.EditorView({
    doc: textarea.value,
    extensions: [
      cm.EditorView.cspNonce.of(document.querySelector("meta[name=csp-nonce]").content),
      cm.EditorView.contentAttributes.of({ "aria-label": label.textContent, tabindex: "0" }),
      cm.EditorView.editorAttributes.of({ class: textarea.className }),
      cm.EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      cm.EditorView.lineWrapping,
      cm.EditorView.updateListener.of(copyToField),
      cm.EditorState.readOnly.of(textarea.readOnly),
      cm.lineNumbers(),
      cm.lintGutter(),
      cm.history(),
      cm.search({ top: true }),
      cm.bracketMatching(),
      cm.closeBrackets(),
      cm.autocompletion({ override: [(context) => complete(context, declared)], icons: false }),
      // A long text takes the server longer, so it is checked after a longer pause.
      cm.linter(check, {
        delay: textarea.value.length > 100_000 ? 1500 : 250,
        needsRefresh: ({ transactions }) => transactions.some((each) => each.annotation(fromOutside)),
      }),
      cm.keymap.of([{ key: "Tab", run: cm.acceptCompletion }, ...cm.closeBracketsKeymap, ...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap, ...cm.lintKeymap]),
      language,
      cm.syntaxHighlighting(colours),
    ],
  });
  editors.set(textarea, view);
  label.removeAttribute("for");
  label.addEventListener("click", () => view.focus());
  textarea.hidden = true;
  textarea.after(view.dom);
  // Typing is reported once, by the textarea; the search box is no part of the form.
  for (const type of ["input", "change"]) view.dom.addEventListener(type, (event) => event.stopPropagation());
  document.body.addEventListener("draft-changed", () => view.dispatch({ annotations: fromOutside.of(true) }));
  cm.forceLinting(view);
  // Following such a link on this page must not navigate, since htmx reloads on going back.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href*='#line-']");
    if (link?.pathname !== location.pathname) return;
    event.preventDefault();
    goTo(view, link.hash);
  });
  goTo(view, location.hash);
  return view;
}
