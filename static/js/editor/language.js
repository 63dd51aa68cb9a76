// Colours and completes rule text. The words come from the server, so they are the parser's own.
import { StreamLanguage } from "../../vendor/codemirror/codemirror.min.js";

const words = JSON.parse(document.getElementById("rules-language").textContent);
const KEYWORDS = new Set(words.keywords);
const NAME = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_]*`;
const WORD = new RegExp(`^${NAME}`, "u");
const BEING_TYPED = new RegExp(String.raw`(?:(${NAME})\.)?(${NAME})?$`, "u");
const HEADING = new RegExp(String.raw`^\s*(?:${words.declarations.join("|")})\s+["\p{L}]`, "iu");

function token(stream) {
  if (stream.match(/^#.*/)) return "comment";
  if (stream.match(/^"(?:[^"\\]|\\.)*"?/)) return "string";
  if (stream.match(/^(?:\d*\.\d+|\d+)%?/)) return "number";
  const before = stream.string[stream.pos - 1];
  const word = stream.match(WORD)?.[0];
  if (!word) return void stream.next();
  const after = stream.peek();
  if (before === "." || after === ":") return null;
  if (after === ".") return "typeName";
  if (KEYWORDS.has(word.toUpperCase())) return "keyword";
  if (after === "(") return "macroName";
  return words.types.includes(word) ? "typeName" : null;
}

export const language = StreamLanguage.define({ token, languageData: { commentTokens: { line: "#" }, closeBrackets: { brackets: ["(", "[", '"'] } } });

// By alias, its type, in the declaration at the cursor.
function aliasesAt(doc, position, members) {
  let first = doc.lineAt(position).number;
  let last = first;
  while (first > 1 && !HEADING.test(doc.line(first).text)) first--;
  while (last < doc.lines && !HEADING.test(doc.line(last + 1).text)) last++;
  const pairs = doc.sliceString(doc.line(first).from, doc.line(last).to).matchAll(new RegExp(String.raw`(${NAME})\s*:\s*(${NAME})`, "gu"));
  return new Map([...pairs].map(([, alias, type]) => [alias, type]).filter(([, type]) => Object.hasOwn(members, type)));
}

// `declared` is what the server last said the ruleset declares.
export function complete({ state, pos, explicit }, { members, entries }) {
  const before = state.sliceDoc(Math.max(state.doc.lineAt(pos).from, pos - 2000), pos);
  if (/["#]/.test(before.replace(/"(?:[^"\\]|\\.)*"/g, ""))) return null;
  const [, owner, typed = ""] = before.slice(-200).match(BEING_TYPED);
  if (!owner && !typed && !explicit) return null;
  const aliases = aliasesAt(state.doc, pos, members);
  const type = aliases.get(owner) ?? owner;
  const own = [...[...aliases].map(([label, detail]) => ({ label, detail, type: "variable" })), ...entries];
  const options = owner ? (Object.hasOwn(members, type) ? members[type] : []) : [...own.map((entry) => ({ ...entry, boost: 1 })), ...words.entries];
  // With the word complete, Enter must start a new line.
  if (!explicit && options.some(({ label, type }) => label === typed || (type === "keyword" && label.toUpperCase() === typed.toUpperCase()))) return null;
  return { from: pos - typed.length, options };
}
