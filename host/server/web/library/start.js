import { go } from "../lib/address.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dialog, field } from "../lib/parts.js";
import { schemaFields } from "../lib/schema.js";
import { playerFields } from "./player.js";

/** Asks who plays a scenario, and starts it. @param {Component} scenario @param {Library} library */
export function startDialog(scenario, library) {
  const player = playerFields(library, library.player, true);
  const config = schemaFields(scenario.config ?? {});
  const seed = h("input", { type: "number", min: 0, max: Number.MAX_SAFE_INTEGER, placeholder: "The scenario's own" });
  const open = h("input", { type: "checkbox" });
  const stayOpen = h("label", "check", open, "Stay open after the last answer, to go on talking");

  dialog(`Play ${scenario.id}`, [player.fields, config.fields, field("Seed", seed), stayOpen], "Start", async () => {
    const [who, given] = [player.read(), config.read()];
    const episode = await post("episodes", {
      scenario: scenario.id,
      player: who,
      seed: seed.value ? Number(seed.value) : null,
      config: Object.keys(given).length ? given : null,
      open: open.checked,
      playing: who.agent !== null,
    });
    go("episode", episode);
  });
}
