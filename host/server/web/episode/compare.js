// Two episodes side by side, from where they part.

import { differences } from "../apps/changes.js";
import { link } from "../lib/address.js";
import { entitle, fill, h } from "../lib/dom.js";
import { capital, counted, playerName } from "../lib/format.js";
import { heading, paged, prose } from "../lib/parts.js";
import { Episode, latestOnly } from "./episode.js";
import { standing } from "./list.js";
import { stepRow } from "./row.js";

/** @type {Page} */
export async function comparePage(root, params, signal) {
  const both = await Promise.all(["a", "b"].map((side) => Episode.load(params.get(side), signal)));
  entitle("Branches");
  const draw = latestOnly(async () => {
    const { shared, partings } = partingOf(both);
    const [first, second] = await Promise.all(both.map((episode, at) => futureOf(episode, partings[at])));
    const names = [...new Set(both.map(({ about }) => about.scenario))].join(" and ");
    fill(root, heading("Compare branches", `${names} · the same for ${counted(shared, "call")}. After that, what only one has is marked.`), h("div", "sides", side(first, second), side(second, first)));
  });
  for (const episode of both) {
    episode.watch(() => [episode.last, episode.status.phase], draw);
    episode.follow();
  }
}

/** What a step does, as text that is equal for equal calls. @param {Step} step */
function deed(step) {
  return step.kind === "call" ? JSON.stringify([step.app, step.tool, step.args, step.error]) : null;
}

/** The last step of each that ends a run of calls which both made. @param {Episode[]} both */
function partingOf(both) {
  const [first, second] = both.map(({ steps }) => steps.flatMap((step, at) => (step.kind === "call" ? [{ at, deed: deed(step) }] : [])));
  let shared = 0;
  while (first[shared] && first[shared].deed === second[shared]?.deed) shared += 1;
  return { shared, partings: [first, second].map((calls) => calls[shared - 1]?.at ?? 0) };
}

/** All that an episode did and changed after a step. @param {Episode} episode @param {number} parting */
async function futureOf(episode, parting) {
  const { about, steps, last } = episode;
  const changes = about.apps.map(async ({ name }, app) => {
    if (episode.lastChange(app, last) <= parting) return [];
    return differences(await episode.contents(app, parting), await episode.contents(app, last)).map((change) => ({ app: name, ...change }));
  });
  return { episode, steps: steps.slice(parting + 1), changes: (await Promise.all(changes)).flat() };
}

/** @typedef {Awaited<ReturnType<typeof futureOf>>} Future */

/** What the other lacks is marked. @param {Future} own @param {Future} other */
function side({ episode: { status, about }, steps, changes }, other) {
  const [deeds, others] = [new Set(other.steps.map(deed)), new Set(other.changes.map((change) => JSON.stringify(change)))];
  const isOwn = (/** @type {Future["changes"][0]} */ change) => !others.has(JSON.stringify(change));
  const changeRow = (/** @type {Future["changes"][0]} */ change) =>
    h("li", isOwn(change) ? "only" : null, h("span", `mark ${change.mark}`, capital(change.mark)), h("span", "muted", change.app), h("span", "line", change.text));
  const row = (/** @type {Step} */ step) => {
    const made = stepRow(step, about.start);
    made.classList.toggle("only", step.kind === "call" && !deeds.has(deed(step)));
    return made;
  };
  const ownFirst = changes.toSorted((a, b) => Number(isOwn(b)) - Number(isOwn(a)));
  const title = h("a", { href: link("episode", { id: status.id }) }, playerName(status.player));
  return h("section", "side",
    h("div", "card", h("div", "row spread", h("h2", null, title, " ", h("span", "count", status.id)), standing(status)), status.outcome?.reasons.map((reason) => h("p", "muted", prose(reason)))),
    h("div", "card", h("h3", null, "What it changed"), changes.length ? paged(ownFirst, (some) => h("ul", "changes", some.map(changeRow))) : h("p", "muted", "Nothing.")),
    h("div", "card", h("h3", null, "What it did"), steps.length ? paged(steps, (some) => h("ol", "steps", some.map(row))) : h("p", "muted", "Nothing more.")),
  );
}
