// The virtual filesystem: folders, files and symbols.

import { get, h, link } from "./dom.js";
import { neighbourhood } from "./neighbourhood.js";
import { badge, card, count, empty, flags, listing, memoryLink, pager, searchBox } from "./parts.js";

const isFolder = (entry) => entry.kind === "dir" || entry.kind === "project";
const target = (entry) => link(isFolder(entry) ? "code" : "symbol", { path: entry.id ?? entry.path });

function frame({ path = "", file = null, q = "" }, ...body) {
  const names = path.split("/").filter(Boolean);
  const crumb = (name, index) => {
    const upTo = names.slice(0, index + 1).join("/");
    return [h("span.quiet", {}, "/"), h("a", { href: link(file && upTo.length >= file.length ? "symbol" : "code", { path: upTo }) }, name)];
  };
  return h("div", {},
    h("div.heading", {}, h("h1.crumbs", {}, h("a", { href: link("code") }, "Code"), names.map(crumb)), searchBox("find", "Find a symbol", q)),
    body);
}

const entries = (rows, place) =>
  h("nav.items", {}, rows.map((entry) =>
    h("a", { href: target(entry) },
      h("span.mono", {}, entry.qualified_name ?? entry.name, isFolder(entry) && "/"),
      place && h("span.quiet", {}, `${entry.file_path}:${entry.start_line}`),
      entry.kind !== "dir" && entry.kind !== "file" && badge(entry.kind.replace("_", " ")))));

export async function folder(query) {
  const page = await get("folder", query);
  const advice = "cam found no source here. `cam status` says what it skipped, and `.camignore` can bring back what git ignores.";
  return frame(query, page.rows.length ? card(null, entries(page.rows)) : empty("No code", advice), pager(page, "code", query));
}

export async function find(query) {
  if (!query.q) return folder({});
  const { hits, total_matches: total } = await get("find", query);
  const title = total > hits.length ? `The best ${hits.length} of ${count(total, "symbol")}` : count(total, "symbol");
  return frame(query, hits.length ? card(title, entries(hits, true)) : empty("No symbol has that name", "Try a part of the name."));
}

function uses({ refs, total }) {
  const row = (use) => h("li", {},
    h("div.title", {}, h("a.mono", { href: target(use) }, use.qualified_name), use.confidence !== "certain" && badge(use.confidence, "warn"),
      use.via && badge(`via ${use.via}`), h("span.quiet", {}, `${use.file_path}:${use.line}`)),
    h("code.text", {}, use.text));
  const title = total > refs.length ? `${refs.length} of ${count(total, "use")}` : count(total, "use");
  return total > 0 && h("details.card", {}, h("summary", {}, title), h("ul.rows", {}, refs.map(row)));
}

export async function symbol(query) {
  const shown = await get("symbol", query);
  if (shown.status === "ambiguous") return frame({}, card("Which one?", entries(shown.candidates, true)));
  const memories = shown.memories?.length
    ? h("ul.rows", {}, shown.memories.map((memory) => h("li.title", {}, memoryLink(memory), flags(memory))))
    : h("p.quiet", {}, "None yet. Pin one with ", h("code", {}, "cam add --about"), ".");
  return frame({ path: shown.path, file: shown.file_path },
    h("div.split", {},
      h("div", {},
        shown.callers && card("Callers and callees", neighbourhood(shown.callers, shown.callees)),
        card(shown.kind.replace("_", " "), listing(shown.lines, shown.first_line)),
        pager(shown, "symbol", query),
        shown.callers && uses(shown.callers)),
      h("aside", {}, card("Memories about it", memories), shown.members.length > 0 && card("Symbols", entries(shown.members)))));
}
