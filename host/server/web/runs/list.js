// All runs in the folders that the server looks in.

import { go, link } from "../lib/address.js";
import { get, poll } from "../lib/api.js";
import { entitle, fill, h } from "../lib/dom.js";
import { ago, counted, number } from "../lib/format.js";
import { badge, button, empty, heading, prose, table } from "../lib/parts.js";
import { interval, shares, stateBadges } from "./figures.js";
import { subtitleOf } from "./kinds.js";
import { keepPlace } from "./place.js";
import { societyBadge } from "./society.js";
import { View } from "./view.js";

const ADVICE = "Try `soundstage bench multi_app_workflow --oracle` and it appears here as it runs. For runs kept elsewhere, start `soundstage gui` with `--runs DIR`.";

/** @type {Page} */
export async function runsPage(root, _, signal) {
  entitle("Runs");
  /** @type {{runs: RunBrief[], roots: string[]}} */
  let listed = await get("runs", signal);
  /** @type {string[]} */
  let picked = [];

  /** Only runs of one kind can be compared. @param {RunBrief} run */
  function tickBox({ folder, family }) {
    const onchange = () => {
      picked = picked.includes(folder) ? picked.filter((other) => other !== folder) : [...picked.slice(-1), folder];
      view.draw();
    };
    const disabled = listed.runs.some((other) => picked.includes(other.folder) && other.family !== family);
    return h("input", { type: "checkbox", "aria-label": `Compare ${folder}`, "data-key": `tick ${folder}`, checked: picked.includes(folder), disabled, onchange });
  }

  const view = new View(() => {
    // By their start, so that those which are running keep their places.
    const runs = listed.runs.toSorted((a, b) => (b.started ?? 0) - (a.started ?? 0));
    picked = picked.filter((folder) => runs.some((run) => run.folder === folder));
    const compare = button("Compare", () => go("comparison", { folder: picked[0], other: picked[1] }), { disabled: picked.length !== 2 });
    const tools = runs.length > 1 && [picked.length < 2 && h("span", "muted small", "Tick two runs of one kind"), compare];
    const rows = (/** @type {RunBrief[]} */ some) => table(["", "Run", "Result", "Progress", "Changed"], some.map((run) => row(run, tickBox)));
    return [
      heading("Runs", ["Benchmarks, experiments and societies under ", listed.roots.map((folder) => [h("code", null, folder), " "])], tools),
      runs.length ? h("div", "runs", view.list("runs", 60, runs, rows)) : empty("No runs yet", ADVICE),
    ];
  });
  fill(root, view.root);
  keepPlace(view, () => link("runs", {}));
  poll(signal, () => 1500, async () => {
    listed = await get("runs", signal);
    view.draw();
  });
}

/** @param {RunBrief} run @param {(run: RunBrief) => HTMLElement} tickBox */
function row(run, tickBox) {
  const { folder, overall, society, modified, error } = run;
  if (error) return h("tr", { "data-key": `unreadable ${folder}` }, h("td"), h("td", "name", folder), h("td", { colspan: 3, class: "wrap" }, badge("error", "Unreadable"), " ", prose(error)));
  const done = `${number(overall.planned - overall.not_run)} of ${number(overall.planned)}`;
  return h("tr", { "data-key": folder },
    h("td", "tick", tickBox(run)),
    h("td", "name", h("div", "row", h("a", { href: link("run", { folder }), "data-key": folder }, folder), stateBadges(run)), h("div", "muted small", subtitleOf(run))),
    h("td", "half", society ? societyBadge(society) : interval(overall)),
    h("td", "small", society ? `${counted(society.agents, "agent")}, ${counted(society.steps, "step")}` : [done, shares(overall, overall.shown.verdicts)]),
    h("td", "muted", ago(modified)),
  );
}
