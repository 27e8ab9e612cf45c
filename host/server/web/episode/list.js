// The episodes that are open.

import { link } from "../lib/address.js";
import { get, poll, request } from "../lib/api.js";
import { entitle, fill, h } from "../lib/dom.js";
import { number, playerName } from "../lib/format.js";
import { badge, button, empty, heading, table } from "../lib/parts.js";
import { openTraceButton } from "./upload.js";

/** @param {Status} status */
export function standing({ outcome, phase, playing, due, player }) {
  if (outcome) return badge(outcome.verdict);
  if (phase !== "ready" || (playing && due !== null)) return badge("live", "Playing");
  return badge("neutral", player.agent === null ? "Your move" : playing ? "Waiting" : "Paused");
}

/** @type {Page} */
export async function episodesPage(root, _, signal) {
  entitle("Episodes");
  let seen = "";
  async function draw() {
    /** @type {Status[]} */
    const all = await get("episodes", signal);
    if (seen === (seen = JSON.stringify(all))) return;
    const ways = [h("a", { class: "button primary", href: "#/library" }, "Choose a scenario"), openTraceButton()];
    const list = all.length
      ? table(["Episode", "Played by", "#Steps", "Standing", ""], all.toReversed().map((status) => row(status, draw)))
      : empty("No episode is open", "Play a scenario from the library, or drop a trace on this page: ours or ARE's.", ways);
    fill(root, heading("Episodes", "They stay open until soundstage stops. Download a trace to keep one."), list);
  }
  await draw();
  poll(signal, () => 1000, draw);
}

/** @param {Status} status @param {() => Promise<void>} redraw */
function row(status, redraw) {
  const { id, name, mode, parent, player, length } = status;
  const origin = parent ? `a branch of ${parent[0]} after step ${parent[1]}` : mode === "review" && "a trace";
  const close = () => request(`episodes/${id}`, { method: "DELETE" }).then(redraw);
  return h("tr", null,
    h("td", "wrap", h("a", { href: link("episode", { id }), "data-key": id }, name), h("div", "muted small", [id, origin].filter(Boolean).join(" · "))),
    h("td", "wrap", playerName(player)),
    h("td", "number", number(Math.max(0, length - 1))),
    h("td", null, standing(status)),
    h("td", "number", button(`Close ${id}`, close, { icon: "close", look: "quiet bare" })),
  );
}
