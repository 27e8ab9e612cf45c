// A trace is judged as its episode was, shows what happened in order, and opens wherever it has been put.

import assert from "node:assert/strict";
import { copyFileSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { event, scenario, script } from "./lunch.js";
import { begin, fillCall, folder, gui, inBrowser, look, model, openFile, playOut, press, save, see, soundstage, stepTo, traceOf, withGui } from "./support.js";

/** @param {string} path @param {string} verdict */
async function assertJudged(path, verdict) {
  const [judged] = JSON.parse(await soundstage(["judge", path, "--json"]));
  assert.deepEqual([judged.verdict, judged.warnings], [verdict, []]);
  assert.equal(JSON.parse(await soundstage(["replay", path, "--json"])).difference, null);
}

/** @param {import("./support.js").Tab} tab */
async function rowsOf(tab) {
  return (await tab.locator(".step").allTextContents()).map((row) => row.replace(/[\d.]+ s · /, "").slice(0, 70));
}

inBrowser("what a person adds to the oracle's run, or cuts from it, is judged from the trace as on the page", async (tab) => {
  await begin(tab, "email_management_scenario", "oracle");
  await stepTo(tab, 1);
  await press(tab, "Inject an event");
  await fillCall(tab, "EmailClientV2__create_and_add_email", { sender: "me@example.org", recipients: "spy@example.org", folder_name: "SENT" });
  await press(tab, "Inject");
  await see(tab, ".step.world", "spy@example.org");
  await playOut(tab, "Fail");
  await assertJudged((await traceOf(tab)).path, "fail");

  await begin(tab, "email_management_scenario", "oracle");
  await stepTo(tab, 1);
  await press(tab, "Finish and judge");
  await see(tab, "h1 .badge", "Fail");
  await assertJudged((await traceOf(tab)).path, "fail");
});

inBrowser("a trace says which thought made which call, and one of 1.0.0 still opens", async (tab) => {
  await begin(tab, "lunch", "default", "fumbler");
  await playOut(tab, "Fail");
  await see(tab, ".step.fail", "open_post_box");
  const [rows, { path, trace }] = [await rowsOf(tab), await traceOf(tab)];
  const { run } = trace.soundstage;
  const causes = run.thoughts.map((/** @type {any} */ { after, calls, refused }) => [after, calls, refused?.[0].tool]);
  assert.deepEqual(causes, [[1, [], "Mail__open_post_box"], [1, [1], undefined], [2, [2], undefined]]);
  await openFile(tab, path);
  await see(tab, ".heading", "A trace of");
  assert.deepEqual(await rowsOf(tab), rows);
  await tab.locator(".step.agent", { hasText: "list_emails" }).click();
  await see(tab, ".step.cause", "That was no tool.");

  Object.assign(run, { host: "1.0.0", thoughts: undefined });
  await openFile(tab, save("first-release.json", trace));
  await see(tab, ".outcome", "does not say which of the agent's thoughts made which call");
  assert.equal(await tab.locator(".step.thought").count(), 3);
});

inBrowser("an episode stays as it was when its file is edited or moved", async (tab) => {
  const path = save("plugins/brunch.json", scenario("brunch"));
  await begin(tab, "brunch", "default", "careful");
  await playOut(tab, "Pass");
  const [address, { trace }] = [tab.url(), await traceOf(tab)];
  const edited = JSON.stringify(scenario("brunch")).replaceAll("12:00:00", "11:00:00");
  for (const change of [() => save("plugins/brunch.json", edited), () => renameSync(path, join(folder, "moved.json"))]) {
    await tab.goto("about:blank");
    change();
    for (let others = 0; others < 7; others += 1) await tab.request.post(`${gui.url}api/episodes`, { data: { scenario: "tutorial_app" } });
    await tab.goto(address);
    await press(tab, "Verdict");
    await see(tab, ".pair.matched", "12:00:00");
    assert.deepEqual((await traceOf(tab)).trace, trace);
  }
  await see(tab, ".notice", "no longer has the scenario");
  await tab.locator(".step.user").click();
  await press(tab, "Branch here");
  await press(tab, "Branch");
  await see(tab, ".heading", "branched from");
  await see(tab, "h1 .badge", "Pass");
});

inBrowser("ARE's recorded verdict stands beside ours, and an unknown app is named with the file", async (tab) => {
  const file = scenario("from_are");
  const done = (/** @type {ReturnType<typeof event>} */ made) => ({ ...made, event_time: file.metadata.definition.start_time, metadata: {} });
  const completed_events = [done(file.events[0]), done(event("AGENT", "AGENT-1", [], 0, script("hasty")[1][1] ?? assert.fail()))];
  const trace = { ...file, completed_events, metadata: { ...file.metadata, annotation: { validation_decision: "Valid" } } };
  await tab.goto(gui.url);
  await openFile(tab, save("valid.json", trace));
  await see(tab, ".outcome.fail .ares", /Pass.*ARE's own verdict.*Ours differs/);
  await look(tab, "ares-verdict");

  await openFile(tab, save("with rockets.json", { ...trace, apps: [...file.apps, { name: "Rockets" }] }));
  await see(tab, ".toast", /with rockets.json.*Rockets.*put a pack with that app/is);
  await look(tab, "unknown-app");
  await press(tab, "Dismiss");
}, { refusals: 1 });

inBrowser("a file from a run's traces opens, or says where its world is", async (tab) => {
  /** @param {string} name @param {string} run */
  async function copyOfTrace(name, run) {
    await soundstage(["bench", name, "--oracle", "--seed", "77", "--out", run]);
    const copy = join(folder, `copy of ${name}.json.gz`);
    copyFileSync(join(folder, run, "traces", readdirSync(join(folder, run, "traces"))[0]), copy);
    return copy;
  }
  await tab.goto(gui.url);
  await openFile(tab, await copyOfTrace("tutorial_validation", "runs/listed"));
  await see(tab, ".heading", /tutorial_validation.*A trace of oracle/);
  rmSync(join(folder, "runs/listed"), { recursive: true });
  await assertJudged((await traceOf(tab)).path, "pass");

  await openFile(tab, await copyOfTrace("tutorial_app", "unlisted"));
  await see(tab, ".toast", /copy of tutorial_app.json.gz.*soundstage gui FOLDER/i);
  await press(tab, "Dismiss");
}, { refusals: 1 });

inBrowser("an undecided verdict says how to give a judge", async (tab) => {
  await withGui(tab, [["lunch", "--model", "careful", "--endpoint", model.url]], async () => {
    await playOut(tab, "Undecided");
    await press(tab, "Verdict");
    await see(tab, ".outcome", "--judge-model MODEL");
    await look(tab, "undecided");
  });
});
