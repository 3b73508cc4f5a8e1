"use strict";

const root = document.documentElement;
const all = (selector) => [...document.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
root.classList.add("has-script");

// The theme follows the system until the reader chooses one.
const system = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
const showTheme = () => byId("theme").setAttribute("aria-pressed", isDark());
byId("theme").addEventListener("click", () => {
  root.dataset.theme = isDark() ? "light" : "dark";
  showTheme();
});
system.addEventListener("change", showTheme);
showTheme();

function filter(kind, project) {
  const inProject = (each) => !project || each.dataset.projects.split(" ").includes(project);
  for (const button of all("#kinds button")) {
    button.setAttribute("aria-pressed", button.dataset.kind === kind);
  }
  if (byId("project")) byId("project").value = project;
  for (const card of all("article")) {
    card.hidden = !inProject(card) || (kind !== "" && card.dataset.kind !== kind);
  }
  for (const quote of all(".quote")) quote.hidden = !inProject(quote);
  for (const more of all(".more")) {
    const count = more.querySelectorAll(".quote:not([hidden])").length;
    more.hidden = count === 0;
    more.firstElementChild.textContent = `${count} more quote${count === 1 ? "" : "s"}`;
  }
  const cards = all("article").filter((card) => !card.closest("#dismissed"));
  const shown = cards.filter((card) => !card.hidden);
  const once = shown.filter((card) => card.closest("#once")).length;
  const words = [`${shown.length} of ${cards.length} findings`];
  if (once) words.push(`, ${once} of them under “Seen once”`);
  words.push(project ? ". Counts and charts are of all projects." : ".");
  byId("matches").textContent = kind || project ? words.join("") : "";
}

const chosenKind = () => document.querySelector("#kinds [aria-pressed=true]")?.dataset.kind ?? "";
const chosenProject = () => byId("project")?.value ?? "";
byId("project")?.addEventListener("change", () => filter(chosenKind(), chosenProject()));

async function copy(button) {
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(button.closest(".proposal, #rules").querySelector("p, ul"));
    button.textContent = "Selected: now copy it";
  }
  byId("copied").textContent = button.textContent;
  setTimeout(() => {
    button.textContent = button.dataset.label;
    byId("copied").textContent = "";
  }, 2000);
}

// A link must not lead to a finding that a filter or a closed shelf hides.
function reveal(target) {
  if (target.hidden) filter("", "");
  target.closest("details")?.setAttribute("open", "");
}

document.addEventListener("click", ({ target }) => {
  const control = target.closest("a, button");
  if (control?.matches("#kinds button")) filter(control.dataset.kind, chosenProject());
  else if (control?.matches(".copy")) copy(control);
  else if (control?.hash) reveal(byId(control.hash.slice(1)));
});
