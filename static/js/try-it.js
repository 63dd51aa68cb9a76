// Keeps the facts typed into Try it in this browser, so that they follow the author from page to page.
const UNSAVED = "form[data-dirty] [data-save]";
// In storage, since saving a new rule loads another page.
const RUN_ONCE_SAVED = "rulewright:run-once-saved";

customElements.define(
  "try-it",
  class extends HTMLElement {
    connectedCallback() {
      this.form = this.querySelector("form");
      this.key = `rulewright:${document.body.dataset.user}:try:${this.dataset.ruleset}`;
      this.addEventListener("input", () => this.keep());
      this.addEventListener("htmx:after:swap", (event) => this.swapped(event));
      this.querySelector("[data-start-over]").addEventListener("click", () => this.startOver());
      for (const button of this.querySelectorAll("[data-sample]")) {
        button.addEventListener("click", () => this.runSample(button.dataset.sample));
      }
      this.querySelector("#try-run").addEventListener("click", (event) => this.saveFirst(event));
      if (!document.querySelector(".toast.success")) sessionStorage.removeItem(RUN_ONCE_SAVED);
      const kept = JSON.parse(localStorage.getItem(this.key));
      if (kept) this.draw(kept);
    }

    keep() {
      const typed = [...new FormData(this.form)].filter(([, value]) => typeof value === "string");
      try {
        localStorage.setItem(this.key, JSON.stringify(Object.fromEntries(typed)));
        delete this.form.dataset.unkept;
      } catch {
        this.form.dataset.unkept = "";
      }
    }

    // The server draws the fields, since only it knows what the draft declares now.
    draw({ mode = "form", paste = "", ...values }) {
      this.form.elements.mode.value = mode;
      this.form.elements.paste.value = paste;
      const target = this.querySelector("#try-fields");
      // Emptied first, or htmx would send its fields along.
      target.replaceChildren();
      return htmx.ajax("POST", this.form.getAttribute("hx-post"), { source: this, target, values, swap: "innerHTML" });
    }

    // Otherwise the result would be that of rules other than those in the editor beside it.
    saveFirst(event) {
      const save = document.querySelector(UNSAVED);
      if (!save) return;
      event.preventDefault();
      this.keep();
      sessionStorage.setItem(RUN_ONCE_SAVED, "yes");
      save.click();
    }

    swapped({ detail }) {
      this.keep();
      if (sessionStorage.getItem(RUN_ONCE_SAVED) && !document.querySelector(UNSAVED)) {
        sessionStorage.removeItem(RUN_ONCE_SAVED);
        this.querySelector("#try-run").click();
      }
      if (!detail.ctx.request.body?.has?.("run")) return;
      const invalid = this.querySelector("[aria-invalid=true]");
      if (invalid) invalid.focus();
      else this.querySelector("#try-result").scrollIntoView({ block: "nearest" });
    }

    runSample(facts) {
      const { mode, paste } = this.form.elements;
      mode.value = "paste";
      // Inserted as if typed, so that Undo brings back what was there.
      paste.select();
      paste.focus();
      document.execCommand("insertText", false, facts);
      this.querySelector("#try-run").click();
    }

    async startOver() {
      this.form.elements.upload.value = "";
      await this.draw({ mode: this.form.elements.mode.value });
      localStorage.removeItem(this.key);
    }
  },
);

document.body.addEventListener("draft-changed", () => {
  document.querySelector("try-it [data-stale]")?.removeAttribute("hidden");
});
