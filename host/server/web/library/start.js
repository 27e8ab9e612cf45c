// Asks who plays a scenario, shows the task that its seed and config give, and starts it.

import { latestOnly } from "../episode/episode.js";
import { go } from "../lib/address.js";
import { post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { button, dialog, field, messageOf, prose } from "../lib/parts.js";
import { schemaFields } from "../lib/schema.js";
import { playerFields } from "./player.js";

/** @param {Component} scenario @param {Library} library */
export function startDialog(scenario, library) {
  const player = playerFields(library, library.player, true);
  const config = schemaFields(scenario.config ?? {});
  const seed = h("input", { type: "number", name: "seed", min: 0, max: Number.MAX_SAFE_INTEGER, placeholder: "The scenario's own" });
  const open = h("input", { type: "checkbox" });
  const stayOpen = h("label", "check", open, "Stay open after the last answer, to go on talking");
  const task = h("blockquote", { class: "task muted", "aria-label": "The task" }, "Building it…");
  let ownSeed = 0;

  function chosen() {
    const given = config.read();
    return { scenario: scenario.id, seed: seed.value ? Number(seed.value) : null, config: Object.keys(given).length ? given : null };
  }

  const preview = latestOnly(async () => {
    /** @type {{seed?: string, task?: string | null, has_user?: boolean, error?: string}} */
    const seen = await (async () => post("library/previews", chosen()))().catch((error) => ({ error: messageOf(error) }));
    if (!seed.value) ownSeed = Number(seen.seed ?? 0);
    if (!seen.error) player.offerUser(seen.has_user ?? false);
    task.className = seen.task ? "task text" : "task text muted";
    fill(task, seen.error ? prose(capital(seen.error)) : (seen.task ?? (seen.has_user ? "The user opens the conversation." : "It has no opening message.")));
  });
  const reseed = () => {
    seed.value = String(Number(seed.value || ownSeed) + 1);
    preview();
  };
  const seeding = h("div", "seeding", field("Seed", seed), button("Another seed", reseed, { icon: "dice" }));
  const world = h("div", { class: "fields", onchange: preview }, config.fields, seeding, task);
  preview();

  dialog(`Play ${scenario.id}`, [player.fields, world, stayOpen], "Start", async () => {
    const who = player.read();
    go("episode", await post("episodes", { ...chosen(), player: who, open: open.checked, playing: who.agent !== null }));
  });
}
