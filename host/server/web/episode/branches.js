// The episodes that share a past with this one.

import { link } from "../lib/address.js";
import { get } from "../lib/api.js";
import { fill, h, styled } from "../lib/dom.js";
import { playerName } from "../lib/format.js";
import { dialog, empty } from "../lib/parts.js";
import { playerFields } from "../library/player.js";
import { standing } from "./list.js";

/** @param {import("./episode.js").Episode} episode @param {Library} library */
export function branchDialog(episode, library) {
  const { player: own, mode } = episode.status;
  const player = playerFields(library, mode === "review" ? { ...library.player, agent: library.player.model && library.player.agent } : own, episode.step === 0);
  player.offerUser(episode.about.persona !== null);
  const about = h("p", "muted", "A new episode keeps all that has happened up to this step, and goes on with whoever you choose. This one stays as it is.");
  dialog(`Branch after step ${episode.step}`, [about, player.fields], "Branch", () => episode.branch(player.read()));
}

/** @param {import("./episode.js").Episode} episode @returns {import("./page.js").Panel} */
export function branchesPanel(episode) {
  const root = h("div", "family");
  const { id } = episode.status;
  async function draw() {
    /** @type {Status[]} */
    const all = await get("episodes", episode.signal);
    const parentOf = (/** @type {Status} */ status) => all.find((other) => other.id === status.parent?.[0]);
    let eldest = all.find((status) => status.id === id) ?? episode.status;
    for (let parent = parentOf(eldest); parent; parent = parentOf(eldest)) eldest = parent;

    /** @param {Status} status @param {number} depth @returns {HTMLElement[]} */
    const lineOf = (status, depth) => {
      const name = h("a", { href: link("episode", { id: status.id, tab: "branches" }) }, playerName(status.player));
      const origin = h("div", "muted small", `${status.id} · ${status.parent ? `after step ${status.parent[1]}` : "from the start"}`);
      const action = status.id === id ? h("span", "muted", "This one") : h("a", { class: "button", href: link("branches", { a: status.id, b: id }) }, "Compare");
      const row = styled(h("li", depth ? "card child" : "card", h("div", null, name, origin), standing(status), action), { "--depth": depth });
      return [row, ...all.filter((other) => parentOf(other) === status).flatMap((child) => lineOf(child, depth + 1))];
    };
    const rows = lineOf(eldest, 0);
    const advice = "Scrub to a step, and press Branch here to try another model; or act there as the user, the world or the agent.";
    fill(root, rows.length > 1 ? h("ul", null, rows) : empty("No branches yet", advice));
  }
  return { root, depends: () => [episode.isOver], draw };
}
