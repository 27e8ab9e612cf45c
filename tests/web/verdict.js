import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { event, scenario, script } from "./lunch.js";
import { JUDGE, begin, download, folder, gui, inBrowser, look, model, playOut, press, save, see, soundstage } from "./support.js";

inBrowser("the verdict sets the oracle's steps beside the agent's, and marks what differs", async (tab) => {
  await begin(tab, "lunch", "default", "hasty");
  await playOut(tab, "Fail");
  await press(tab, "Verdict");
  await see(tab, ".pair.wrong", "add_calendar_event");
  assert.deepEqual(await tab.locator("tr.different th").allTextContents(), ["start_datetime", "end_datetime"]);
  assert.deepEqual(await tab.locator("tr.different mark").allTextContents(), ["12", "13", "13", "14"]);
  await see(tab, ".pair.matched", "send_email");
  await look(tab, "verdict");
  await tab.locator(".pair.wrong").getByRole("button", { name: "Step" }).click();
  await see(tab, ".step[aria-current]", "add_calendar_event");
});

inBrowser("a downloaded trace is the one that `run` writes, and opens with the judge's answer", async (tab) => {
  await begin(tab, "lunch", "default", "careful");
  await playOut(tab, "Pass");
  const downloaded = await download(tab, "Download the trace");
  await soundstage(["run", "lunch", "--model", "careful", "--endpoint", model.url, "--thinking", "fixed", ...JUDGE, "--export", "run.json"]);
  assert.deepEqual(JSON.parse(readFileSync(downloaded, "utf8")), JSON.parse(readFileSync(`${folder}/run.json`, "utf8")));

  const rows = await tab.locator(".step .title").allTextContents();
  const asked = model.requests.length;
  await tab.locator(".bar input[type=file]").setInputFiles(downloaded);
  await see(tab, ".heading", "A trace of default · careful");
  await see(tab, ".judge", /accepted it.*Both say that lunch is booked/);
  assert.equal(model.requests.length, asked);
  const untimed = (/** @type {string[]} */ titles) => titles.map((title) => title.replace(/[\d.]+ s · /, ""));
  assert.deepEqual(untimed(await tab.locator(".step .title").allTextContents()), untimed(rows));
  await tab.locator(".judge").scrollIntoViewIfNeeded();
  await look(tab, "judge");
});

inBrowser("a trace in ARE's form opens, and can be branched from", async (tab) => {
  const trace = scenario("from_are");
  const start = trace.metadata.definition.start_time;
  const done = (/** @type {ReturnType<typeof event>} */ made, /** @type {number} */ at) => ({ ...made, event_time: start + at, metadata: { return_value: "made-by-are" } });
  const [thought, booking] = script("hasty")[1];
  const completed_events = [done(trace.events[0], 0), done(event("AGENT", "AGENT-1", [], 0, booking ?? assert.fail()), 7)];
  const world_logs = [JSON.stringify({ log_type: "llm_output", timestamp: start + 6, content: thought })];
  await tab.goto(gui.url);
  await tab.locator(".bar input[type=file]").setInputFiles(save("are.json.gz", gzipSync(JSON.stringify({ ...trace, completed_events, world_logs }))));
  await see(tab, ".pair.missing", "send_email");
  await see(tab, ".step.thought", thought);
  await see(tab, ".step.agent", "made-by-are");

  await press(tab, "Branch here");
  await tab.locator("dialog [name=agent]").selectOption("You");
  await press(tab, "Branch");
  await see(tab, "h1 .badge", "Your move");
  await see(tab, ".slot.new", "13:00");

  const metadata = { ...trace.metadata, annotation: { validation_decision: "Invalid" } };
  await tab.locator(".bar input[type=file]").setInputFiles(save("benchmark.json", { ...trace, metadata, apps: [], completed_events }));
  await see(tab, ".outcome.fail", "leaves its world out");
  await see(tab, ".step.agent", "made-by-are");
});

inBrowser("a file that is no trace is refused, with the reason", async (tab) => {
  await tab.goto(gui.url);
  await tab.locator(".bar input[type=file]").setInputFiles(save("notes.json", '{"version": "are_simulation_v1", '));
  await see(tab, ".toast", /notes.json.*cut short/i);
  await press(tab, "Dismiss");
}, { refusals: 1 });
