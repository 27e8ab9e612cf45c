// One step, as a row of a timeline.

import { h } from "../lib/dom.js";
import { counted, plain, span } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { facts } from "../lib/parts.js";

/** @typedef {import("../lib/icons.js").IconName} IconName */

const THINKERS = { agent: "The agent", expert: "An expert", user: "The user" };
/** What a call does that is only words, by its tool's role. @type {Record<string, string>} */
const SPEECH = { opens_turn: "writes", ends_turn: "answers", ends_conversation: "ends the conversation", aside: "notes" };

/** @param {Step} step @param {number} start When the episode began. @param {Child} [details] In place of a call's short form, or below a step that has no text. */
export function stepRow(step, start, details) {
  const [tone, symbol, title, body] = parts(step, details);
  const isUsers = step.kind === "call" ? step.who === "user" : step.kind === "thought" && step.by === "user";
  return h("li", `step ${tone}${isUsers ? " by-user" : ""}`,
    h("time", null, span(step.time - start)),
    h("span", "dot", icon(symbol)),
    h("div", "what", h("div", "title", title), h("div", "body", body)),
  );
}

/** Such as Mail · send_email. @param {string | null} app @param {string | null} tool */
export function toolName(app, tool) {
  return h("span", "tool", app && h("span", "muted", `${app} · `), h("strong", null, tool));
}

/** @param {Step} step @param {Child} details @returns {[tone: string, icon: IconName, title: Child, body: Child]} */
function parts(step, details) {
  switch (step.kind) {
    case "start":
      return ["note", "flag", "The world before anything happens", details];
    case "note":
      return ["note", "branch", step.text, null];
    case "wait":
      return ["note", "clock", `You have waited for ${span(step.seconds)}`, null];
    case "unread":
      return ["undecided", "warning", h("strong", null, "Too late: the episode ended before the agent read what you sent"), details];
    case "notice":
      return ["world", "bell", [h("strong", null, "Notification"), h("span", "muted", step.app)], h("p", "text", step.text)];
    case "thought": {
      const { by, seconds, tokens, reasoning, text } = step;
      const cost = [seconds !== null && `${seconds.toFixed(1)} s`, tokens && counted(tokens.input_tokens + tokens.output_tokens, "token")];
      const title = [`${THINKERS[by]} thinks`, h("span", "muted", cost.filter(Boolean).join(" · "))];
      return ["thought", "thought", title, [reasoning && h("p", "text reasoning", reasoning), text && h("p", "text", text)]];
    }
    case "call":
      return [step.error ? "fail" : step.who, /** @type {IconName} */ (step.who), ...call(step, details)];
  }
}

/** @param {CallStep} step @param {Child} details @returns {[title: Child, body: Child]} */
function call({ who, app, tool, args, result, error, write, role, told }, details) {
  const words = Object.values(args).find((value) => typeof value === "string");
  if (!error && role && SPEECH[role] && (words || role === "ends_conversation")) {
    return [h("strong", null, `The ${who} ${SPEECH[role]}`), words && h("p", role === "aside" ? "text" : "text speech", words)];
  }
  const given = Object.entries(args).filter(([, value]) => value !== null && plain(value) !== "[]" && plain(value) !== "{}");
  const short = [given.length > 0 && facts(given.map(([name, value]) => [name, plain(value)])), result && h("p", "result", result)];
  return [
    [who === "user" && h("strong", null, "The user calls"), toolName(app, tool), write && (who === "agent" || who === "oracle") && h("span", "tag", "write")],
    [details ?? short, error && h("p", "fault", error), told.map((text) => h("p", "told", icon("bell"), h("span", "text", text)))],
  ];
}
