// One step, as a row of a timeline.

import { h } from "../lib/dom.js";
import { counted, plain, span } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { facts } from "../lib/parts.js";

/** @typedef {import("../lib/icons.js").IconName} IconName */

/** @param {Step} step @param {number} start When the episode began. @param {Child} [details] In place of a call's short form, or below the start. */
export function stepRow(step, start, details) {
  const [tone, symbol, title, body] = parts(step, details);
  return h("li", `step ${tone}`,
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
    case "notice":
      return ["world", "bell", [h("strong", null, "Notification"), h("span", "muted", step.app)], h("p", "text", step.text)];
    case "thought": {
      const { expert, seconds, tokens, reasoning, text } = step;
      const cost = [seconds !== null && `${seconds.toFixed(1)} s`, tokens && counted(tokens.input_tokens + tokens.output_tokens, "token")];
      const title = [expert ? "An expert thinks" : "The agent thinks", h("span", "muted", cost.filter(Boolean).join(" · "))];
      return ["thought", "thought", title, [reasoning && h("p", "text reasoning", reasoning), text && h("p", "text", text)]];
    }
    case "call":
      return [step.error ? "fail" : step.who, /** @type {IconName} */ (step.who), ...call(step, details)];
  }
}

/** @param {CallStep} step @param {Child} details @returns {[title: Child, body: Child]} */
function call({ who, app, tool, args, result, error, write, role, told }, details) {
  const words = Object.values(args).find((value) => typeof value === "string");
  if (!error && words && (role === "opens_turn" || role === "ends_turn")) {
    return [h("strong", null, role === "opens_turn" ? "The user writes" : `The ${who} answers`), h("p", "text speech", words)];
  }
  const given = Object.entries(args).filter(([, value]) => value !== null && plain(value) !== "[]" && plain(value) !== "{}");
  const short = [given.length > 0 && facts(given.map(([name, value]) => [name, plain(value)])), result && h("p", "result", result)];
  return [
    [toolName(app, tool), write && (who === "agent" || who === "oracle") && h("span", "tag", "write")],
    [details ?? short, error && h("p", "fault", error), told.map((text) => h("p", "told", icon("bell"), h("span", "text", text)))],
  ];
}
