// The pages of one run, of two, and of a trial. They keep up with runs that are still going.

import { go, link, query, remember } from "../lib/address.js";
import { download, get, poll, post } from "../lib/api.js";
import { entitle, fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { button, empty, heading } from "../lib/parts.js";
import { drawBlock, stateBadges } from "./figures.js";
import { drawRun, drawTogether, subtitleOf } from "./kinds.js";
import { keepPlace } from "./place.js";
import { NO_CHOICE, View } from "./view.js";

const POLL_EVERY = 1500;

/** @param {string} folder @param {Run | undefined} known @param {AbortSignal} signal @returns {Promise<Run>} */
async function latest(folder, known, signal) {
  return (await get(`run?${query({ folder, stamp: known?.stamp })}`, signal)) ?? known;
}

/** A procedure's trial has no trace. @param {{folder: string}} run @param {RunEpisode} episode */
async function open({ folder }, { key, traced }) {
  if (traced) go("episode", await post("run/episode", { folder, key }));
  else go("trial", { folder, key });
}

/** @param {{folder: string, other?: string}} which */
function reportButton(which) {
  return button("Download the report", () => download(`run/report?${query(which)}`), { icon: "download" });
}

/** @param {string} folder */
function gone(folder) {
  return empty("This run is gone", `\`${folder}\` holds no run that can be read now. If one begins there, it is shown here.`);
}

/** @param {URLSearchParams} params */
function choiceIn(params) {
  return /** @type {import("./view.js").Choice} */ (Object.fromEntries(Object.keys(NO_CHOICE).map((name) => [name, params.get(name) ?? ""])));
}

/** @type {Page} */
export async function runPage(root, params, signal) {
  const [folder, choice] = [params.get("folder") ?? "", choiceIn(params)];
  let run = await latest(folder, undefined, signal);
  entitle(folder);
  const render = (/** @type {View} */ view) =>
    run.gone ? gone(folder) : [heading([h("span", null, run.folder), stateBadges(run)], subtitleOf(run), reportButton({ folder })), drawRun(run, view)];
  const view = new View(render, choice, {
    open,
    chosen: () => remember("run", { folder, ...choice }),
    society: (part) => get(`run/society?${query({ folder, ...part })}`, signal),
  });
  fill(root, view.root);
  keepPlace(view, () => link("run", { folder, ...choice }));
  poll(signal, () => POLL_EVERY, async () => {
    if (run !== (run = await latest(folder, run, signal))) view.draw();
  });
}

/** @type {Page} */
export async function comparisonPage(root, params, signal) {
  entitle("Compare runs");
  const [folder, other, choice] = [params.get("folder") ?? "", params.get("other") ?? "", choiceIn(params)];
  /** @type {Run[]} */
  let runs = [];
  /** @type {Findings} */
  let findings = {};
  /** Whether either has changed. */
  async function refresh() {
    const now = await Promise.all([folder, other].map((name, at) => latest(name, runs[at], signal)));
    if (now.every((run, at) => run === runs[at])) return false;
    if (!now.some((run) => run.gone)) findings = await get(`comparison?${query({ folder, other })}`, signal);
    runs = now;
    return true;
  }
  function render(/** @type {View} */ view) {
    if (runs.some((run) => run.gone)) return gone(runs[0].gone ? folder : other);
    const names = runs.map((run, at) => [at > 0 && " and ", h("a", { href: link("run", { folder: run.folder }) }, run.folder)]);
    const swap = h("a", { class: "button", href: link("comparison", { folder: other, other: folder }) }, icon("refresh"), "Swap A and B");
    return [heading("Compare runs", names, swap, reportButton({ folder, other })), drawTogether(runs, findings, view)];
  }
  await refresh();
  const view = new View(render, choice, { open, chosen: () => remember("comparison", { folder, other, ...choice }) });
  fill(root, view.root);
  keepPlace(view, () => link("comparison", { folder, other, ...choice }));
  poll(signal, () => POLL_EVERY, async () => {
    if (await refresh()) view.draw();
  });
}

/** @type {Page} */
export async function trialPage(root, params, signal) {
  const folder = params.get("folder") ?? "";
  /** @type {Block[]} */
  const [{ heading: title = "" }, ...blocks] = await get(`run/trial?${query({ folder, key: params.get("key") })}`, signal);
  entitle(title);
  fill(root, heading(title, ["A trial in ", h("a", { href: link("run", { folder }) }, folder)]), h("div", "section trial", blocks.map((block) => drawBlock(block))));
}
