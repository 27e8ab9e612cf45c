// All runs in the folders that the server looks in.

import { go, link } from "../lib/address.js";
import { get, poll } from "../lib/api.js";
import { entitle, fill, h } from "../lib/dom.js";
import { ago, counted, number } from "../lib/format.js";
import { badge, button, empty, heading, paged, prose, table } from "../lib/parts.js";
import { interval, shares } from "./figures.js";
import { subtitleOf } from "./kinds.js";
import { societyBadge } from "./society.js";

/** @type {Page} */
export async function runsPage(root, _, signal) {
  entitle("Runs");
  /** @type {string[]} */
  let picked = [];
  const compare = button("Compare", () => go("comparison", { folder: picked[0], other: picked[1] }), { disabled: true });
  const hint = h("span", "muted small", "Tick two runs of one kind");
  const memory = { shown: 60 };
  let seen = "";

  /** @param {string} folder */
  function tickBox(folder) {
    const onchange = () => {
      picked = picked.includes(folder) ? picked.filter((other) => other !== folder) : [...picked, folder];
      compare.disabled = picked.length !== 2;
      hint.hidden = !compare.disabled;
    };
    return h("input", { type: "checkbox", "aria-label": `Compare ${folder}`, "data-key": `tick ${folder}`, checked: picked.includes(folder), onchange });
  }

  async function draw() {
    /** @type {{runs: RunBrief[], roots: string[]}} */
    const { runs, roots } = await get("runs", signal);
    if (seen === (seen = JSON.stringify([runs, Math.floor(Date.now() / 60_000)]))) return;
    runs.sort((a, b) => (b.modified ?? 0) - (a.modified ?? 0));
    const advice = "Try `soundstage bench multi_app_workflow --oracle` and it appears here as it runs. For runs kept elsewhere, start `soundstage gui` with `--runs DIR`.";
    const rows = (/** @type {RunBrief[]} */ some) => table(["", "Run", "Result", "Progress", "Changed"], some.map((run) => row(run, tickBox)));
    fill(root, heading("Runs", ["Benchmarks, experiments and societies under ", roots.map((folder) => [h("code", null, folder), " "])], runs.length > 1 && [hint, compare]), runs.length ? paged(runs, rows, memory) : empty("No runs yet", advice));
  }
  await draw();
  poll(signal, () => 1500, draw);
}

/** @param {RunBrief} run @param {(folder: string) => HTMLElement} tickBox */
function row(run, tickBox) {
  const { folder, overall, society, modified, error } = run;
  if (error) return h("tr", null, h("td"), h("td", "wrap", folder), h("td", { colspan: 3, class: "wrap" }, badge("error", "Unreadable"), " ", prose(error)));
  const done = `${number(overall.planned - overall.not_run)} of ${number(overall.planned)}`;
  return h("tr", null,
    h("td", "tick", tickBox(folder)),
    h("td", null, h("a", { href: link("run", { folder }), "data-key": folder }, folder), h("div", "muted small", subtitleOf(run))),
    h("td", "half", society ? societyBadge(society) : interval(overall.pass_at_1)),
    h("td", "small", society ? `${counted(society.agents, "agent")}, ${counted(society.steps, "step")}` : [done, shares(overall)]),
    h("td", "muted", ago(modified)),
  );
}
