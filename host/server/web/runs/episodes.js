// A run's episodes, filtered down to the one that is wanted.

import { fill, h } from "../lib/dom.js";
import { capital, matches, number } from "../lib/format.js";
import { badge, button, choices, empty, paged, prose, searchBox, table } from "../lib/parts.js";
import { STANDINGS } from "./figures.js";

/** @typedef {{search: string, verdict: string, group: string}} Filter */
/** A report has none of these. @typedef {{open?: (episode: RunEpisode) => unknown, filtered?: () => void, resident?: (agent: string) => Promise<Resident>}} Hooks */

/** @param {Filter} filter @param {Hooks} hooks */
export function episodeTable(filter, { open, filtered }) {
  /** @type {RunEpisode[]} */
  let episodes = [];
  const memory = { shown: 50 };
  const [verdicts, results] = [h("div", "row"), h("div")];
  const search = searchBox("Search scenarios and reasons", filter.search, (text) => change({ search: text }));
  const root = h("div", null, h("div", "filters", search, verdicts), results);

  /** @param {Partial<Filter>} changes */
  function change(changes) {
    Object.assign(filter, changes);
    memory.shown = 50;
    filtered?.();
    draw();
  }

  function draw() {
    const standingOf = (/** @type {RunEpisode} */ episode) => episode.verdict ?? "not_run";
    const found = episodes.filter((it) => matches(filter.group, [it.phase, it.capability]) && matches(filter.search, [it.scenario, ...it.reasons]));
    const counts = STANDINGS.map((id) => ({ id, text: capital(id.replace("_", " ")), count: found.filter((it) => standingOf(it) === id).length }));
    const options = [{ id: "", text: "All", count: found.length }, ...counts.filter(({ id, count }) => count || id === filter.verdict)];
    const group = filter.group && button(capital(filter.group), () => change({ group: "" }), { icon: "close", title: "Show every capability" });
    fill(verdicts, choices("Verdict", "chips", options, filter.verdict, (verdict) => change({ verdict })), group);
    const shown = found.filter((it) => !filter.verdict || standingOf(it) === filter.verdict);
    const draw = (/** @type {RunEpisode[]} */ some) => table(["Verdict", "Scenario", "Why", "#Steps"], some.map((it) => row(it, open)));
    fill(results, shown.length ? paged(shown, draw, memory) : empty("No episode matches", "Try fewer words, or another verdict."));
  }

  return {
    root,
    show(/** @type {RunEpisode[]} */ all) {
      episodes = all;
      draw();
    },
    narrow(/** @type {Partial<Filter>} */ only) {
      search.value = only.search ?? "";
      change({ search: "", verdict: "", group: "", ...only });
      root.scrollIntoView({ block: "center" });
    },
  };
}

/** @param {RunEpisode} episode @param {Hooks["open"]} open */
function row(episode, open) {
  const { key, scenario, run, capability, phase, verdict, reasons, steps, traced } = episode;
  const name = open && traced ? button(scenario, () => open(episode), { look: "link", key }) : scenario;
  const about = [capability, phase !== "standard" && phase, `run ${run}`].filter(Boolean).join(" · ");
  return h("tr", null,
    h("td", null, verdict ? badge(verdict) : badge("neutral", "Not run")),
    h("td", null, name, h("div", "muted small", about)),
    h("td", "wrap wide muted", verdict !== "pass" && reasons.map((reason) => h("p", null, prose(reason)))),
    h("td", "number", steps === null ? "" : number(steps)),
  );
}
