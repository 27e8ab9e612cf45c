// A society's agents, and what any one of them did, in order.

import { h } from "../lib/dom.js";
import { plain } from "../lib/format.js";
import { button, facts, searchBox, table } from "../lib/parts.js";
import { isObject, tree } from "../lib/tree.js";
import { section } from "./figures.js";

/** @typedef {import("./view.js").View} View */

const FIRST_AGENTS = 10;

/** @param {string | number} id @param {string} label @param {View} view */
export function agentButton(id, label, view) {
  const show = () => {
    view.choose({ agent: String(id) });
    view.reveal(".resident");
  };
  return button(label, show, { look: "link", key: `agent ${id}` });
}

/** @param {View} view @param {(part: string, params: Record<string, string | number>, draw: (value: any) => Child) => Child} fetched */
export function agentsOf(view, fetched) {
  const { search, agent } = view.choice;
  function row(/** @type {Agent} */ { agent_id, name, agent_class, profile }) {
    const traits = Object.entries(isObject(profile) ? profile : {}).filter(([key]) => !["id", "name"].includes(key));
    return h("tr", { "data-key": agent_id },
      h("td", "number tick muted", agent_id),
      h("td", "name", agentButton(agent_id, name, view), h("div", "muted small", agent_class)),
      h("td", "wrap wide muted", h("p", null, traits.map(([key, value]) => `${key}: ${plain(value)}`).join(", ").slice(0, 240))),
    );
  }
  const list = (/** @type {{agents: Agent[], has_more: boolean}} */ { agents, has_more }) => [
    agents.length ? table(["#Id", "Agent", "Profile"], agents.map(row)) : h("p", "muted", "No agent matches."),
    has_more && view.more("agents", FIRST_AGENTS, "Show more agents"),
  ];
  const box = searchBox("Search by id, type or profile", search, (text) => view.choose({ search: text }));
  return [
    section("agents", "Agents", h("div", "filters", box), fetched("agents", { search, most: view.shown.agents ?? FIRST_AGENTS }, list)),
    agent && section("resident", `The history of agent ${agent}`, fetched("agent", { agent }, (resident) => life(resident, view))),
  ];
}

/** @param {Resident} resident @param {View} view */
function life({ agent, turns }, view) {
  const about = h("div", { class: "card figure", "data-keep": JSON.stringify([agent.agent_id, agent.state]) },
    h("h3", null, `${agent.name} · ${agent.agent_class}`),
    facts([["profile", tree(agent.profile, 1)], ["state", tree(agent.state, 1)]]),
  );
  const row = (/** @type {Turn} */ { step, question, rows }) =>
    h("tr", null, h("td", "tick muted", step), h("td", "wrap", question !== null && line("Asked", "user", question), rows.map(([kind, cells]) => happening(kind, cells))));
  return [
    about,
    turns.some(({ is_unordered }) => is_unordered) && h("p", "muted small", "Release 1.0.0 recorded neither questions nor the order within a step, so its steps list thoughts, then calls, then answers."),
    turns.length ? view.list("turns", 20, turns, (some) => table(["Step", "What happened"], some.map(row))) : h("p", "muted", "The replay holds nothing of this agent."),
  ];
}

/** @param {string} kind The replay's table. @param {JsonObject} cells */
function happening(kind, { reply, tool, args, result, cue, said, field, value, error }) {
  const fault = error !== null && error !== undefined && line("Error", "error", plain(error));
  if (kind === "thoughts") return fault || line("Thought", "thought", h("span", "muted", plain(reply)));
  if (kind === "calls") return [line("Called", "world", h("strong", null, plain(tool)), ` ${plain(args)}`, result !== null && h("span", "muted", ` → ${plain(result)}`)), fault];
  if (kind === "acts") return fault || line(cue === "ask" ? "Answered" : "Noted", "agent", plain(said ?? ""));
  return line("State", "neutral", h("span", "muted", `${plain(field)} = ${plain(value)}`));
}

/** @param {string} label @param {string} tone @param {Child[]} words */
function line(label, tone, ...words) {
  return h("div", `happening ${tone}`, h("span", "small", label), h("p", "text", words));
}
