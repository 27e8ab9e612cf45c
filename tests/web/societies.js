// A society's agents, figures and answers.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { gate, modelFlags } from "./sums.js";
import { folder, gui, inBrowser, look, press, save, see, soundstage } from "./support.js";

/** @typedef {import("./support.js").Tab} Tab */

/** @param {string} out @param {object[]} steps */
function runPeople(out, steps) {
  const agents = ["Ada", "Bo"].map((name) => ({ agent_type: "PersonAgent", kwargs: { name, trade: "fisher" } }));
  const config = save(`${out}.json`, { env_modules: [{ module_type: "AdvancedEnv", kwargs: { total_resources: 600 } }], agents });
  const plan = save(`${out}-steps.json`, { start_t: "2025-01-01T08:00:00", steps });
  return soundstage(["society", "run", "--config", config, "--steps", plan, ...modelFlags("person"), "--out", `runs/${out}`]);
}

const DAY = { type: "run", num_steps: 1, tick: 86400 };

/** Each turn of the history that is shown, without what the agent only looked at. @param {Tab} tab */
function turns(tab) {
  return tab.locator(".resident tbody tr").evaluateAll((rows) =>
    rows.map((row) => [...row.querySelectorAll(".happening")].map((it) => [...it.children].map((part) => part.textContent).join(": ").split(/ \{|\n/)[0]).filter((line) => !/^Called: (?!.*consume)/.test(line))),
  );
}

inBrowser("an agent's history is in order, with each answer beside its question", async (tab) => {
  const questions = [{ id: "content", prompt: "Are you content?", response_type: "choice", choices: ["yes", "no"] }];
  await runPeople("people", [DAY, { type: "ask", question: "What do you eat?", target_agent_ids: [1] }, { type: "questionnaire", questionnaire_id: "mood", questions }, DAY]);
  await tab.goto(`${gui.url}#/run?folder=runs/people`);
  await tab.getByLabel("Search by id, type or profile").fill("fisher ada");
  await tab.locator(".agents tr", { hasText: "Bo" }).waitFor({ state: "detached" });
  await press(tab, "Ada");
  await see(tab, ".happening");
  const step = ["Thought: I am hungry.", "Called: AdvancedEnv__consume_resources", "Noted: I took two."];
  assert.deepEqual(await turns(tab), [step, ["Asked: What do you eat?", "Answered: Fish, mostly."], ["Asked: Are you content?", "Answered:"], step]);
  await look(tab, "history");

  await press(tab, "Ask, entry 2");
  await see(tab, ".answers", /What do you eat\?.*Agent 1Fish, mostly\./);
  await press(tab, "Questionnaire, entry 3");
  await see(tab, ".answers", /Are you content\?yes: 1 · no: 0 · 1 of 2 unreadable.*AdayesThere is enough\.BoUnreadableHard to say/);
  await look(tab, "questionnaire");

  const [name, ...ends] = await tab.locator(".statistics tbody tr").first().locator("th, td").allInnerTexts();
  assert.ok((await soundstage(["report", "runs/people"])).replace(/\s+/g, " ").includes([name, ...ends].join(" ")));
  await press(tab, name);
  await see(tab, ".statistics tr", new RegExp(`^23 Jan, 08:00${ends[1]}$`));
  await look(tab, "statistics");
  const outside = await tab.request.get(`${gui.url}api/run/society?folder=runs/people&artifact=../../people.json`);
  assert.equal(outside.status(), 400);
});

inBrowser("a history grows while its society runs", async (tab) => {
  gate.allow(0);
  const running = runPeople("growing", [{ ...DAY, num_steps: 2 }]);
  try {
    await tab.goto(`${gui.url}#/runs`);
    await see(tab, "tr", /runs\/growingRunning.*2 agents/);
    await tab.getByRole("link", { name: "runs/growing" }).click();
    await press(tab, "Bo");
    await see(tab, ".resident", "holds nothing");
  } finally {
    gate.allow(Infinity);
    await running;
  }
  await see(tab, ".resident tbody tr:nth-child(2)", "I took two.");
});

inBrowser("a society of the first release opens, and says what it did not record", async (tab) => {
  cpSync(join(import.meta.dirname, "../frozen/stored/1/society"), join(folder, "runs/first-release"), { recursive: true });
  await tab.goto(`${gui.url}#/run?folder=runs/first-release&agent=1`);
  await see(tab, ".resident", "Release 1.0.0 recorded neither");
  await see(tab, ".happening", "Called");
  assert.equal(await tab.locator("h1 .badge").count(), 0);
});
