// A society: its statistics over time, and the history of any one agent.

import { fill, h } from "../lib/dom.js";
import { counted, moment, number, plain } from "../lib/format.js";
import { badge, facts, form, paged, prose, table } from "../lib/parts.js";
import { tree } from "../lib/tree.js";
import { figure, plots, section } from "./figures.js";

/** @param {Society} society */
export function societyBadge({ verdict, finished }) {
  return verdict ? badge(verdict) : badge("neutral", finished ? "Finished" : "Unfinished");
}

/** The filter's `search` is the id of the agent that is shown. @param {import("./episodes.js").Filter} filter @param {import("./episodes.js").Hooks} hooks */
export function societyView(filter, { resident, filtered }) {
  const [summary, history] = [h("div", "stack"), h("div", "section")];
  const id = h("input", { type: "number", min: 0, required: true, "aria-label": "Agent's id", value: filter.search || 1 });
  const picker = form(id, h("button", "button", "Show the history"), async () => {
    filter.search = id.value;
    filtered?.();
    fill(history, resident && life(await resident(id.value)));
  });
  picker.className = "inline";
  if (filter.search) queueMicrotask(() => picker.requestSubmit());

  function show(/** @type {Run} */ { society, findings }) {
    if (!society) return;
    const { agents, steps, time, seed, from, errors, model_calls, tokens, reasons } = society;
    const failures = errors.first.map(({ step, agent, message }) => h("tr", null, h("td", "number", step), h("td", "number", agent), h("td", "wrap wide", prose(message))));
    fill(summary,
      h("div", "figures",
        figure("Outcome", societyBadge(society), reasons.map((reason) => h("p", null, prose(reason)))),
        figure("Agents", number(agents), from ? `branched from ${from.run} at step ${from.step}` : `seed ${seed}`),
        figure("Steps", number(steps), `until ${moment(time)}`),
        model_calls > 0 && figure("Model calls", number(model_calls), counted(tokens.input_tokens + tokens.output_tokens, "token")),
      ),
      errors.count > 0 && section(counted(errors.count, "error"), table(["#Step", "#Agent", "What went wrong"], failures)),
      plots(findings),
    );
  }
  return { root: h("div", "stack", summary, resident && section("One agent", picker, history)), show };
}

/** @param {Resident} resident */
function life({ agent, history: { calls, acts, thoughts, state } }) {
  const entry = (/** @type {JsonObject} */ row, /** @type {Child} */ what) => ({ step: Number(row.step), what: [what, row.error && h("p", "fault", plain(row.error))] });
  const entries = [
    ...thoughts.map((row) => entry(row, h("p", "text muted", row.reply && plain(row.reply)))),
    ...calls.map((row) => entry(row, h("p", "text", h("strong", null, plain(row.tool)), ` ${plain(row.args)}`, row.result && h("span", "muted", ` → ${plain(row.result)}`)))),
    ...acts.map((row) => entry(row, h("p", "text", row.said && plain(row.said)))),
    ...state.map((row) => entry(row, h("p", "muted", `${plain(row.field)} = ${plain(row.value)}`))),
  ];
  const steps = [...Map.groupBy(entries, ({ step }) => step)].sort((a, b) => a[0] - b[0]);
  const row = (/** @type {typeof steps[0]} */ [step, own]) => h("tr", null, h("td", "tick", step), h("td", "wrap", own.map(({ what }) => what)));
  return [
    h("div", "card figure", h("h3", null, `${agent.name} · ${agent.agent_class}`), facts([["profile", tree(agent.profile, 1)], ["state", tree(agent.state, 1)]])),
    steps.length ? paged(steps, (some) => table(["Step", "What it did"], some.map(row)), { shown: 20 }) : h("p", "muted", "The replay holds nothing of this agent."),
  ];
}
