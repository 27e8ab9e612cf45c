// A run's episodes or trials, filtered down to the one that is wanted.

import { h } from "../lib/dom.js";
import { matches, number } from "../lib/format.js";
import { button, choices, empty, prose, searchBox, table } from "../lib/parts.js";
import { STANDINGS, section, standingName, verdictBadge } from "./figures.js";

/** @typedef {import("./view.js").View} View */

/** Whether an episode is in the group of this name. @type {Map<string, (episode: RunEpisode, name: string) => boolean>} */
const IS_IN = new Map([
  ["capability", ({ phase, capability }, name) => [phase, capability ?? "(none)", `${phase} ${capability}`].includes(name)],
  ["criterion", ({ criteria }, name) => Object.hasOwn(criteria, name)],
  ["tag", ({ tags }, name) => tags.includes(name)],
  ["pack", ({ pack }, name) => pack === name],
  ["scenario", ({ scenario }, name) => scenario === name],
  ["variant", ({ scenario }, name) => scenario === name],
  ["reason", ({ kinds }, name) => kinds.includes(name)],
  ["limit", ({ limit }) => limit !== null],
]);

/** Says which group is shown, and leaves it. @param {View} view */
export function groupButton(view) {
  const { by, name } = view.choice;
  const label = by === "limit" ? "ended by a limit" : `${by}: ${name}`;
  return by && button(label, () => view.choose({ by: "", name: "" }), { icon: "close", look: "chosen", title: "Show all again", key: "group" });
}

/** @param {Run} run @param {View} view @param {string} title */
export function episodeList(run, view, title, episodes = run.episodes) {
  const { search, verdict, by, name } = view.choice;
  // Under a criterion, the verdicts that are counted are its own.
  const standingOf = (/** @type {RunEpisode} */ it) => (by === "criterion" ? it.criteria[name] : it.verdict) ?? "not_run";
  const found = episodes.filter((it) => (IS_IN.get(by)?.(it, name) ?? true) && matches(search, [it.scenario, ...it.tags, ...it.reasons]));
  const counts = STANDINGS.map((id) => ({ id, text: standingName(id), count: found.filter((it) => standingOf(it) === id).length }));
  const options = [{ id: "", text: "All", count: found.length }, ...counts.filter(({ id, count }) => count || id === verdict)];
  const shown = found.filter((it) => !verdict || standingOf(it) === verdict);
  const heads = run.family === "experiment" ? ["Verdict", "Variant", "Summary", "#Steps"] : ["Verdict", "Scenario", "Why", "#Steps"];
  return section("found", title,
    h("div", "filters",
      searchBox("Search scenarios and reasons", search, (text) => view.choose({ search: text })),
      choices("Verdict", "chips", options, verdict, (chosen) => view.choose({ verdict: chosen })),
      groupButton(view),
    ),
    shown.length ? view.list("episodes", 50, shown, (some) => table(heads, some.map((it) => row(run, it, view)))) : empty("Nothing matches", "Try fewer words, or another verdict."),
  );
}

/** @param {Run} run @param {RunEpisode} episode @param {View} view */
function row(run, episode, { hooks: { open }, choice: { by, name } }) {
  const { key, scenario, seed, capability, phase, verdict, reasons, summary, criteria, limit, steps, traced } = episode;
  const canOpen = open && (traced || (verdict && run.family === "experiment"));
  const about = [capability, phase !== "standard" && phase, seed !== null && `seed ${seed}`, `run ${episode.run}`].filter(Boolean).join(" · ");
  const marks = [limit && `limit: ${limit.replace("_", " ")}`, by === "criterion" && `${name}: ${criteria[name]}`];
  return h("tr", { "data-key": key },
    h("td", null, verdictBadge(verdict)),
    h("td", "name", canOpen ? button(scenario, () => open(run, episode), { look: "link", key: `${key} ${traced}` }) : scenario, h("div", "muted small", about, marks.map((mark) => mark && [" ", h("span", "tag", mark)]))),
    h("td", "wrap wide muted", [summary, ...(verdict === "pass" ? [] : reasons)].map((line) => line && h("p", { class: "clamped", title: line }, prose(line)))),
    h("td", "number", traced && steps !== null && number(steps)),
  );
}
