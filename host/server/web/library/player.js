// The fields that say who takes the agent's part.

import { h } from "../lib/dom.js";
import { field } from "../lib/parts.js";

/**
 * @param {Library} library @param {Player} usual @param {boolean} fromStart Only then can the oracle play.
 * @returns {{fields: Child, read: () => Player, offerUser: (hasUser: boolean) => void}}
 */
export function playerFields(library, usual, fromStart) {
  const agents = library.components.filter(({ group, id }) => group === "agent" && (fromStart || id !== "oracle" || usual.agent === id));
  const names = new Set([...agents.map(({ id }) => id), library.player.agent === "oracle" ? null : library.player.agent]);
  const options = [...names].filter(Boolean).map((id) => h("option", { value: id, selected: id === usual.agent }, id));
  const who = h("select", { name: "agent", onchange: () => adjust() }, h("option", { value: "" }, "You"), options);
  const model = h("input", { name: "model", value: usual.model ?? library.player.model, placeholder: "qwen3" });
  const provider = h("input", { name: "provider", value: usual.provider ?? library.player.provider, placeholder: "ollama, openai, anthropic, …" });
  const summary = h("span");
  const models = h("div", "pair", field("Model", model), field("Provider", provider, ["Empty for the server of ", h("code", null, "--endpoint"), "."]));
  const playsUser = h("input", { type: "checkbox", checked: usual.plays_user });
  const asUser = h("label", "check", playsUser, "I play the user");
  let hasUser = false;

  function adjust() {
    asUser.hidden = !hasUser || who.value === "oracle" || who.value === "noop";
    const agent = agents.find(({ id }) => id === who.value);
    models.hidden = !who.value || who.value === "oracle" || who.value === "noop";
    model.required = agent?.tags.includes("model") ?? false;
    summary.textContent = who.value ? (agent?.summary ?? "The program given with --agent-cmd.") : "Call the tools yourself, through forms.";
  }
  adjust();

  const given = (/** @type {HTMLInputElement} */ input) => (models.hidden ? null : input.value.trim() || null);
  return {
    fields: [field("Agent", who, summary), models, asUser],
    read: () => ({ agent: who.value || null, model: given(model), provider: given(provider), plays_user: !asUser.hidden && playsUser.checked }),
    offerUser: (has) => {
      hasUser = has;
      adjust();
    },
  };
}
