// A society: its statistics over time, what it was asked, and its agents.

import { h } from "../lib/dom.js";
import { capital, counted, moment, number, plain } from "../lib/format.js";
import { badge, button, loading, messageOf, prose, table } from "../lib/parts.js";
import { artifactOf } from "./artifacts.js";
import { caveats, drawBlock, figure, plots, section } from "./figures.js";
import { agentsOf } from "./residents.js";

/** @typedef {import("./view.js").View} View */

/** @param {Society} society */
export function societyBadge({ verdict, finished }) {
  return verdict ? badge(verdict) : badge("neutral", finished ? "Finished" : "Unfinished");
}

/** @param {Run} run @param {Society} outcome @param {View} view */
export function society(run, outcome, view) {
  const { agents, steps, time, seed, from, errors, model_calls, tokens, reasons, artifacts } = outcome;
  const failures = errors.first.map(({ step, agent, message }) => h("tr", null, h("td", "number", step), h("td", "number", agent), h("td", "wrap wide", prose(message))));
  return [
    caveats(run),
    h("div", { class: "figures", "data-key": "figures" },
      figure("Outcome", societyBadge(outcome), reasons.map((reason) => h("p", null, prose(reason)))),
      figure("Agents", number(agents), from ? `branched from ${from.run} at step ${from.step}` : `seed ${seed}`),
      figure("Steps", number(steps), `until ${moment(time)}`),
      model_calls > 0 && figure("Model calls", number(model_calls), counted(tokens.input_tokens + tokens.output_tokens, "token")),
    ),
    errors.count > 0 && section("errors", counted(errors.count, "error"), table(["#Step", "#Agent", "What went wrong"], failures)),
    statistics(run, view),
    plots(run.findings),
    view.hooks.society && [artifacts.length > 0 && answers(run, artifacts, view), agentsOf(view, (part, params, draw) => fetched(run, view, part, params, draw))],
  ];
}

/** @param {Run} run @param {View} view */
function statistics(run, view) {
  const { statistic } = view.choice;
  const opener = (/** @type {string} */ name) => button(name, () => view.choose({ statistic: view.choice.statistic === name ? "" : name }), { look: "link" });
  const summary = run.statistics && drawBlock(run.statistics, view.hooks.society && opener);
  const row = (/** @type {{step: number, time: number, value: string}} */ { step, time, value }) => h("tr", null, h("td", "number tick", step), h("td", "muted", moment(time)), h("td", "number", value));
  const values = (/** @type {Parameters<typeof row>[0][]} */ all) => view.list("values", 20, all, (some) => table(["#Step", "Time", "#Value"], some.map(row)));
  return summary && section("statistics", "Statistics", summary, statistic && [h("h3", null, statistic), fetched(run, view, "statistic", { statistic }, values)]);
}

/** @param {Run} run @param {string[]} artifacts @param {View} view */
function answers(run, artifacts, view) {
  const { artifact } = view.choice;
  function chip(/** @type {string} */ path) {
    const [, kind, entry] = path.match(/(\w+?)_step_(\d+)/) ?? [];
    const onclick = () => view.choose({ artifact: view.choice.artifact === path ? "" : path });
    return h("button", { type: "button", "aria-pressed": path === artifact, "data-key": path, title: path, onclick }, kind ? `${capital(kind)}, entry ${Number(entry) + 1}` : plain(path));
  }
  const shown = artifact && fetched(run, view, "artifact", { artifact }, (text) => artifactOf(artifact, text, view));
  return section("answers", "Questions and interventions", view.list("artifacts", 30, artifacts, (some) => h("div", "chips", some.map(chip))), shown);
}

/** The latest answer about each part of a view's society. @type {WeakMap<View, Map<string, {asked: string, stamp: string, isOpen: boolean, result?: {value: any} | {fault: string}}>>} */
const answered = new WeakMap();

/**
 * Draws a part that only the server has. It is asked for again whenever the run has changed.
 * @param {Run} run @param {View} view @param {string} part @param {Record<string, string | number>} params @param {(value: any) => Child} draw
 */
function fetched({ stamp }, view, part, params, draw) {
  const parts = answered.get(view) ?? new Map();
  answered.set(view, parts);
  const [asked, known] = [JSON.stringify(params), parts.get(part)];
  if (known?.asked !== asked || (known.stamp !== stamp && !known.isOpen)) {
    // The list of agents stays while a search is typed, so that nothing below it jumps.
    const entry = { asked, stamp, isOpen: true, result: known?.asked === asked || part === "agents" ? known?.result : undefined };
    parts.set(part, entry);
    view.hooks.society?.(params).then((value) => ({ value }), (error) => ({ fault: messageOf(error) })).then((result) => {
      Object.assign(entry, { isOpen: false, result });
      view.draw();
    });
  }
  const { result } = parts.get(part);
  if (!result) return loading("Loading…");
  return "fault" in result ? h("p", "fault", prose(capital(result.fault))) : draw(result.value);
}
