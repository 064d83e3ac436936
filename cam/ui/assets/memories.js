// The tree, the timeline and search.

import { get, h, link, notify } from "./dom.js";
import { badge, card, count, day, empty, flags, memoryLink, pager, searchBox, tabs } from "./parts.js";

const HOW_TO_ADD = 'Ask your agent to remember something, or run `cam add --summary "…" --body "…"`.';
const LISTS = { bm25: "words", passage: "passage", vector: "meaning", date: "date" };

function frame(current, query, ...body) {
  const choices = [
    ["Tree", "memories", {}],
    ["User-wide", "memories", { store: "user" }],
    ["Timeline", "timeline", {}],
    ["With messages", "timeline", { show: "messages" }],
    ["Forgotten", "timeline", { show: "forgotten" }],
  ];
  const isCurrent = (view, own) => view === current && own.store === query.store && own.show === query.show;
  return h("div.column", {},
    h("h1", {}, "Memories"),
    searchBox("search", "Search memories", query.q),
    tabs(choices.map(([text, view, own]) => [text, link(view, own), isCurrent(view, own)])),
    body);
}

function branch(node, store) {
  const title = [memoryLink(node), flags(node)];
  if (!node.children) return h("li.leaf", {}, title);
  const list = h("ul");
  const load = async (offset) => {
    const page = await get("tree", { parent: node.id, store, offset }).catch((error) => notify(error.message));
    if (!page) return;
    list.append(...page.rows.map((child) => branch(child, store)));
    const more = h("li.leaf", {}, h("button", { onclick: () => (more.remove(), load(offset + page.size)) }, "Show more"));
    if (page.more) list.append(more);
  };
  const ontoggle = () => list.childElementCount || load(0);
  return h("li", {}, h("details", { ontoggle }, h("summary", {}, title, h("span.quiet", {}, node.children)), list));
}

export async function tree(query) {
  const page = await get("tree", query);
  if (!page.total) {
    const advice = query.store ? "`cam add --user` stores a memory that holds in every project." : HOW_TO_ADD;
    return frame("memories", query, empty("No memories yet", advice));
  }
  return frame("memories", query,
    card(`${count(page.total, "memory", "memories")} at the top`, h("ul.tree", {}, page.rows.map((node) => branch(node, query.store ?? "")))),
    pager(page, "memories", query));
}

export async function timeline(query) {
  const page = await get("timeline", query);
  const days = Map.groupBy(page.rows, (memory) => day(memory.created_at));
  const row = (memory) => h("li", {}, h("div.title", {}, memoryLink(memory), flags(memory)), h("p.quiet", {}, memory.preview));
  const nothing = query.show === "forgotten"
    ? empty("Nothing is forgotten", "A memory that you forget waits here, and can be restored.")
    : empty("No memories yet", HOW_TO_ADD);
  return frame("timeline", query,
    days.size ? [...days].map(([date, rows]) => card(date, h("ul.rows", {}, rows.map(row)))) : nothing,
    pager(page, "timeline", query));
}

function hit(memory) {
  const { relevance, factor, ranks, passage, via } = memory.ranking;
  return h("li", {},
    h("div.title", {}, memoryLink(memory), flags(memory)),
    h("p.passage", {}, passage || memory.body),
    h("p.why", {},
      h("meter", { value: memory.score, "aria-label": "Score" }),
      h("span", {}, h("strong", {}, memory.score.toFixed(2)), ` = relevance ${relevance.toFixed(2)} × retention factor ${factor.toFixed(2)}`),
      Object.entries(ranks).map(([list, rank]) => badge(`#${rank} by ${LISTS[list] ?? list}`, "accent")),
      via && h("a", { href: link("memory", { id: via }) }, "an older revision matched")));
}

export async function search(query) {
  if (!query.q) return tree({});
  const { hits, problem } = await get("search", query).catch((error) => ({ problem: error.message }));
  if (problem) return frame("search", query, empty("cam cannot search for that", problem));
  return frame("search", query, hits.length
    ? [card(`What an agent would recall`, h("ol.rows", {}, hits.map(hit))), h("p.quiet", {}, "Searching here does not refresh a memory's retention.")]
    : empty("Nothing fits", "An agent that asked this would get no memory, and go on to the code. Try other words."));
}
