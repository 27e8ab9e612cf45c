// Two benchmarks side by side, over the tasks that both played. What got worse comes first.

import { h } from "../lib/dom.js";
import { capital, number, playerName } from "../lib/format.js";
import { badge, button, choices, empty, prose, table } from "../lib/parts.js";
import { groupButton } from "./episodes.js";
import { caveats, figure, section, softly, stateBadges, verdictBadge } from "./figures.js";

/** @typedef {import("./view.js").View} View */

const DIRECTIONS = [["worse", "fail", "Worse in B"], ["better", "pass", "Better in B"], ["open", "undecided", "Cannot be told until their unscored episodes are settled"]];

/** @param {Run[]} runs @param {Comparison} paired @param {View} view */
export function comparison(runs, paired, view) {
  const { shown } = paired;
  if (!shown) return empty("Nothing can be compared", "No scenario was played in both runs.");
  const cards = runs.map((run, at) => figure(`${"AB"[at]} · ${run.folder}`, at ? shown.second : shown.first, [[playerName(run), softly(run)].filter(Boolean).join(" · "), h("div", "row", stateBadges(run))]));
  return [
    h("div", { class: "section", "data-key": "figures" },
      h("div", "figures", cards, figure("B less A", shown.difference, shown.certainty)),
      h("p", "muted small", `All figures are pass@1 ${shown.basis}. `, shown.notes.join(" ")),
    ),
    groups(paired, view),
    changes(runs, paired, view),
    runs.map((run, at) => caveats(run, `${"AB"[at]} · ${run.folder}`)),
  ];
}

/** @param {Comparison} paired @param {View} view */
function groups({ groups: all }, view) {
  const kinds = Map.groupBy(all, ({ by }) => by);
  const by = kinds.has(view.choice.tab) ? view.choice.tab : all[0]?.by;
  const row = (/** @type {typeof all[0]} */ { name, shown, worse, better }) =>
    h("tr", { "data-key": `${by} ${name}` },
      h("th", { scope: "row" }, button(by === "capability" ? capital(name) : name, () => view.narrow({ by, name }), { look: "link", key: `${by} ${name}` })),
      [shown.first, shown.second].map((rate) => h("td", "number", rate)),
      h("td", "number roomy", shown.difference),
      [worse, better].map((count, at) => h("td", `number ${at ? "roomy" : ""} ${count ? "" : "muted"}`, number(count))),
    );
  const tabs = choices("Break down by", "tabs", [...kinds].map(([id, its]) => ({ id, text: `By ${id}`, count: its.length })), by, (tab) => view.choose({ tab }));
  const draw = (/** @type {typeof all} */ some) => table([capital(by), "#A", "#B", "#B less A", "#Worse", "#Better"], some.map(row));
  return by && h("section", { class: "section breakdown paired", "data-key": "groups" }, tabs, view.list(by, 10, kinds.get(by) ?? [], draw));
}

/** @param {Run[]} runs @param {Comparison} paired @param {View} view */
function changes(runs, { changes: all }, view) {
  const { by, name } = view.choice;
  const found = all.filter((change) => !by || change.groups.some((group) => group[0] === by && group[1] === name));
  const byKey = runs.map(({ episodes }) => new Map(episodes.map((episode) => [episode.key, episode])));
  function row(/** @type {Change} */ { scenario, seed, phase, keys, direction }) {
    const [before, after] = keys.map((own, at) => own.flatMap((key) => byKey[at].get(key) ?? []));
    const why = (direction === "better" ? before : after).find(({ verdict }) => verdict && verdict !== "pass")?.reasons ?? [];
    return h("tr", { "data-key": keys[1][0] },
      h("td", "name", scenario, h("div", "muted small", [phase, seed !== null && `seed ${seed}`].filter(Boolean).join(" · "))),
      h("td", null, h("div", "row tries", tries(runs[0], before, view), h("span", { class: "muted", "aria-label": "became" }, "→"), tries(runs[1], after, view))),
      h("td", "wrap wide muted", why.map((reason) => h("p", { class: "clamped", title: reason }, prose(reason)))),
    );
  }
  const lists = DIRECTIONS.map(([direction, tone, title]) => {
    const own = found.filter((change) => change.direction === direction);
    const draw = (/** @type {Change[]} */ some) => table(["Scenario", "A → B", direction === "better" ? "Why A did not pass" : "Why B did not pass"], some.map(row));
    return (own.length > 0 || direction !== "open") && section(direction, [title, " ", badge(own.length ? tone : "neutral", number(own.length))], own.length > 0 && view.list(direction, 50, own, draw));
  });
  return h("div", { class: "stack found", "data-key": "found" }, by && h("div", "row", groupButton(view)), lists);
}

/** @param {Run} run @param {RunEpisode[]} episodes @param {View} view */
function tries(run, episodes, { hooks: { open } }) {
  return episodes.map((episode) => {
    const mark = verdictBadge(episode.verdict);
    if (!open || !episode.traced) return mark;
    const opener = button(`Open run ${episode.run} of ${episode.scenario} in ${run.folder}`, () => open(run, episode), { look: "link bare", key: `${run.folder} ${episode.key}` });
    opener.append(mark);
    return opener;
  });
}
