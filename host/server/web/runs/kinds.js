// Which view each kind of run gets, on the page and in a report.

import { playerName } from "../lib/format.js";
import { benchmark } from "./benchmark.js";
import { comparison } from "./comparison.js";
import { experiment, variantTable } from "./experiment.js";
import { drawBlock, plots, section, softly } from "./figures.js";
import { society } from "./society.js";

/** @typedef {import("./view.js").View} View */

/** @param {RunBrief & {k?: number, extent?: string}} run */
export function subtitleOf(run) {
  const size = run.family === "bench" && run.extent && `${run.extent}${run.k === 1 ? "" : `, ${run.k} runs`}`;
  return [run.kind === "bench" ? "benchmark" : run.kind, run.agent !== run.kind && playerName(run), size, softly(run)].filter(Boolean).join(" · ");
}

/** @param {Run} run @param {View} view */
export function drawRun(run, view) {
  if (run.society) return society(run, run.society, view);
  return run.family === "experiment" ? experiment(run, view) : benchmark(run, view);
}

/** @param {Run[]} runs @param {Findings} findings @param {View} view */
export function drawTogether(runs, findings, view) {
  const { paired, variants, compared } = findings;
  if (paired) return comparison(runs, paired, view);
  return [variants && variantTable(variants, view), compared && section("compared", compared[0].heading, drawBlock(compared[1])), plots(findings)];
}
