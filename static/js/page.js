// What every page does: toasts, dialogs, shortcuts, and saying so when a request fails.
const TOAST_MILLISECONDS = 6000;
const toasts = document.getElementById("toasts");

function showFailure(text) {
  const toast = document.getElementById("failure-toast").content.firstElementChild.cloneNode(true);
  toast.querySelector("span").textContent = text;
  toasts.replaceChildren(toast);
}

function expireToasts() {
  // One that offers an action, such as Undo, or reports a failure waits to be dismissed.
  for (const toast of toasts.querySelectorAll(".toast:not(.error, :has(form))")) {
    setTimeout(() => toast.remove(), TOAST_MILLISECONDS);
  }
}
expireToasts();
new MutationObserver(expireToasts).observe(toasts, { childList: true });

// On a narrow screen the current tab may lie past the edge.
for (const tab of document.querySelectorAll(".tabs > [aria-current=page]")) {
  tab.parentElement.scrollLeft = tab.offsetLeft - tab.parentElement.clientWidth / 2;
}

document.addEventListener("click", ({ target }) => {
  target.closest("[data-dismiss]")?.closest(".toast, .notice").remove();
  target.closest("[data-close]")?.closest("dialog").close();
  document.getElementById(target.closest("[data-open]")?.dataset.open)?.showModal();
});

document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, textarea, select, [contenteditable]");
  const search = document.querySelector("input[type=search]");
  const save = document.querySelector("[data-save]");
  if (event.key === "/" && !typing && search) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "s" && (event.ctrlKey || event.metaKey) && save) {
    event.preventDefault();
    save.click();
  }
});

// htmx would put an error page in place of the target, and with it whatever was typed there.
document.addEventListener("htmx:before:swap", (event) => {
  const status = event.detail.ctx.response?.status;
  if (!(status >= 400) || status === 409 || status === 422) return;
  event.preventDefault();
  const causes = {
    400: "The server could not read that request. It may be too large.",
    403: "That was refused. If you signed in again meanwhile, reload the page.",
    404: "That no longer exists. Reload the page to see what is there now.",
  };
  showFailure(causes[status] ?? "The server failed to do that. Its log says why.");
});
document.addEventListener("htmx:error", ({ detail }) => {
  if (detail.error instanceof TypeError) showFailure("The server cannot be reached. What you typed is still here.");
});
