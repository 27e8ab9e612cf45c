import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { MARKUP, email, scenario } from "./lunch.js";
import { begin, fillCall, folder, gui, inBrowser, look, packFolder, playOut, press, rescan, save, see, soundstage, startGui } from "./support.js";

/** What keeps a page responsive is that its size does not grow with its data. @param {import("./support.js").Tab} tab */
async function assertSmall(tab) {
  assert.ok((await tab.locator("body *").count()) < 4000);
}

/** @param {import("./support.js").Tab} tab @param {string} selector */
async function assertShownAsText(tab, selector) {
  await see(tab, selector, MARKUP);
  assert.equal(await tab.evaluate(() => "wasRun" in window || document.getElementById("injected") !== null), false);
}

inBrowser("markup in a name, an email, a result or a model's answer is shown as text", async (tab) => {
  save("plugins/<b id=injected>.json", scenario(MARKUP, [email("marked", "eve@example.org", MARKUP, MARKUP, 1)]));
  await rescan(tab);
  const policy = (await tab.goto(`${gui.url}#/library?search=injected`))?.headers()["content-security-policy"] ?? "";
  assert.match(policy, /^default-src 'none'/);
  assert.doesNotMatch(policy, /unsafe|\*/);
  await see(tab, ".pack", "<b id=injected>.json");
  await assertShownAsText(tab, ".component h2");

  await begin(tab, MARKUP, "default", "markup");
  await playOut(tab, "Fail");
  await tab.locator(".step", { hasText: "get_email_by_id" }).click();
  for (const place of ["h1", ".step.thought", ".returned", ".speech", ".letter"]) await assertShownAsText(tab, place);
  await press(tab, "Verdict");
  await assertShownAsText(tab, ".pair td");

  await soundstage(["bench", MARKUP, "--agent", "noop", "--out", "marked"]);
  await soundstage(["report", "marked", "--html", "marked.html"]);
  await tab.goto(pathToFileURL(join(folder, "marked.html")).href);
  await assertShownAsText(tab, "td");
});

inBrowser("a pack that crashes costs one episode, whose past can still be seen", async (tab) => {
  const own = await startGui(["--plugins", packFolder("workbench")]);
  try {
    await tab.goto(own.url);
    await press(tab, "Play breaks");
    await tab.locator("dialog [name=place]").fill("build");
    await tab.locator("dialog [name=how]").selectOption("exit");
    await press(tab, "Start");
    await see(tab, "dialog .fault", "A pack crashed");
    await tab.locator("dialog [name=place]").fill("nowhere");
    await press(tab, "Start");

    await fillCall(tab, "Notebook__write", { text: "before the crash" });
    await press(tab, "Call");
    await see(tab, ".step.agent", "before the crash");
    await fillCall(tab, "Hazard__trip", {});
    await tab.locator(".composer [name=how]").selectOption("overflow");
    await press(tab, "Call");
    await see(tab, ".ending", /Error.*a pack crashed/i);
    await tab.reload();
    await see(tab, ".state tr.new", "before the crash");
    await look(tab, "crashed");
    await tab.goto("about:blank");
  } finally {
    await own.stop();
  }
}, { refusals: 1 });

inBrowser("addresses that lead nowhere say so, and the page reaches no other file", async (tab) => {
  await tab.goto(`${gui.url}#/episode?id=0000`);
  await see(tab, ".empty", "no longer open");
  await look(tab, "failed");
  await tab.goto(`${gui.url}#/run?folder=suite`);
  await see(tab, ".empty", "--runs");
  const outside = save("outside.json", scenario("outside"));
  for (const data of [{ scenario: outside }, { scenario: "lunch", player: { agent: "echo hello" } }]) {
    assert.equal((await tab.request.post(`${gui.url}api/episodes`, { data })).status(), 400);
  }
  assert.equal((await tab.request.get(`${gui.url}web/..%2FCargo.toml`)).status(), 404);
}, { refusals: 2 });

inBrowser("a world of 2.5 MB is searched and scrubbed", async (tab) => {
  const emails = Array.from({ length: 4000 }, (_, at) => email(`n${at}`, "news@example.org", `Issue ${at}.`, "All the news. ".repeat(36), 30 + at));
  const file = JSON.stringify(scenario("large_world", emails));
  assert.ok(file.length > 2.5e6);
  save("plugins/large.json", file);
  await rescan(tab);
  await begin(tab, "large_world", "oracle");
  await playOut(tab, "Pass");
  await tab.locator(".step.world").click();
  await see(tab, ".letter.fresh", "The address");
  await assertSmall(tab);
  await tab.getByLabel("Search this app").fill("Issue 3999.");
  await see(tab, ".letter", "Issue 3999.");
});

inBrowser("a trace of 10,000 events is scrubbed", async (tab) => {
  const file = scenario("long");
  file.metadata.definition.duration = 20_000;
  const call = (/** @type {number} */ at) => (at % 1000 ? { call: "SystemApp__get_current_time" } : { call: "Mail__send_email", args: { recipients: ["ben@example.org"], subject: `Note ${at}` } });
  const lines = Array.from({ length: 10_000 }, (_, at) => JSON.stringify(call(at)));
  await soundstage(["play", save("long.json", file), "--export", "long-trace.json.gz"], lines.join("\n"));
  await tab.goto(gui.url);
  await tab.locator(".bar input[type=file]").setInputFiles(join(folder, "long-trace.json.gz"));
  await see(tab, ".scrubber", "Step 10,002 of 10,002");
  await press(tab, "Apps");
  await tab.getByLabel("Step of the episode").fill("5003");
  await see(tab, ".step[aria-current]", "Note 5000");
  await see(tab, ".letter.fresh", "Note 5000");
  assert.equal(await tab.locator(".letter.new").count(), 6);
  await assertSmall(tab);
});

inBrowser("a run of 2,400 episodes is filtered", async (tab) => {
  await soundstage(["bench", "lunch", "--agent", "noop", "--out", "seed-run"]);
  const [manifest, row] = ["manifest.json", "results.jsonl"].map((name) => JSON.parse(readFileSync(join(folder, "seed-run", name), "utf8")));
  const episodes = Array.from({ length: 2400 }, (_, at) => ({ ...manifest.episodes[0], key: `k${at}`, scenario: `task_${Math.floor(at / 3)}.`, run: 1 + (at % 3) }));
  save("runs/large/results.jsonl", episodes.map(({ key }, at) => `${JSON.stringify({ ...row, key, verdict: at % 3 ? "pass" : "fail" })}\n`).join(""));
  save("runs/large/manifest.json", { ...manifest, episodes });
  await tab.goto(`${gui.url}#/run?folder=runs/large`);
  await see(tab, ".chips", "Fail800");
  await assertSmall(tab);
  await press(tab, /^Fail/);
  await tab.getByLabel("Search scenarios and reasons").fill("task_799.");
  assert.equal(await tab.locator("td .badge").count(), 1);
});
