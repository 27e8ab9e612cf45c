// The pages of one run and of two. They keep up with runs that are still going.

import { go, query, remember } from "../lib/address.js";
import { get, poll, post } from "../lib/api.js";
import { entitle, fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { heading } from "../lib/parts.js";
import { runView, subtitleOf, togetherView } from "./kinds.js";

const POLL_EVERY = 1500;

/** @param {string} folder @param {Run | undefined} known @param {AbortSignal} signal @returns {Promise<Run>} */
async function latest(folder, known, signal) {
  return (await get(`run?${query({ folder, stamp: known?.stamp })}`, signal)) ?? known;
}

/** @param {{folder: string}} run @param {RunEpisode} episode */
async function openEpisode({ folder }, { key }) {
  go("episode", await post("run/episode", { folder, key }));
}

/** @param {{folder: string, other?: string}} which */
function reportLink(which) {
  return h("a", { class: "button", href: `/api/run/report?${query(which)}`, download: true }, icon("download"), "Download the report");
}

/** @type {Page} */
export async function runPage(root, params, signal) {
  const given = (/** @type {string} */ name) => params.get(name) ?? "";
  const [folder, filter] = [given("folder"), { search: given("search"), verdict: given("verdict"), group: given("group") }];
  let run = await latest(folder, undefined, signal);
  entitle(folder);
  const view = runView(run, filter, {
    open: (episode) => openEpisode({ folder }, episode),
    filtered: () => remember("run", { folder, ...filter }),
    resident: (agent) => get(`run/resident?${query({ folder, agent })}`, signal),
  });
  view.show(run);
  fill(root, heading(folder, subtitleOf(run), reportLink({ folder })), view.root);
  poll(signal, () => POLL_EVERY, async () => {
    if (run !== (run = await latest(folder, run, signal))) view.show(run);
  });
}

/** @type {Page} */
export async function comparisonPage(root, params, signal) {
  entitle("Compare runs");
  const which = { folder: params.get("folder") ?? "", other: params.get("other") ?? "" };
  /** @type {Run[]} */
  let runs = [];
  async function draw() {
    const now = await Promise.all([which.folder, which.other].map((folder, at) => latest(folder, runs[at], signal)));
    if (now.every((run, at) => run === runs[at])) return;
    const findings = await get(`comparison?${query(which)}`, signal);
    runs = now;
    fill(root, heading("Compare runs", `${which.folder} and ${which.other}`, reportLink(which)), togetherView(runs, findings, openEpisode));
  }
  await draw();
  poll(signal, () => POLL_EVERY, draw);
}
