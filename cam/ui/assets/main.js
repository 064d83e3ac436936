// Routing, keys and the theme.

import { find, folder, symbol } from "./code.js";
import { get, h } from "./dom.js";
import { search, timeline, tree } from "./memories.js";
import { memory } from "./memory.js";
import { empty } from "./parts.js";
import { review } from "./review.js";
import { status } from "./status.js";

const SECTIONS = {
  memories: { memories: tree, timeline, search, memory },
  review: { review },
  code: { code: folder, find, symbol },
  status: { status },
};

const main = document.querySelector("main");
let drawn = 0;

async function draw() {
  const [, name, rest] = location.hash.match(/^#\/([^?]+)\??(.*)/) ?? ["", "memories", ""];
  const section = Object.keys(SECTIONS).find((each) => Object.hasOwn(SECTIONS[each], name));
  for (const tab of document.querySelectorAll("header nav a")) tab.ariaCurrent = tab.hash === `#/${section}` ? "page" : null;
  const turn = ++drawn;
  main.ariaBusy = "true";
  const waiting = section === "code" ? "The first look at a project indexes it, which can take a minute." : "";
  const slow = setTimeout(() => turn === drawn && main.replaceChildren(empty("Working…", waiting)), 1000);
  const view = section
    ? await SECTIONS[section][name](Object.fromEntries(new URLSearchParams(rest))).catch((error) => empty("cam cannot show this", error.message))
    : empty("There is no such view", "Choose one above.");
  clearTimeout(slow);
  if (turn !== drawn) return;
  main.replaceChildren(view);
  main.ariaBusy = "false";
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  const [current, list] = [main.querySelector(".queue [aria-current]"), main.querySelector(".queue .items")];
  if (current) list.scrollTop = current.offsetTop - list.clientHeight / 2;
}

// An element with `data-key` is worked by that key. None is while a view loads, as it would act on the old one.
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea") || main.ariaBusy === "true") return;
  const element = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key);
  if (!element || (event.repeat && element.matches("button"))) return;
  event.preventDefault();
  element.matches("input") ? element.focus() : element.click();
});

const { dataset } = document.documentElement;
if (localStorage.theme) dataset.theme = localStorage.theme;
document.getElementById("theme").addEventListener("click", () => {
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = dataset.theme = dark ? "light" : "dark";
});

addEventListener("hashchange", draw);
draw();
get("project").then(({ name }) => {
  document.getElementById("project").replaceChildren(h("span", {}, name));
  document.title = `${name} · cam`;
});
