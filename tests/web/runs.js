import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { scenario } from "./lunch.js";
import { JUDGE, download, folder, gui, inBrowser, look, model, press, save, see, soundstage } from "./support.js";

/** @param {string} name Of the model, and of the run. */
function bench(name) {
  for (const [id, capability] of [["lunch_1", "Execution"], ["lunch_2", "Execution"], ["lunch_3", "Time"]]) {
    const file = scenario(id);
    file.metadata.definition.tags = [capability];
    // For the last, the hasty model's hour is the right one.
    save(`suite/${id}.json`, id === "lunch_3" ? JSON.stringify(file).replace("13:00:00", "14:00:00").replace("12:00:00", "13:00:00") : file);
  }
  return soundstage(["bench", "suite", "--runs", "2", "--model", name, "--endpoint", model.url, ...JUDGE, "--out", `runs/${name}`]);
}

/** Opens a report from the disk, and checks that it asks for nothing else. @param {import("./support.js").Tab} tab @param {string} path */
async function openReport(tab, path) {
  const address = pathToFileURL(path).href;
  tab.on("request", (request) => assert.ok(request.url() === address || request.url().startsWith("data:"), request.url()));
  await tab.goto("about:blank");
  await tab.goto(address);
}

inBrowser("a benchmark updates as it runs, and is filtered down to one failed episode", async (tab) => {
  await tab.goto(`${gui.url}#/runs`);
  const release = model.hold();
  const running = bench("careful");
  await tab.getByRole("link", { name: "runs/careful" }).click();
  await see(tab, ".figure", "0 of 6");
  release();
  await running;
  await see(tab, ".figure", /pass@166\.7%95% interval/);
  await see(tab, "tr", /Execution100\.0%/);
  await look(tab, "benchmark");

  await press(tab, /^Fail/);
  await tab.getByLabel("Search scenarios and reasons").fill("start_datetime");
  const rows = tab.locator(".found tbody tr");
  assert.equal(await rows.count(), 2);
  await tab.waitForURL(/start_datetime/);
  await rows.first().getByRole("button", { name: "lunch_3" }).click();
  await see(tab, "tr.different", "start_datetime");
  await soundstage(["replay", await download(tab, "Download the trace")]);
  await tab.goBack();
  await see(tab, ".chips [aria-pressed=true]", "Fail");
});

inBrowser("two runs are compared, on the page and in one file", async (tab) => {
  await bench("hasty");
  await tab.goto(`${gui.url}#/runs`);
  await tab.getByLabel("Compare runs/careful").check();
  await tab.getByLabel("Compare runs/hasty").check();
  await press(tab, "Compare");
  await see(tab, ".figure", "-33.3 points");
  await see(tab, ".found", /Worse in B 2.*Better in B 1/);
  await look(tab, "comparison");

  await soundstage(["report", "runs/careful", "runs/hasty", "--html", "both.html"]);
  await openReport(tab, join(folder, "both.html"));
  await see(tab, ".figure", "-33.3 points");
  await tab.getByRole("button", { name: /^Fail/ }).last().click();
  assert.equal(await tab.locator("article").last().locator("td .badge").count(), 4);
  await tab.locator(".reason").last().click();
  await see(tab, ".chosen", "reason: ");
  await look(tab, "report");
});

inBrowser("unscored episodes make a range, which decides no comparison", async (tab) => {
  const flags = ["--model", "careful", "--endpoint", model.url];
  await soundstage(["bench", "suite", "--runs", "2", ...flags, "--out", "runs/unjudged"]);
  await soundstage(["judge", "runs/unjudged", "--soft", "accept", "--out", "runs/lenient"]);
  await tab.goto(`${gui.url}#/run?folder=runs/unjudged`);
  await see(tab, ".figure", /pass@10\.0% to \d+\.\d%/);
  await see(tab, ".caveats", "soundstage judge runs/unjudged --judge-provider");
  await look(tab, "unscored");
  await tab.goto(`${gui.url}#/runs`);
  await see(tab, "tr", /runs\/lenient.*--soft accept/);
  await tab.getByLabel("Compare runs/unjudged").check();
  await tab.getByLabel("Compare runs/lenient").check();
  await press(tab, "Compare");
  await see(tab, ".figure", /0\.0 to \+\d+\.\d points.*p up to 1/);
  await see(tab, ".found", /Worse in B 0.*Better in B 2/);
  await look(tab, "unscored-comparison");
});

/** @param {import("./support.js").Tab} tab */
async function assertPlotsAreDrawn(tab) {
  await tab.locator(".plots img").first().evaluate((image) => /** @type {HTMLImageElement} */ (image).decode());
}

inBrowser("an experiment is shown with its plots", async (tab) => {
  await soundstage(["experiment", "run", "extraction-eval", "--sweep", "agent.total=labelled,largest", "--out", "runs/totals"]);
  await tab.goto(`${gui.url}#/run?folder=runs/totals`);
  await see(tab, "tr", /labelled.*the baseline/);
  await assertPlotsAreDrawn(tab);
  await look(tab, "experiment");
  await openReport(tab, await download(tab, "Download the report"));
  await assertPlotsAreDrawn(tab);
});

inBrowser("a society is shown over time, with one agent's history", async (tab) => {
  const agents = [{ agent_type: "CommonerAgent", count: 20, kwargs: { appetite: 3 }, record: ["wealth"] }];
  save("commons.json", { env_modules: [{ module_type: "AdvancedEnv", kwargs: { total_resources: 600 } }], agents });
  save("steps.json", { start_t: "2025-01-01T08:00:00", steps: [{ type: "run", num_steps: 12, tick: 86400 }] });
  await soundstage(["society", "run", "--config", "commons.json", "--steps", "steps.json", "--out", "runs/commons"]);
  await tab.goto(`${gui.url}#/runs`);
  await see(tab, "tr", "20 agents, 12 steps");
  await look(tab, "runs");
  await tab.getByRole("link", { name: "runs/commons" }).click();
  await assertPlotsAreDrawn(tab);
  await look(tab, "society");
  await tab.getByLabel("Search by id, type or profile").fill("17");
  await press(tab, "Agent 17");
  await see(tab, "tr", /AdvancedEnv__.*wealth = 3/);
  await look(tab, "resident");
  await soundstage(["report", "--html", "runs/commons"]);
  await openReport(tab, join(folder, "report.html"));
  await assertPlotsAreDrawn(tab);
});
