// A run's page and a comparison say what the terminal says, and lead to their episodes.

import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { playSums } from "./sums.js";
import { folder, gui, inBrowser, look, press, save, see, soundstage } from "./support.js";

/** @typedef {import("./support.js").Tab} Tab */

/** What `report` prints, on one line. @param {string[]} runs */
async function printed(...runs) {
  return (await soundstage(["report", ...runs])).replace(/\s+/g, " ");
}

/** The scenarios that are listed under a part of the page. @param {Tab} tab @param {string} selector */
async function listed(tab, selector) {
  return (await tab.locator(`${selector} td.name`).allInnerTexts()).map((text) => text.match(/#(\d+)/)?.[1]).join(" ");
}

/** A copy of a run, with each planned episode and each row as an edit leaves it. @param {string} from @param {string} to @param {(it: any, at: number) => object} planned @param {(it: any) => object} row */
function copyRun(from, to, planned, row = (it) => it) {
  const [manifest, rows] = ["manifest.json", "results.jsonl"].map((name) => readFileSync(join(folder, from, name), "utf8"));
  save(`${to}/results.jsonl`, rows.trim().split("\n").map((line) => `${JSON.stringify(row(JSON.parse(line)))}\n`).join(""));
  save(`${to}/manifest.json`, { ...JSON.parse(manifest), episodes: JSON.parse(manifest).episodes.map(planned) });
}

inBrowser("a run with errors and limits has the terminal's figures, and each group leads to its episodes", async (tab) => {
  // One pass in sixteen is 6.25%, which JavaScript and Rust would round apart.
  await playSums("runs/sums", "pfffleefffffffff");
  const terminal = await printed("runs/sums");
  await tab.goto(`${gui.url}#/run?folder=runs/sums`);
  await see(tab, ".figure", "1 pass, 13 fail, 2 error");
  const lines = [await tab.locator(".figure strong").first().innerText(), await tab.locator(".caveats p").first().innerText()];
  assert.deepEqual(lines.map((line) => terminal.includes(line)), [true, true], `${lines}\n${terminal}`);
  await see(tab, ".figure", "6.2% to 18.8%");
  await see(tab, ".caveats", "--out runs/sums --resume");
  await look(tab, "run-with-errors");

  await press(tab, "Show those that a limit ended");
  assert.equal(await listed(tab, ".found"), "5");
  await see(tab, ".found .tag", "limit: steps");
  await tab.locator(".error-reasons .reason").click();
  assert.equal(await listed(tab, ".found"), "6 7");
  const filters = await tab.locator(".filters").boundingBox();
  assert.ok(filters && filters.y > 52 && filters.y < 200, "the filters are in view");
  await press(tab, /^By tag/);
  await press(tab, "odd");
  assert.equal(await listed(tab, ".found"), "1 3 5 7 9 11 13 15");
  await press(tab, /^By criterion/);
  await tab.locator(".breakdown tr", { hasText: "greets" }).getByRole("button", { name: "1", exact: true }).click();
  assert.equal(await listed(tab, ".found"), "5");
  await look(tab, "criterion");
  await tab.waitForURL(/greets/);
  await tab.reload();
  await see(tab, ".found .tag", "greets: fail");
  await press(tab, "criterion: greets");
  await see(tab, ".chips", "All16");
});

inBrowser("a comparison is paired throughout, and has what got worse first", async (tab) => {
  await playSums("runs/sums-before", "ppppeffpfp");
  await playSums("runs/sums-after", "pfeppfpp");
  const terminal = await printed("runs/sums-before", "runs/sums-after");
  await tab.goto(`${gui.url}#/comparison?folder=runs/sums-before&other=runs/sums-after`);
  await see(tab, ".figure", "B less A");
  const [first, second, difference] = await tab.locator(".figure > strong").allInnerTexts();
  assert.deepEqual([first, second, difference], ["62.5% to 75.0%", "62.5% to 75.0%", "-12.5 to +12.5 points"]);
  assert.ok(terminal.includes(`${second} against ${first} on 8 scenarios`) && terminal.includes(difference), terminal);
  assert.match(await tab.locator(".found h2").first().innerText(), /Worse in B\s+2/);
  assert.deepEqual([await listed(tab, ".worse"), await listed(tab, ".better")], ["2 3", "5 7"]);
  await see(tab, ".worse tr", /sums#3Pass→Error.*too odd/);
  await look(tab, "paired");

  await tab.setViewportSize({ width: 390, height: 800 });
  const cut = await tab.locator(".card.scroll").evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).length);
  assert.equal(cut, 0, "no column is cut off on a phone");
  await tab.getByRole("link", { name: "Swap A and B" }).click();
  await see(tab, ".figure", "A · runs/sums-after");
  await press(tab, "Search");
  assert.deepEqual([await listed(tab, ".worse"), await listed(tab, ".better")], ["5 7", "3"]);
  await press(tab, "Open run 1 of sums#5 in runs/sums-after");
  await see(tab, "h1 .badge", "Pass");
});

inBrowser("phases line up between a run of one and a run of several, and p is short", async (tab) => {
  await playSums("runs/all-pass", "p".repeat(60));
  const id = "OracleEvent-AGENT-758b8228-58b0-4fbe-9d2c-0a1b2c3d4e5f";
  const failed = (/** @type {object} */ row) => ({ ...row, verdict: "fail", reasons: [`oracle: missing call Mail__send_email() (\`${id}\`)`] });
  copyRun("runs/all-pass", "runs/phases", (it, at) => (at < 4 ? { ...it, phase: "noise" } : it), failed);
  await tab.goto(`${gui.url}#/comparison?folder=runs/all-pass&other=runs/phases`);
  await see(tab, ".figure", /-100\.0 points.*p < 0\.001$/);
  await see(tab, ".breakdown tr", /^Standard search100\.0%0\.0%/);
  await see(tab, ".worse td", "missing call Mail__send_email()");
  assert.ok(!(await tab.locator("main").innerText()).includes("OracleEvent"));
  await tab.getByRole("link", { name: "runs/phases" }).click();
  await press(tab, "Noise search");
  assert.equal(await listed(tab, ".found"), "1 3");
  assert.ok(!(await tab.locator("main").innerText()).includes("OracleEvent"));
});

inBrowser("going back from an episode leads to the same place in a long list", async (tab) => {
  await tab.goto(`${gui.url}#/run?folder=runs/all-pass`);
  await press(tab, /^Show more \(10 left/);
  const last = tab.getByRole("button", { name: "sums#55", exact: true });
  await last.scrollIntoViewIfNeeded();
  const before = await last.boundingBox();
  await last.click();
  await see(tab, "h1 .badge", "Pass");
  await tab.goBack();
  assert.deepEqual(await last.boundingBox(), before);
  assert.equal(await tab.evaluate(() => document.activeElement?.textContent), "sums#55");
});

inBrowser("an experiment's failed trials open, and its labels and differences can be read", async (tab) => {
  const sweep = ["--sweep", "agent.total=labelled,largest", "--repeats", "3"];
  await soundstage(["experiment", "run", "extraction-eval", ...sweep, "--out", "runs/trials"]);
  await tab.goto(`${gui.url}#/run?folder=runs/trials`);
  await press(tab, /^Fail/);
  await tab.locator(".found td.name button").first().click();
  await see(tab, "h1", /largest: fail/);
  await see(tab, ".trial", /Results.*Configuration/);
  await look(tab, "trial");

  const prompt = "Answer in as few words as you can manage, and keep to the facts that you were given, ";
  save("prompts.json", { factory_id: "lunch", run: { agent: "noop" }, sweep: { "run.system_prompt": [`${prompt}kindly`, `${prompt}sternly`] } });
  await soundstage(["experiment", "run", "prompts.json", "--out", "runs/prompts"]);
  await tab.goto(`${gui.url}#/run?folder=runs/prompts`);
  const drawn = () => tab.locator(".plots img").first().evaluate(async (/** @type {HTMLImageElement} */ image) => {
    await image.decode();
    return { svg: decodeURIComponent(image.currentSrc), scale: image.clientWidth / image.naturalWidth };
  });
  assert.match((await drawn()).svg, /kindly"?<\/text>[^]*sternly"?<\/text>/);
  await look(tab, "long-labels");
  await tab.setViewportSize({ width: 390, height: 800 });
  await tab.waitForFunction(() => document.querySelector("picture")?.querySelector("img")?.naturalWidth === 360);
  assert.ok((await drawn()).scale > 0.9, "a plot's text keeps its size on a phone");
  await tab.locator(".found td.name button").first().click();
  await see(tab, "h1 .badge", "Fail");

  // Scores whose differences cancel, but for rounding.
  const report = JSON.parse(await soundstage(["report", "runs/trials", "--json"]));
  report.variants.forEach((/** @type {any} */ { trials }, /** @type {number} */ variant) =>
    trials.forEach((/** @type {any} */ trial, /** @type {number} */ at) => {
      const path = `runs/trials/${trial.folder}/record.jsonl`;
      const value = [[0.1, 0.7, 0.3], [0.3, 0.4, 0.4]][variant][at];
      appendFileSync(join(folder, path), `${JSON.stringify({ seconds: 1, component: "extraction-eval", kind: "metric", key: "even", value })}\n`);
    }),
  );
  save("runs/trials/changed", "");
  await tab.goto(`${gui.url}#/run?folder=runs/trials`);
  await see(tab, "[data-head=even]", /Δ 0$/);
});
