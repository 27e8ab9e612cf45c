// An experiment: its variants side by side, its plots, and its trials.

import { fill, h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { badge, paged, prose, table } from "../lib/parts.js";
import { ends, plots, rate, section, shares, softly, unscored } from "./figures.js";

export function experimentView() {
  const [root, memory] = [h("div", "stack"), { shown: 30 }];
  function show(/** @type {Run} */ run) {
    const { findings } = run;
    const variants = findings.variants ?? [];
    const trials = variants.flatMap(({ label, trials: own }) => own.map((trial) => ({ label, ...trial })));
    const rows = paged(trials, (some) => table(["Verdict", "Variant", "#Repeat", "#Seed", "Summary"], some.map(trialRow)), memory);
    fill(root, unscored(run), variantTable(variants), plots(findings), section("Trials", rows));
  }
  return { root, show };
}

/** @param {Variant[]} variants */
export function variantTable(variants) {
  const names = [...new Set(variants.flatMap(({ figures }) => Object.keys(figures)))];
  const row = (/** @type {Variant} */ { label, soft, counts, pass_rate, figures }, /** @type {number} */ at) =>
    h("tr", null,
      h("th", { scope: "row" }, label, at === 0 && variants.length > 1 && h("div", "muted small", "the baseline"), soft && h("div", "muted small", softly({ soft }))),
      h("td", "small", counted(counts.planned, "trial"), shares(counts)),
      h("td", "number", h("strong", null, rate(pass_rate?.value, pass_rate?.upper))),
      names.map((name) => h("td", "number", cell(figures[name]))),
    );
  const note = h("p", "muted small", "Means, with 95% intervals. Δ is the paired difference from the baseline, and is bold where its interval leaves out zero. A share with unscored trials or items is a range, and any other such mean is unknown.");
  return section("Variants", paged(variants, (some) => table(["Variant", "Verdicts", "#Pass rate", ...names.map((name) => `#${name}`)], some.map(row))), note);
}

/** @param {Variant["figures"][string] | undefined} figure */
function cell(figure) {
  if (!figure) return "–";
  const { mean, upper, interval, difference, over, n, unscored: missing, scored_mean } = figure;
  const signed = (/** @type {number} */ gap) => `${gap >= 0 ? "+" : ""}${number(gap)}`;
  const isClear = difference?.interval && difference.interval[0] * difference.interval[1] > 0;
  return [
    h("strong", null, mean === null ? "unknown" : ends(mean, upper ?? mean, number)),
    missing > 0 && [`${number(missing)} of ${number(n)} ${over} unscored`, `the rest: ${number(scored_mean)}`].map((line) => h("div", "muted small", line)),
    interval && h("div", "muted small", interval.map(number).join(" – ")),
    difference && h("div", isClear ? "small" : "muted small", h(isClear ? "strong" : "span", null, `Δ ${ends(difference.lower, difference.upper, signed)}`)),
  ];
}

/** @param {Trial & {label: string}} trial */
function trialRow({ label, repeat, seed, verdict, reasons, summary }) {
  return h("tr", null,
    h("td", null, verdict ? badge(verdict) : badge("neutral", "Not run")),
    h("td", null, label),
    [repeat, seed].map((value) => h("td", "number", value)),
    h("td", "wrap wide muted", [summary, ...(verdict === "pass" ? [] : reasons)].map((line) => h("p", null, prose(line)))),
  );
}
