"use strict";

const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
root.classList.add("has-script");

// A browser may deny a file its storage. The page then works, and only forgets.
function remember(storage, key, value) {
  try {
    window[storage].setItem(`minerd.${key}`, JSON.stringify(value));
  } catch {}
}
function recall(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(`minerd.${key}`));
  } catch {
    return null;
  }
}

// The theme follows the system until the reader chooses one.
const system = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
const showTheme = () => byId("theme").setAttribute("aria-pressed", isDark());
byId("theme").addEventListener("click", () => {
  root.dataset.theme = isDark() ? "light" : "dark";
  remember("localStorage", "theme", root.dataset.theme);
  showTheme();
});
system.addEventListener("change", showTheme);
root.dataset.theme = recall("localStorage", "theme") ?? "";
showTheme();

const number = (count) => count.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const everything = { kind: "", project: "" };
let chosen = everything;

const fits = ({ dataset }, { kind, project }) =>
  (!kind || dataset.kind === kind) && (!project || dataset.projects.split(" ").includes(project));

// Each shelf has a tally of all its findings, also of those that got no card.
const count = (tallies, wanted) =>
  tallies.reduce((sum, each) => sum + (fits(each, wanted) ? Number(each.value) : 0), 0);
const tallies = all(".shelf:not(#dismissed) > data");

// Filtering moves quotes in and out of a card's fold, so their first places are noted.
const quotesOf = new Map(
  all("article").map((card) => [
    card,
    { quotes: all(".quote", card), open: all(":scope > .quote", card).length },
  ]),
);

function filterCard(card) {
  card.hidden = !fits(card, chosen);
  if (card.hidden) return;
  const { quotes, open } = quotesOf.get(card);
  const isChosen = (each) => each.dataset.project === chosen.project;
  for (const share of all(".share", card)) share.hidden = !isChosen(share);
  for (const quote of quotes) quote.hidden = chosen.project !== "" && !isChosen(quote);
  const shown = quotes.filter((quote) => !quote.hidden);
  for (const note of all(".elsewhere", card)) note.hidden = !chosen.project || shown.length > 0;
  for (const more of all(".more", card)) {
    more.before(...shown.slice(0, open));
    more.append(...shown.slice(open));
    more.hidden = shown.length <= open;
    more.firstElementChild.textContent = plural(shown.length - open, "more quote");
  }
}

function filterShelf(shelf) {
  const cards = all("article", shelf);
  cards.forEach(filterCard);
  const total = count(all("data", shelf), chosen);
  const rest = total - cards.filter((card) => !card.hidden).length;
  shelf.hidden = total === 0;
  shelf.querySelector(":scope > summary .count")?.replaceChildren(number(total));
  shelf.querySelector(".rest").hidden = rest === 0;
  shelf.querySelector(".rest span").textContent = number(rest);
}

function describeMatches() {
  const total = count(tallies, chosen);
  const once = count(all("#once > data"), chosen);
  const rest = total - all(".shelf:not(#dismissed) > article:not([hidden])").length;
  return [
    `${number(total)} of ${plural(count(tallies, everything), "finding")}`,
    once ? `, ${number(once)} of them under “Seen once”.` : ".",
    rest ? ` This page has ${number(total - rest)}, with ${number(rest)} more in findings.json.` : "",
  ].join("");
}

function filter(change) {
  chosen = { ...chosen, ...change };
  remember("sessionStorage", root.dataset.run, chosen);
  const isFiltered = Boolean(chosen.kind || chosen.project);
  for (const button of all("#kinds button")) {
    const { kind } = button.dataset;
    button.setAttribute("aria-pressed", kind === chosen.kind);
    button.querySelector("span")?.replaceChildren(number(count(tallies, { ...chosen, kind })));
  }
  if (byId("project")) byId("project").value = chosen.project;
  all(".shelf:has(> .rest)").forEach(filterShelf);
  // These lists know neither kinds nor projects.
  for (const list of all(".unfiltered")) list.hidden = isFiltered;
  // A filter must not seem to give nothing when all that it gives is on a closed shelf.
  if (isFiltered) all("#findings > .shelf:not([hidden])")[0]?.setAttribute("open", "");
  byId("matches").textContent = isFiltered ? describeMatches() : "";
}

byId("project")?.addEventListener("change", ({ target }) => filter({ project: target.value }));

// Since the filter was chosen, a mark may have taken the last finding of its kind.
const earlier = recall("sessionStorage", root.dataset.run);
if (earlier?.kind || earlier?.project) {
  const isOffered = all("#kinds button").some((button) => button.dataset.kind === earlier.kind);
  filter({ kind: isOffered ? earlier.kind : "", project: earlier.project });
}

async function copy(button) {
  button.dataset.label ??= button.textContent;
  const shown = button.closest(".copyable").querySelector(":scope > :is(p, ul, code)");
  try {
    await navigator.clipboard.writeText(button.dataset.copy ?? shown.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(shown);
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
  if (target.hidden) filter(everything);
  target.closest("details")?.setAttribute("open", "");
}

document.addEventListener("click", ({ target }) => {
  const control = target.closest("a, button");
  if (control?.matches("#kinds button")) filter({ kind: control.dataset.kind });
  else if (control?.matches(".copy")) copy(control);
  else if (control?.hash) reveal(byId(control.hash.slice(1)));
});
