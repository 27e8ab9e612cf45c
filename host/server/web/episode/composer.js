// Takes part in an episode as the user, the world or the agent. In the past, that makes a branch.

import { fill, h } from "../lib/dom.js";
import { choices, field, form, prose } from "../lib/parts.js";
import { schemaFields } from "../lib/schema.js";

/** @typedef {import("./episode.js").Episode} Episode */
/** @typedef {{fields: Child, read: () => Order, clear?: () => void}} Draft */

/** @type {Record<Caller, [tab: string, verb: string]>} */
const PARTS = { user: ["Write as the user", "Send"], env: ["Inject an event", "Inject"], agent: ["Act as the agent", "Call"] };
/** @type {Player} */
const YOU = { agent: null, model: null, provider: null };
const WAIT = "wait";

/** @param {Episode} episode @param {Library} library */
export function composer(episode, library) {
  const [tabs, body, submit, note] = [h("div"), h("div", "draft"), h("button", "button primary"), h("span", "hint")];
  const { player, mode } = episode.status;
  /** @type {Caller | null} */
  let part = player.agent === null && !episode.isOver ? "agent" : null;
  const branches = () => !episode.isPresent || (part === "agent" && player.agent !== null);

  /** @param {Draft} draft */
  async function send(draft) {
    const order = draft.read();
    const successor = mode !== "review" ? player : library.player.agent === "oracle" ? YOU : library.player;
    if (branches()) return episode.branch(part === "agent" ? YOU : successor, order);
    await episode.order(order);
    draft.clear?.();
  }

  function label() {
    const verb = part ? PARTS[part][1] : "";
    submit.textContent = branches() ? `Branch and ${verb.toLowerCase()}` : verb;
    note.textContent = branches() ? `Starts a new episode after step ${episode.step}.` : "Ctrl+Enter";
  }

  /** @param {Caller | null} chosen */
  function choose(chosen) {
    part = chosen;
    const options = Object.entries(PARTS).map(([id, [text]]) => ({ id, text }));
    fill(tabs, choices("Take part", "segments", options, part, (id) => choose(id === part ? null : /** @type {Caller} */ (id))));
    const draft = part && (part === "user" ? message(episode) : call(episode, part));
    const lack = part === "user" ? "No app here lets the user write to the agent." : "No app here has a tool for the world to call.";
    fill(body, part && (draft ? form(draft.fields, [note, submit], () => send(draft)) : h("p", "hint", lack)));
    label();
  }

  choose(part);
  episode.watch(() => [episode.step, episode.isPresent], label);
  return h("div", "composer", tabs, body);
}

/** @param {Episode} episode @returns {Draft | null} */
function message({ about }) {
  const tools = about.apps.flatMap((app) => app.tools.map((tool) => ({ ...tool, name: `${app.name}__${tool.name}` })));
  const tool = tools.find(({ role, callers }) => role === "opens_turn" && callers.includes("user"));
  const parameter = Object.entries(tool?.parameters.properties ?? {}).find(([, { type }]) => [type].flat().includes("string"));
  if (!tool || !parameter) return null;
  const text = h("textarea", { rows: 2, required: true, "aria-label": "Message to the agent", placeholder: "Message to the agent" });
  return {
    fields: text,
    read: () => ({ do: "call", caller: "user", tool: tool.name, args: { [parameter[0]]: text.value } }),
    clear: () => (text.value = ""),
  };
}

/** The form starts from the call that came next, which is the one to be done differently. @param {Episode} episode @param {Caller} caller @returns {Draft | null} */
function call(episode, caller) {
  const callers = caller === "env" ? ["env", "user"] : [caller];
  /** @type {Map<string, Pick<Tool, "description" | "parameters"> & Partial<Pick<Tool, "callers">>>} */
  const tools = new Map();
  const groups = episode.about.apps.flatMap((app) => {
    const own = app.tools.filter((tool) => tool.role !== "opens_turn" && callers.some((it) => tool.callers.includes(it)));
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

  const select = h("select", { name: "tool", required: true, onchange: () => draw() }, h("option", { value: "" }, "Choose a tool…"), groups);
  const [description, inputs] = [h("span"), h("div", "fields")];
  let read = () => /** @type {JsonObject} */ ({});
  /** @param {JsonObject} [values] */
  function draw(values) {
    const tool = tools.get(select.value);
    const made = schemaFields(tool?.parameters ?? {}, values);
    read = made.read;
    fill(description, prose(tool?.description ?? ""));
    fill(inputs, made.fields);
  }
  const next = episode.steps.slice(episode.step + 1).find((step) => step.kind === "call" && (step.who === "agent" || step.who === "oracle"));
  if (caller === "agent" && next?.kind === "call" && tools.has(`${next.app}__${next.tool}`)) {
    select.value = `${next.app}__${next.tool}`;
    const at = episode.steps.indexOf(next);
    draw(next.args);
    if (JSON.stringify(next.args).includes('…"')) episode.look({ at: "call", step: at }).then(({ args }) => draw(args));
  }
  return {
    fields: [field("Tool", select, description), inputs],
    read: () => {
      if (select.value === WAIT) return { do: "wait", seconds: read().seconds === undefined ? null : Number(read().seconds) };
      return { do: "call", caller: tools.get(select.value)?.callers?.includes(caller) === false ? "user" : caller, tool: select.value, args: read() };
    },
  };
}
