// Which view each kind of run gets, on the page and in a report.

import { h } from "../lib/dom.js";
import { playerName } from "../lib/format.js";
import { benchmarkView } from "./benchmark.js";
import { comparisonView } from "./comparison.js";
import { experimentView, variantTable } from "./experiment.js";
import { plots, softly } from "./figures.js";
import { societyView } from "./society.js";

/** @param {RunBrief} run */
export function subtitleOf(run) {
  return [run.kind === "bench" ? "benchmark" : run.kind, playerName(run), softly(run)].filter(Boolean).join(" · ");
}

/**
 * `show` draws it, and draws it again as the run goes on.
 * @param {Run} run @param {import("./episodes.js").Filter} filter @param {import("./episodes.js").Hooks} hooks
 * @returns {{root: HTMLElement, show: (run: Run) => void}}
 */
export function runView(run, filter, hooks) {
  if (run.society) return societyView(filter, hooks);
  return run.findings?.variants ? experimentView() : benchmarkView(filter, hooks);
}

/** @param {Run[]} runs @param {Findings} findings @param {(run: Run, episode: RunEpisode) => unknown} [open] */
export function togetherView(runs, findings, open) {
  if (findings.paired) return comparisonView(runs, findings.paired, open);
  return findings.plots && h("div", "stack", findings.variants && variantTable(findings.variants), plots(findings));
}
