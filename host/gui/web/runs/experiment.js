// An experiment: its variants side by side, its plots, and its trials.

import { fill, h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { badge, paged, prose, table } from "../lib/parts.js";
import { plots, section, shares } from "./figures.js";

export function experimentView() {
  const [root, memory] = [h("div", "stack"), { shown: 30 }];
  function show(/** @type {Run} */ { findings }) {
    const variants = findings.variants ?? [];
    const trials = variants.flatMap(({ label, trials: own }) => own.map((trial) => ({ label, ...trial })));
    const rows = paged(trials, (some) => table(["Verdict", "Variant", "#Repeat", "#Seed", "Summary"], some.map(trialRow)), memory);
    fill(root, variantTable(variants), plots(findings), section("Trials", rows));
  }
  return { root, show };
}

/** @param {Variant[]} variants */
export function variantTable(variants) {
  const names = [...new Set(variants.flatMap(({ figures }) => Object.keys(figures)))];
  const row = (/** @type {Variant} */ { label, counts, figures }, /** @type {number} */ at) =>
    h("tr", null,
      h("th", { scope: "row" }, label, at === 0 && variants.length > 1 && h("div", "muted small", "the baseline")),
      h("td", "small", counted(counts.planned, "trial"), shares(counts)),
      names.map((name) => h("td", "number", cell(figures[name]))),
    );
  const note = h("p", "muted small", "Means, with 95% intervals. Δ is the paired difference from the baseline, and is bold where its interval leaves out zero.");
  return section("Variants", paged(variants, (some) => table(["Variant", "Verdicts", ...names.map((name) => `#${name}`)], some.map(row))), note);
}

/** @param {Variant["figures"][string] | undefined} figure */
function cell(figure) {
  if (!figure) return "–";
  const { mean, interval, difference } = figure;
  const isClear = difference?.interval && difference.interval[0] * difference.interval[1] > 0;
  return [
    h("strong", null, number(mean)),
    interval && h("div", "muted small", interval.map(number).join(" – ")),
    difference && h("div", isClear ? "small" : "muted small", h(isClear ? "strong" : "span", null, `Δ ${difference.mean >= 0 ? "+" : ""}${number(difference.mean)}`)),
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
