// The event graph.

import { fill, h, styled, svg } from "../lib/dom.js";
import { capital, moment, number, span } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { button, empty, facts } from "../lib/parts.js";
import { tree } from "../lib/tree.js";
import { HEIGHT, WIDTH, layOut } from "./layout.js";

const STATES = ["waiting", "fired", "matched", "missed"];
/** @type {Record<string, import("../lib/icons.js").IconName>} */
const ICONS = { user: "user", world: "world", oracle: "oracle", condition: "question", validator: "check", stop: "flag" };

/** @param {import("./episode.js").Episode} episode @returns {import("./page.js").Panel} */
export function graphPanel(episode) {
  const [legend, canvas, details] = [h("div", "legend"), h("div", "canvas"), h("div", "node-details")];
  const root = h("div", "graph", legend, canvas, details);
  /** @type {string | null} */
  let chosen = null;

  /** @param {GraphNode[]} nodes */
  function render(nodes) {
    const { places, paths, width, height } = layOut(nodes, canvas.clientWidth);
    const edges = paths.map(({ to, path }) => svg("path", { class: `edge is-${to.state}`, d: path }));
    const boxes = nodes.map((node) => {
      const onclick = () => {
        chosen = chosen === node.id ? null : node.id;
        render(nodes);
      };
      const attributes = { type: "button", class: `node ${node.kind} is-${node.state}`, "aria-pressed": node.id === chosen, "data-key": node.id, title: node.id, onclick };
      const state = h("span", "small", h("span", "standing", capital(node.state)), " · ", node.app ?? node.kind);
      const [x, y] = places.get(node.id) ?? [0, 0];
      const box = h("button", attributes, h("span", "dot", icon(ICONS[node.kind])), h("span", "label", h("strong", null, node.tool ?? node.id), state));
      return styled(box, { left: `${x}px`, top: `${y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` });
    });
    fill(canvas, styled(h("div", "sheet", svg("svg", { width, height, "aria-hidden": true }, edges), boxes), { width: `${width}px` }));
    const node = nodes.find(({ id }) => id === chosen);
    fill(details, node && describe(node, episode));
  }

  async function draw() {
    /** @type {Graph} */
    const { nodes, total } = await episode.look({ at: "graph", step: episode.step });
    if (!total) return fill(root, empty("This scenario has no events", "Nothing happens here unless somebody acts."));
    const counts = [...new Set([...STATES, ...nodes.map(({ state }) => state)])].map((state) => h("span", `key is-${state}`, `${nodes.filter((node) => node.state === state).length} ${state}`));
    fill(legend, counts, total > nodes.length && h("span", "muted", `of the ${nodes.length} events around this step; there are ${number(total)}`));
    render(nodes);
  }

  return { root, depends: () => [episode.step, episode.isOver], draw };
}

/** @param {GraphNode} node @param {import("./episode.js").Episode} episode */
function describe({ id, after, args, delay, at, step }, episode) {
  const when = at !== null ? `at ${moment(at)}` : `${span(delay ?? 0)} after ${after.join(" and ") || "the start"}`;
  return [
    h("div", "row spread", h("strong", null, id), step !== null && button(`Go to step ${step}`, () => episode.goTo(step), { look: "quiet" })),
    facts([["due", when], ...Object.entries(args ?? {}).map(([name, value]) => /** @type {[string, Child]} */ ([name, tree(value, 0)]))]),
  ];
}
