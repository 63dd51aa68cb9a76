// A form with data-keep="a name" holds what was typed in this browser until a save succeeds.
// Its revision is held too, so that restored text still meets a colleague's later change as a conflict.
const SUBMITTED = "rulewright:submitted";
const keyOf = (form) => `rulewright:${document.body.dataset.user}:${form.dataset.keep}`;
const isKept = ({ name, type }) =>
  name && name !== "csrfmiddlewaretoken" && !["file", "password", "submit", "button", "fieldset"].includes(type);
const isTicked = ({ type }) => type === "checkbox" || type === "radio";
const fieldsOf = (form) =>
  [...form.elements].filter(isKept).map((field) => ({
    field,
    name: isTicked(field) ? `${field.name}=${field.value}` : field.name,
    property: isTicked(field) ? "checked" : "value",
  }));

function keep(form) {
  const typed = Object.fromEntries(fieldsOf(form).map(({ field, name, property }) => [name, field[property]]));
  form.dataset.dirty = "";
  try {
    localStorage.setItem(keyOf(form), JSON.stringify(typed));
    delete form.dataset.unkept;
  } catch {
    // Too long for the browser's storage: leaving the page asks first.
    localStorage.removeItem(keyOf(form));
    form.dataset.unkept = "";
  }
}

function restore(form) {
  // The server sent back something newer than what is kept, such as an uploaded file.
  if ("dirty" in form.dataset) return keep(form);
  const typed = JSON.parse(localStorage.getItem(keyOf(form))) ?? {};
  const changed = fieldsOf(form).filter(({ field, name, property }) => name in typed && typed[name] !== field[property]);
  if (changed.every(({ name }) => name === "revision")) return;
  for (const { field, name, property } of changed) field[property] = typed[name];
  const notice = document.getElementById("restored-notice").content.firstElementChild.cloneNode(true);
  form.prepend(notice);
  form.dataset.restored = form.dataset.dirty = "";
  form.dispatchEvent(new Event("rulewright:restored", { bubbles: true }));
}

function forgetIfSaved() {
  const saved = document.querySelector(".toast.success:not([data-seen])");
  if (!saved) return;
  saved.dataset.seen = "";
  const key = sessionStorage.getItem(SUBMITTED);
  localStorage.removeItem(key);
  sessionStorage.removeItem(SUBMITTED);
  for (const form of document.querySelectorAll("form[data-keep]")) {
    if (keyOf(form) !== key) continue;
    delete form.dataset.dirty;
    delete form.dataset.unkept;
    form.querySelector("[data-restored-notice]")?.remove();
  }
}

for (const type of ["input", "change"]) {
  document.addEventListener(type, ({ target }) => {
    const form = target.closest("form[data-keep]");
    if (!form) return;
    sessionStorage.removeItem(SUBMITTED);
    keep(form);
  });
}
document.addEventListener(
  "submit",
  ({ target: form }) => {
    sessionStorage.setItem(SUBMITTED, form.dataset.keep ? keyOf(form) : "");
    if (!form.hasAttribute("hx-post")) delete form.dataset.unkept;
  },
  { capture: true },
);
document.addEventListener("click", ({ target }) => {
  const form = target.closest("[data-discard]")?.closest("form[data-keep]");
  if (!form) return;
  localStorage.removeItem(keyOf(form));
  delete form.dataset.unkept;
  location.replace(form.dataset.page ?? location.pathname + location.search);
});
addEventListener("beforeunload", (event) => {
  if (document.querySelector("form[data-unkept]")) event.preventDefault();
});
document.addEventListener("htmx:finally:request", () => {
  forgetIfSaved();
});

forgetIfSaved();
sessionStorage.removeItem(SUBMITTED);
document.querySelectorAll("form[data-keep]").forEach(restore);
