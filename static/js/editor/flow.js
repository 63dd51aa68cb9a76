// The editor of a flow's YAML, and the drawing beside it.
import { StreamLanguage } from "../../vendor/codemirror/codemirror.min.js";
import { attach } from "./text.js";

const textarea = document.querySelector("textarea[data-flow-editor]");
const canvas = document.getElementById("flow-drawing");

const offer = (words) => words.split(" ").map((label) => ({ label }));
const KEYS = offer(
  "Type Name Description Next End StartAt States InputConstructor OutputConstructor GlobalConstructor Action Parameters TaskMode " +
    "Timeout Retry Catch Errors MaxAttempts IntervalSeconds BackoffRate MaxBackoffSeconds Branches Condition Default Seconds " +
    "ItemsPath ItemConstructor Processor ProcessorConfig MaxConcurrency ToleratedFailedCount ToleratedFailedPercentage",
);
const VALUES = new Map([
  ["Type", offer("Pass Task Choice Wait Parallel Map Succeed Fail")],
  ["Action", offer("Rules:Execute Person:Ask HTTP:Request FC:InvokeFunction FNF:StartExecution Log:Write")],
  ["TaskMode", offer("RequestComplete WaitForSystemCallback WaitForCustomCallback")],
]);

function token(stream) {
  if ((stream.sol() || /\s/.test(stream.string[stream.pos - 1])) && stream.match(/^#.*/)) return "comment";
  if (stream.match(/^[\p{L}\p{N}_.$-]+(?=:(\s|$))/u)) return "typeName";
  if (stream.match(/^"(?:[^"\\]|\\.)*"|^'[^']*'/)) return "string";
  if (stream.match(/^\$\w+|^(?:true|false|null)\b/)) return "keyword";
  if (stream.match(/^\d+(?:\.\d+)?\b/)) return "number";
  if (stream.match(/^\w+(?=\()/)) return "macroName";
  if (!stream.match(/^[\p{L}\p{N}_][\p{L}\p{N}_']*/u)) stream.next();
  return null;
}

// `declared` is what the text held when it last had no errors.
function complete({ state, pos, explicit }, { states = [], globals = [] }) {
  const before = state.sliceDoc(Math.max(state.doc.lineAt(pos).from, pos - 300), pos);
  const from = (typed, options) => (options?.some(({ label }) => label === typed) && !explicit ? null : options && { from: pos - typed.length, options });
  const named = (labels) => labels.map((label) => ({ label }));
  let found;
  if ((found = before.match(/\$Global\.([\p{L}\p{N}_-]*)$/u))) return from(found[1], named(globals));
  if ((found = before.match(/(?<!\.)\$\w*$/))) return from(found[0], offer("$Input $Output $Global $Context $Item"));
  if ((found = before.match(/^[\s-]*(\w+): +(.*)$/))) return from(found[2], /^(Next|Default|StartAt)$/.test(found[1]) ? named(states) : VALUES.get(found[1]));
  return (found = before.match(/^[\s-]*([A-Z]\w*)$/)) && from(found[1], KEYS);
}

const language = StreamLanguage.define({ token, languageData: { commentTokens: { line: "#" } } });
const view = attach(textarea, textarea.dataset.flowEditor, language, complete);

textarea.addEventListener("rulewright:checked", ({ detail }) => {
  canvas.classList.toggle("stale", !detail.drawing);
  if (detail.drawing) canvas.innerHTML = detail.drawing;
});

canvas.addEventListener("click", (event) => {
  const line = event.target.closest("[data-line]")?.dataset.line;
  if (!line) return;
  event.preventDefault();
  const { from, to } = view.state.doc.line(Math.min(Number(line), view.state.doc.lines));
  view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
  view.focus();
});
