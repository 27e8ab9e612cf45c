// A benchmark: its rates, its commonest failures, and its episodes. Each group and reason leads to its own.

import { h } from "../lib/dom.js";
import { capital, counted, number } from "../lib/format.js";
import { button, choices, prose, table } from "../lib/parts.js";
import { episodeList } from "./episodes.js";
import { STANDINGS, caveats, figure, interval, section, shares, standingName } from "./figures.js";

/** @typedef {import("./view.js").View} View */

/** @param {Run} run @param {View} view */
export function benchmark(run, view) {
  return [caveats(run), figures(run, view), groups(run, view), reasons(run, view), episodeList(run, view, "Episodes")];
}

/** @param {Run} run @param {View} view */
function figures({ overall, k, notes, episodes }, view) {
  const { pass_at_1, planned, not_run, has_tokens, shown } = overall;
  const limited = episodes.filter(({ limit }) => limit).length;
  return h("div", { class: "section", "data-key": "figures" },
    h("div", "figures",
      figure("pass@1", pass_at_1 ? shown.rate : "–", pass_at_1 ? `95% interval ${shown.interval}` : "nothing is played yet"),
      k > 1 && figure(`pass@${k}`, shown.pass_at_k, `pass^${k}, every time: ${shown.pass_hat_k}`),
      figure("Episodes", not_run ? `${number(planned - not_run)} of ${number(planned)}` : number(planned), [shown.verdicts, shares(overall, shown.verdicts)]),
      has_tokens && figure("Tokens in", shown.tokens_in, `${shown.tokens_out} out${shown.cost === "-" ? "" : `, cost ${shown.cost}`}`),
    ),
    h("p", "muted small", notes.join(" "), " ", limited > 0 && button("Show those that a limit ended", () => view.narrow({ by: "limit" }), { look: "link" })),
  );
}

/** @param {Run} run @param {View} view */
function groups({ breakdowns = [] }, view) {
  const chosen = breakdowns.find(({ by }) => by === view.choice.tab) ?? breakdowns[0];
  if (!chosen) return null;
  const { by, groups: all } = chosen;
  const standings = STANDINGS.filter((standing, at) => at < 2 || all.some((group) => group[standing]));
  function row(/** @type {Group} */ group) {
    const { name } = group;
    const count = (/** @type {typeof STANDINGS[number]} */ verdict) =>
      group[verdict] ? button(number(group[verdict]), () => view.narrow({ by, name, verdict }), { look: "link", key: `${by} ${name} ${verdict}`, title: `Show these episodes of ${name}` }) : "0";
    return h("tr", { "data-key": `${by} ${name}` },
      h("th", { scope: "row" }, button(by === "capability" ? capital(name) : name, () => view.narrow({ by, name }), { look: "link", key: `${by} ${name}` })),
      h("td", "half", interval(group)),
      standings.map((verdict) => h("td", "number muted", count(verdict))),
    );
  }
  const tabs = choices("Break down by", "tabs", breakdowns.map((it) => ({ id: it.by, text: `By ${it.by}`, count: it.groups.length })), by, (tab) => view.choose({ tab }));
  const heads = [capital(by), "pass@1, 95% interval", ...standings.map((standing) => `#${standingName(standing)}`)];
  return h("section", { class: "section breakdown", "data-key": "groups" }, tabs, view.list(by, 10, all, (some) => table(heads, some.map(row))));
}

/** @param {Run} run @param {View} view */
export function reasons({ failures, errors, family }, view) {
  /** @param {Verdict} verdict @param {string} title @param {Reason[]} all */
  function list(verdict, title, all) {
    function row(/** @type {Reason} */ { reason, episodes }) {
      const onclick = () => view.narrow({ by: "reason", name: reason, verdict });
      return h("tr", { "data-key": reason },
        h("td", "wrap", h("button", { type: "button", class: "reason", "data-key": `${verdict} ${reason}`, onclick }, prose(reason))),
        h("td", "number muted", counted(episodes, family === "experiment" ? "trial" : "episode")),
      );
    }
    return all.length > 0 && section(`${verdict}-reasons`, title, view.list(verdict, 5, all, (some) => table(["Reason", "#How often"], some.map(row))));
  }
  return [list("fail", "Commonest failures", failures), list("error", "Errors", errors)];
}
