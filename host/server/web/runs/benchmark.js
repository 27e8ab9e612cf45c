// A benchmark: its rates, its commonest failures, and its episodes.

import { fill, h } from "../lib/dom.js";
import { capital, counted, number } from "../lib/format.js";
import { button, prose, table } from "../lib/parts.js";
import { episodeTable } from "./episodes.js";
import { figure, interval, range, rate, section, shares, unscored } from "./figures.js";

/** @param {import("./episodes.js").Filter} filter @param {import("./episodes.js").Hooks} hooks @returns {{root: HTMLElement, show: (run: Run) => void}} */
export function benchmarkView(filter, hooks) {
  const [summary, episodes] = [h("div", "stack"), episodeTable(filter, hooks)];
  const show = (/** @type {Run} */ run) => {
    fill(summary, figures(run), unscored(run), groups(run, episodes.narrow), reasons("Commonest failures", run.failures, episodes.narrow), reasons("Errors", run.errors, episodes.narrow));
    episodes.show(run.episodes);
  };
  return { root: h("div", "stack", summary, section("Episodes", episodes.root)), show };
}

/** @param {Run} run */
export function figures({ overall, k }) {
  const { pass_at_1, planned, not_run, tokens, cost, steps } = overall;
  const played = planned - not_run;
  const spent = tokens && tokens.total.input_tokens + tokens.total.output_tokens;
  return h("div", "figures",
    figure("pass@1", rate(pass_at_1?.value, pass_at_1?.upper), pass_at_1 ? `95% interval ${range(pass_at_1)}` : range(null)),
    k > 1 && figure(`pass@${k}`, rate(overall.pass_at_k, overall.pass_at_k_upper), `pass^${k}, every time: ${rate(overall.pass_hat_k, overall.pass_hat_k_upper)}`),
    figure("Episodes", not_run ? `${number(played)} of ${number(planned)}` : number(planned), shares(overall)),
    figure("Steps", number(steps), played > 0 && `${number(steps / played)} an episode`),
    spent !== null && figure("Tokens", number(spent), cost && `cost ${number(cost.total)}`),
  );
}

/** @typedef {(filter: Partial<import("./episodes.js").Filter>) => void} Narrow */

/** @param {Run} run @param {Narrow} narrow */
function groups({ by_phase, by_capability }, narrow) {
  const all = [...by_phase, ...by_capability.filter(({ capability }) => capability)];
  const row = (/** @type {typeof all[0]} */ group) => {
    const name = [by_phase.length > 0 && group.phase, group.capability].filter(Boolean).join(" ");
    return h("tr", null,
      h("th", { scope: "row" }, button(capital(name), () => narrow({ group: name }), { look: "link" })),
      h("td", "wide", interval(group.pass_at_1)),
      [group.pass, group.fail, group.undecided, group.error, group.not_run].map((count) => h("td", count ? "number" : "number muted", number(count))),
    );
  };
  return all.length > 0 && section("By capability", table(["Capability", "pass@1, with its 95% interval", "#Pass", "#Fail", "#Undecided", "#Error", "#Not run"], all.map(row)));
}

/** @param {string} title @param {Reason[]} all @param {Narrow} narrow */
function reasons(title, all, narrow) {
  const row = (/** @type {Reason} */ { reason, episodes, example }) =>
    h("tr", null,
      h("td", "wrap wide", prose(reason)),
      h("td", "number", counted(episodes, "episode")),
      h("td", null, button(example, () => narrow({ search: example }), { look: "link", key: reason })),
    );
  return all.length > 0 && section(title, table(["Reason", "#How often", "For example"], all.slice(0, 5).map(row)));
}
