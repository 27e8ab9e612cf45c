// An experiment: its variants side by side, its plots, and its trials.

import { h } from "../lib/dom.js";
import { button, table } from "../lib/parts.js";
import { reasons } from "./benchmark.js";
import { episodeList } from "./episodes.js";
import { caveats, plots, section, shares, softly } from "./figures.js";

/** @typedef {import("./view.js").View} View */

/** @param {Run} run @param {View} view */
export function experiment(run, view) {
  const variants = run.findings?.variants ?? [];
  const byKey = new Map(run.episodes.map((episode) => [episode.key, episode]));
  const trials = variants.flatMap(({ label, trials: own }) => own.map((trial) => ({ .../** @type {RunEpisode} */ (byKey.get(trial.key)), ...trial, scenario: label })));
  const opener = (/** @type {string} */ name) => button(name, () => view.narrow({ by: "variant", name }), { look: "link" });
  return [caveats(run), variantTable(variants, view, opener), plots(run.findings), reasons(run, view), episodeList(run, view, "Trials", trials)];
}

/** @param {Variant[]} variants @param {View} view @param {(label: string) => Child} [first] */
export function variantTable(variants, view, first = (label) => label) {
  const names = [...new Set(variants.flatMap(({ figures }) => Object.keys(figures)))];
  const row = (/** @type {Variant} */ { label, soft, counts, verdicts, rate, figures }, /** @type {number} */ at) =>
    h("tr", { "data-key": label },
      h("th", { scope: "row" }, first(label), at === 0 && variants.length > 1 && h("div", "muted small", "the baseline"), soft && h("div", "muted small", softly({ soft }))),
      h("td", "small", verdicts, shares(counts, verdicts)),
      h("td", { class: "number", "data-head": "Pass rate" }, rate ? [h("strong", null, rate[0]), h("div", "muted small", rate[1])] : "–"),
      names.map((name) => h("td", { class: "number", "data-head": name }, cell(figures[name]))),
    );
  const note = h("p", "muted small", "Means, with 95% intervals. Δ is the paired difference from the baseline, and is bold where its interval leaves out zero. A share with unscored trials or items is a range, and any other such mean is unknown.");
  return section("variants", "Variants", view.list("variants", 60, variants, (some) => table(["Variant", "Verdicts", "#Pass rate", ...names.map((name) => `#${name}`)], some.map(row))), note);
}

/** @param {Variant["figures"][string] | undefined} figure */
function cell(figure) {
  if (!figure) return "–";
  const { cells: [, mean, interval, difference], gaps, is_clear } = figure;
  return [
    h("strong", null, mean),
    interval !== "-" && h("div", "muted small", interval),
    difference !== "-" && h("div", is_clear ? "small" : "muted small", h(is_clear ? "strong" : "span", null, `Δ ${difference}`)),
    gaps && h("div", "muted small gaps", gaps),
  ];
}
