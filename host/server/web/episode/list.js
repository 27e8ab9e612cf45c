// The episodes that are open, and those that the run folder has from earlier.

import { link } from "../lib/address.js";
import { get, poll, request } from "../lib/api.js";
import { entitle, fill, h } from "../lib/dom.js";
import { number, playerName } from "../lib/format.js";
import { badge, button, empty, heading, paged, table } from "../lib/parts.js";
import { openTraceButton } from "./upload.js";

/** A model was asked before the pause, and nothing will be done with its answer until the next Play. @param {Status} status */
export function isPausedInThought({ phase, playing, queued, player }) {
  return phase === "thinking" && !playing && !queued && player.agent !== null;
}

/** @param {Status} status */
export function standing(status) {
  const { outcome, phase, playing, due, player, users_turn } = status;
  if (outcome) return badge(outcome.verdict);
  if (isPausedInThought(status)) return badge("neutral", "Paused");
  if (phase !== "ready" || (playing && due !== null)) return badge("live", "Playing");
  return badge("neutral", player.agent === null || users_turn ? "Your move" : playing ? "Waiting" : "Paused");
}

/** @type {Page} */
export async function episodesPage(root, _, signal) {
  entitle("Episodes");
  const [open, earlier, memory] = [h("div"), h("section", "earlier"), { shown: 20 }];
  /** @type {{folder: string, episodes: Kept[]}} */
  let kept = await get("kept", signal);
  let seen = "";

  /** @param {string} id @param {boolean} isFinished */
  function closer(id, isFinished) {
    const close = async () => {
      await request(`episodes/${id}`, { method: "DELETE" });
      kept = await get("kept", signal);
      await draw();
    };
    return button(`Close ${id}`, close, { icon: "close", look: "quiet bare", title: isFinished ? "Close it" : "Give it up, unfinished" });
  }

  async function draw() {
    /** @type {Status[]} */
    const all = await get("episodes", signal);
    if (seen === (seen = JSON.stringify([all, kept.episodes.length]))) return;
    const ways = [h("a", { class: "button primary", href: "#/library" }, "Choose a scenario"), openTraceButton()];
    const none = !kept.episodes.length && empty("No episode is open", "Play a scenario from the library, or drop a trace on this page: ours or ARE's.", ways);
    fill(open, all.length ? table(["Episode", "Played by", "#Steps", "Standing", ""], all.toReversed().map((status) => row(status, closer))) : none);
    const rows = (/** @type {Kept[]} */ some) => table(["Episode", "Standing", ""], some.map((episode) => keptRow(episode, closer)));
    fill(earlier, kept.episodes.length > 0 && [h("h2", null, "From earlier"), paged(kept.episodes, rows, memory)]);
  }
  await draw();
  fill(root, heading("Episodes", ["What you play is kept in ", h("code", null, kept.folder), ", and is here again after a restart."]), open, earlier);
  poll(signal, () => 1000, draw);
}

/** @typedef {(id: string, isFinished: boolean) => HTMLElement} Closer */

/** @param {string} id @param {string} name @param {(string | false | undefined)[]} notes */
function nameCell(id, name, ...notes) {
  return h("td", "wrap", h("a", { href: link("episode", { id }), "data-key": id }, name), h("div", "muted small", [id, ...notes].filter(Boolean).join(" · ")));
}

/** @param {Status} status @param {Closer} closer */
function row(status, closer) {
  const { id, name, mode, parent, player, length, outcome } = status;
  return h("tr", null,
    nameCell(id, name, parent ? `a branch of ${parent[0]} after step ${parent[1]}` : mode === "review" && "a trace"),
    h("td", "wrap", playerName(player)),
    h("td", "number", number(Math.max(0, length - 1))),
    h("td", null, standing(status)),
    h("td", "number", closer(id, outcome !== null)),
  );
}

/** @param {Kept} episode @param {Closer} closer */
function keptRow({ id, name, player, verdict }, closer) {
  return h("tr", null,
    nameCell(id, name, player && playerName(player)),
    h("td", null, verdict ? badge(verdict) : badge("neutral", "Unfinished")),
    h("td", "number", !verdict && closer(id, false)),
  );
}
