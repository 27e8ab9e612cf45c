// The form for a call of any tool, made from its schema.

import { fill, h } from "../lib/dom.js";
import { field, prose } from "../lib/parts.js";
import { schemaFields } from "../lib/schema.js";

const WAIT = "wait";

/** @param {Step} step @returns {step is CallStep} */
export function isAgents(step) {
  return step.kind === "call" && (step.who === "agent" || step.who === "oracle");
}

/**
 * For the agent, it starts from the call that came next, which is the one to be done differently. It follows
 * the step that is looked at until something is typed.
 * @param {import("./episode.js").Episode} episode @param {Caller} caller @returns {import("./composer.js").Draft | null}
 */
export function callDraft(episode, caller) {
  const callers = caller === "env" && !episode.about.is_conversation ? ["env", "user"] : [caller];
  /** @type {Map<string, Pick<Tool, "description" | "parameters"> & Partial<Pick<Tool, "callers">>>} */
  const tools = new Map();
  const groups = episode.about.apps.flatMap((app) => {
    const own = app.tools.filter(({ role, callers: its }) => role !== "opens_turn" && role !== "ends_conversation" && callers.some((it) => its.includes(it)));
    // Noise and experts change what the agent is offered.
    const named = caller === "agent" ? app.offered : own.map((tool) => ({ ...tool, name: `${app.name}__${tool.name}` }));
    for (const tool of named) tools.set(tool.name, tool);
    const option = (/** @type {{name: string}} */ { name }) => h("option", { value: name }, `${app.name} · ${name.replace(`${app.name}__`, "")}`);
    return named.length ? [h("optgroup", { label: app.name }, named.map(option))] : [];
  });
  if (caller === "agent") {
    tools.set(WAIT, { description: "Let time pass; with no seconds, until the next notification.", parameters: { properties: { seconds: { type: "number" } } } });
    groups.push(h("optgroup", { label: "The clock" }, h("option", { value: WAIT }, "Wait")));
  }
  if (!tools.size) return null;

  let [isTyped, source] = [false, -1];
  const oninput = () => (isTyped = true);
  const select = h("select", { name: "tool", required: true, oninput, onchange: () => draw() }, h("option", { value: "" }, "Choose a tool…"), groups);
  const [description, inputs] = [h("span"), h("div", { class: "fields", oninput })];
  let read = () => /** @type {JsonObject} */ ({});
  /** @param {JsonObject} [values] */
  function draw(values) {
    const tool = tools.get(select.value);
    const made = schemaFields(tool?.parameters ?? {}, values);
    read = made.read;
    fill(description, prose(tool?.description ?? ""));
    fill(inputs, made.fields);
  }

  function follow() {
    const at = episode.steps.findIndex((step, place) => place > episode.step && isAgents(step));
    if (caller !== "agent" || isTyped || source === (source = at)) return;
    const next = /** @type {CallStep | undefined} */ (episode.steps[at]);
    select.value = (next && [`${next.app}__${next.tool}`, next.tool].find((name) => tools.has(name))) ?? "";
    draw(next?.args);
    const isCut = select.value && JSON.stringify(next?.args).includes('…"');
    if (isCut) episode.look({ at: "call", step: at }).then(({ args }) => source === at && !isTyped && draw(args));
  }
  follow();
  return {
    fields: [field("Tool", select, description), inputs],
    follow,
    clear: () => (isTyped = false),
    read: () => {
      if (select.value === WAIT) return { do: "wait", seconds: read().seconds === undefined ? null : Number(read().seconds) };
      return { do: "call", caller: tools.get(select.value)?.callers?.includes(caller) === false ? "user" : caller, tool: select.value, args: read() };
    },
  };
}
