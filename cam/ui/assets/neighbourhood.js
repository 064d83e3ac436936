// A symbol between those that use it and those that it uses.

import { h, link, svg } from "./dom.js";
import { count } from "./parts.js";

const SHOWN = 10;
const [WIDTH, BOX, ROW] = [900, 232, 46];

const clipped = (text, length) => (text.length > length ? "…" + text.slice(1 - length) : text);

/** One entry a symbol. It is certain if any of its uses is. */
const neighbours = ({ refs }) =>
  [...Map.groupBy(refs, (use) => use.id).values()].map((uses) => ({
    ...uses[0], uses: uses.length, certain: uses.some((use) => use.confidence === "certain"),
  }));

const box = (node, x, y, kind) =>
  svg("a", { class: kind, href: link("symbol", { path: node.id }) },
    svg("title", {}, `${node.qualified_name} in ${node.file_path}${node.via ? `, via ${node.via}` : ""}`),
    svg("rect", { x, y: y - 19, width: BOX, height: 38, rx: 8 }),
    svg("text", { x: x + 10, y: y - 2 }, clipped(node.qualified_name, 28)),
    svg("text", { class: "place", x: x + 10, y: y + 12 }, clipped(node.file_path, 30), node.uses > 1 && ` ×${node.uses}`));

function arrow(fromX, fromY, toX, toY, kind) {
  const middle = (fromX + toX) / 2;
  return svg("path", { class: `edge ${kind}`, d: `M${fromX},${fromY} C${middle},${fromY} ${middle},${toY} ${toX - 7},${toY} l0,-3 l6,3 l-6,3 l0,-3` });
}

export function neighbourhood(callers, callees) {
  const sides = [neighbours(callers), neighbours(callees)];
  const height = ROW * Math.max(1, ...sides.map((side) => Math.min(SHOWN, side.length)));
  const [centreX, centreY] = [(WIDTH - BOX) / 2, height / 2];
  const column = (side, outward) =>
    side.slice(0, SHOWN).map((node, index, shown) => {
      const [x, y] = [outward ? WIDTH - BOX - 1 : 1, centreY + ROW * (index - (shown.length - 1) / 2)];
      const kind = node.certain ? "certain" : "likely";
      return [outward ? arrow(centreX + BOX, centreY, x, y, kind) : arrow(BOX + 1, y, centreX, centreY, kind), box(node, x, y, kind)];
    });
  const tally = (answer, side, text) =>
    h("span", {}, `${text}: ${count(answer.total, "use")}`,
      side.length > SHOWN && `, the first ${SHOWN} symbols drawn`, answer.possible > 0 && `; ${answer.possible.toLocaleString("en")} more possible`);
  return [
    h("p.legend", {}, tally(callers, sides[0], "In"), h("span", {}, h("i.certain"), "certain", h("i.likely"), "likely"), tally(callees, sides[1], "Out")),
    h("div.scroll", {},
      svg("svg", { class: "graph", viewBox: `0 0 ${WIDTH} ${height}`, role: "group", "aria-label": "Callers and callees" },
        column(sides[0], false), column(sides[1], true), box(callers.resolved, centreX, centreY, "centre"))),
  ];
}
