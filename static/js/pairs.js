// Adds and removes the rows of a [data-pairs] list, whose <template> is an empty row.
document.addEventListener("click", ({ target }) => {
  const list = target.closest("[data-pairs]");
  if (target.closest("[data-add-pair]")) {
    const template = list.querySelector("template");
    template.before(template.content.cloneNode(true));
    template.previousElementSibling.querySelector("input").focus();
  } else if (target.closest("[data-remove-pair]")) {
    target.closest(".pair").remove();
    list.querySelector("[data-add-pair]").focus();
  }
});
