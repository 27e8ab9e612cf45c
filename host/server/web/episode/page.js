// An episode: its timeline on one side, and its world, graph, verdict or branches on the other.

import { go, link, remember } from "../lib/address.js";
import { download, get } from "../lib/api.js";
import { entitle, fill, h } from "../lib/dom.js";
import { playerName } from "../lib/format.js";
import { button, choices, failed, heading, loading, messageOf, notice, prose } from "../lib/parts.js";
import { appsPanel } from "./apps.js";
import { branchDialog, branchesPanel } from "./branches.js";
import { composer } from "./composer.js";
import { Episode, latestOnly } from "./episode.js";
import { graphPanel } from "./graph.js";
import { standing } from "./list.js";
import { sourceNotes } from "./source.js";
import { timeline } from "./timeline.js";
import { transport } from "./transport.js";
import { verdictPanel } from "./verdict.js";

/** @typedef {{root: HTMLElement, depends: () => unknown[], draw: () => Promise<void>}} Panel */

/** @type {Page} */
export async function episodePage(root, params, signal) {
  const episode = await Episode.load(params.get("id"), signal);
  /** @type {Library} */
  const library = await get("library", signal);
  entitle(episode.about.scenario);
  const isReview = episode.status.mode === "review";
  const shown = { tab: params.get("tab") ?? (isReview ? "verdict" : "apps"), app: params.get("app") };
  episode.pinned = /^\d+$/.test(params.get("step") ?? "") ? Number(params.get("step")) : null;

  const story = h("section", { class: "card story", "aria-label": "Timeline" }, timeline(episode), composer(episode, library));
  root.className = "page episode";
  const unkept = h("div", "notes");
  episode.watch(
    () => [episode.status.unkept],
    () => fill(unkept, episode.status.unkept && notice("fail", prose(`This episode is not being kept: ${episode.status.unkept}`))),
  );
  const source = sourceNotes(episode);
  fill(root, header(episode, library, shown, source.brief), unkept, source.notes, transport(episode), h("div", "split", story, panels(episode, shown)));
  episode.watch(
    () => [episode.pinned, shown],
    () => remember("episode", { id: episode.status.id, step: episode.pinned, ...shown }),
  );
  episode.follow();
}

/** @param {Episode} episode @param {Library} library @param {{tab: string}} shown @param {Child} source */
function header(episode, library, shown, source) {
  const { id, player, parent, run, mode, open } = episode.status;
  const [state, actions] = [h("span", { role: "status" }), h("div", "row")];
  const subtitle = [
    `${mode === "review" ? "A trace of" : "Played by"} ${playerName(player)} · seed ${episode.about.seed}`,
    player.plays_user && episode.about.persona && " · you are the user",
    open && " · stays open",
    parent && [" · branched from ", h("a", { href: link("episode", { id: parent[0], step: parent[1] }) }, `step ${parent[1]} of ${parent[0]}`)],
    run && [" · in ", h("a", { href: link("run", { folder: run }) }, run)],
    source,
  ];
  const showVerdict = () => {
    shown.tab = "verdict";
    episode.announce();
  };
  const finish = () => episode.order({ do: "finish" }).then(showVerdict);
  const save = button("Download the trace", () => download(`episodes/${id}/trace`), { icon: "download" });
  const reseed = mode === "play" && episode.about.takes_seed && button("Another seed", async () => go("episode", await episode.again(true)), { icon: "dice", look: "shrinks" });
  const compare = parent && h("a", { class: "button", href: link("branches", { a: parent[0], b: id }) }, "Compare");
  const branch = button("Branch here", () => branchDialog(episode, library), { icon: "branch" });
  episode.watch(
    () => [episode.status.phase, episode.status.playing, episode.status.due === null, episode.status.queued > 0, episode.status.users_turn],
    () => fill(state, standing(episode.status)),
  );
  episode.watch(
    () => [episode.isOver],
    () => fill(actions, compare, reseed, branch, episode.isOver ? save : button("Finish and judge", finish, { icon: "flag" })),
  );
  return heading([h("span", null, episode.about.scenario), state], subtitle, actions);
}

/** @param {Episode} episode @param {{tab: string, app: string | null}} shown */
function panels(episode, shown) {
  /** @type {Map<string, Panel>} */
  const all = new Map([
    ["apps", appsPanel(episode, shown)],
    ["events", graphPanel(episode)],
    ["verdict", verdictPanel(episode)],
    ["branches", branchesPanel(episode)],
  ]);
  const current = () => /** @type {Panel} */ (all.get(shown.tab) ?? all.get("apps"));
  const [tabs, body] = [h("div"), h("div", "panel", loading("Loading…"))];
  const draw = latestOnly(async () => {
    const panel = current();
    try {
      await panel.draw();
      if (body.firstChild !== panel.root) {
        fill(body, panel.root);
        // Only what is on the page can be scrolled to its place.
        await panel.draw();
      }
    } catch (error) {
      fill(body, failed("This cannot be shown", messageOf(error), button("Try again", draw)));
    }
  });
  const choose = (/** @type {string} */ tab) => {
    shown.tab = tab;
    episode.announce();
  };
  const options = [...all.keys()].map((id) => ({ id, text: id[0].toUpperCase() + id.slice(1) }));
  episode.watch(() => [shown.tab], () => fill(tabs, choices("Panel", "tabs", options, shown.tab, choose)));
  episode.watch(() => [shown.tab, ...current().depends()], draw);
  return h("section", { class: "card panels", "aria-label": "World" }, tabs, body);
}
