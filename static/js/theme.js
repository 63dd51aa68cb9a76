// Runs before the first paint, so that a chosen theme never flashes. The admin reads the same key.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "auto";

document.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-switch-theme]")) return;
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const shown = root.dataset.theme === "auto" ? system : root.dataset.theme;
  const wanted = shown === "dark" ? "light" : "dark";
  root.dataset.theme = wanted === system ? "auto" : wanted;
  localStorage.setItem("theme", root.dataset.theme);
});
