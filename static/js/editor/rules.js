// Makes each textarea[data-rules-editor] an editor of rule text. The attribute is the address that checks it.
import { complete, language } from "./language.js";
import { attach } from "./text.js";

for (const textarea of document.querySelectorAll("textarea[data-rules-editor]")) {
  attach(textarea, textarea.dataset.rulesEditor, language, complete);
}
