// Two runs side by side.

import { h } from "../lib/dom.js";
import { capital, counted, number, playerName } from "../lib/format.js";
import { badge, button, paged, table } from "../lib/parts.js";
import { ends, figure, interval, range, rate, section, shares, softly, unscored } from "./figures.js";

/** @param {Run[]} runs @param {Comparison} comparison @param {(run: Run, episode: RunEpisode) => unknown} [open] */
export function comparisonView(runs, { scenarios, unpaired, unscored: doubtful, difference, p_value, won, lost, open: unsettled }, open) {
  const points = (/** @type {number} */ share) => `${share > 0 ? "+" : ""}${(share * 100).toFixed(1)}`;
  const cards = runs.map((run, at) =>
    figure(`${"AB"[at]} · ${run.folder}`, rate(run.overall.pass_at_1?.value, run.overall.pass_at_1?.upper), [[playerName(run), softly(run), range(run.overall.pass_at_1)].filter(Boolean).join(" · "), shares(run.overall)]),
  );
  const certainty = difference ? `95% interval ${points(difference.low)} to ${points(difference.high)} · p ${doubtful ? "up to" : "="} ${number(p_value ?? 1)}` : "no scenario was played in both";
  const basis = h("div", null, `over ${counted(scenarios, "scenario")}${unpaired ? `; ${number(unpaired)} not played in both` : ""}`);
  const gap = figure("B less A", difference ? `${ends(difference.lower, difference.upper, points)} points` : "–", [certainty, basis]);

  const changed = [...lost, ...won, ...unsettled];
  const row = (/** @type {string} */ scenario) => h("tr", null, h("th", { scope: "row" }, scenario), runs.map((run) => h("td", null, tries(run, scenario, open))));
  const title = `Where they differ: B is better on ${number(won.length)}, and worse on ${number(lost.length)}${unsettled.length ? `; ${number(unsettled.length)} cannot be told yet` : ""}`;
  return h("div", "stack",
    h("div", "figures", cards, gap),
    runs.map((run, at) => unscored(run, `${"AB"[at]}: `)),
    byCapability(runs),
    section(title, changed.length > 0 && paged(changed, (some) => table(["Scenario", "A", "B"], some.map(row)))),
  );
}

/** @param {Run[]} runs */
function byCapability(runs) {
  const rates = runs.map(({ by_capability, by_phase }) => {
    const named = by_capability.filter(({ capability }) => capability);
    return new Map(named.map((group) => [`${by_phase.length ? `${group.phase} ` : ""}${group.capability}`, group.pass_at_1]));
  });
  const names = [...new Set(rates.flatMap((own) => [...own.keys()]))];
  const row = (/** @type {string} */ name) => h("tr", null, h("th", { scope: "row" }, capital(name)), rates.map((own) => h("td", "half", interval(own.get(name) ?? null))));
  return names.length > 0 && section("By capability", table(["Capability", "A", "B"], names.map(row)));
}

/** @param {Run} run @param {string} scenario @param {((run: Run, episode: RunEpisode) => unknown) | undefined} open */
function tries(run, scenario, open) {
  const marks = run.episodes.filter((episode) => episode.scenario === scenario).map((episode) => {
    const mark = episode.verdict ? badge(episode.verdict) : badge("neutral", "Not run");
    mark.title = episode.reasons.join("\n");
    if (!open || !episode.traced) return mark;
    const opener = button(`Open run ${episode.run} of ${scenario} in ${run.folder}`, () => open(run, episode), { look: "link bare" });
    opener.append(mark);
    return opener;
  });
  return h("div", "row", marks);
}
