// The form for a message as the user, with what a person needs to know to play that part.

import { h } from "../lib/dom.js";
import { facts } from "../lib/parts.js";
import { tree } from "../lib/tree.js";

/** @param {import("./episode.js").Episode} episode @returns {import("./composer.js").Draft | null} */
export function messageDraft({ about, status }) {
  const [write, leave] = ["opens_turn", "ends_conversation"].map((role) => saying(about, role));
  if (!write) return null;
  const text = h("textarea", { rows: 2, required: true, "aria-label": "Message to the agent", placeholder: "Message to the agent" });
  /** @type {HTMLInputElement} */
  const ends = h("input", { type: "checkbox", onchange: () => (text.required = !ends.checked) });
  return {
    fields: [about.persona && persona(about.persona, status.player.plays_user), text, leave && h("label", "check small", ends, "End the conversation with this")],
    read: () => (ends.checked && leave ? leave : write)(text.value),
    clear: () => (text.value = ""),
  };
}

/** The user's tool that has a role, as the way from words to an order. @param {About} about @param {string} role */
function saying({ apps }, role) {
  const tools = apps.flatMap((app) => app.tools.map((tool) => ({ ...tool, name: `${app.name}__${tool.name}` })));
  const tool = tools.find((it) => it.role === role && it.callers.includes("user"));
  const parameter = Object.entries(tool?.parameters.properties ?? {}).find(([, { type }]) => [type].flat().includes("string"));
  if (!tool || !parameter) return null;
  return (/** @type {string} */ words) => /** @type {Order} */ ({ do: "call", caller: "user", tool: tool.name, args: { [parameter[0]]: words } });
}

/** A user of a pack's own may have any config. @param {NonNullable<About["persona"]>} config @param {boolean | undefined} open */
function persona(config, open) {
  const lines = (/** @type {unknown} */ texts) => (Array.isArray(texts) ? texts.flatMap((it) => (it?.call ? [] : [it?.text ?? it])).join(" ") : texts);
  const parts = Object.entries({ "You are": config.prompt ?? config.character, "You want": config.goals, "You know": config.facts });
  const known = parts.flatMap(([name, part]) => (lines(part) ? [/** @type {[string, Child]} */ ([name, String(lines(part))])] : []));
  return h("details", { class: "persona", open }, h("summary", null, "The user's part"), known.length ? facts(known) : tree(config, 1));
}
