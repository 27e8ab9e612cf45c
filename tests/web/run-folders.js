// Runs that are going, stopped, gone, in parts, or reached by another path.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gate, playSums, sumsCommand } from "./sums.js";
import { BINARY, folder, gui, inBrowser, look, press, see, soundstage, startGui } from "./support.js";

inBrowser("a click, a selection and a longer list outlast a run's updates", async (tab) => {
  gate.allow(1);
  const running = playSums("runs/slow", "f".repeat(60), "--jobs", "1");
  try {
    await tab.goto(`${gui.url}#/runs`);
    await see(tab, "tr", /runs\/slowRunning.*1 of 60/);
    await tab.getByRole("link", { name: "runs/slow" }).click();
    await press(tab, /^Show more \(10 left/);
    await tab.locator(".found td.wide p").first().click({ clickCount: 3 });
    const selected = await tab.evaluate(() => String(getSelection()));
    assert.match(selected, /^counts: /);
    gate.allow(1);
    await see(tab, ".figure", "2 of 60");
    assert.equal(await tab.evaluate(() => String(getSelection())), selected);
    assert.equal(await tab.locator(".found tbody tr").count(), 60);

    // The run changes while the button is down.
    await tab.getByRole("button", { name: /^Not run/ }).hover();
    await tab.mouse.down();
    gate.allow(1);
    await tab.waitForResponse(async (response) => (await response.json())?.overall?.fail === 3);
    await tab.waitForResponse(/api\/run\?/);
    await tab.mouse.up();
    await see(tab, ".chips [aria-pressed=true]", "Not run57");
  } finally {
    gate.allow(Infinity);
    await running;
  }
  await tab.locator("h1 .badge").waitFor({ state: "detached" });
});

inBrowser("a run that is deleted and played again has its new figures", async (tab) => {
  await playSums("runs/twice", "ff");
  await tab.goto(`${gui.url}#/run?folder=runs/twice`);
  await see(tab, ".figure", "2 fail");
  rmSync(join(folder, "runs/twice"), { recursive: true });
  await see(tab, ".empty", "This run is gone");
  await playSums("runs/twice", "ppf");
  await see(tab, ".figure", "2 pass, 1 fail");
});

inBrowser("a shard, a killed run and one of failures alone say what they are", async (tab) => {
  await playSums("runs/part", "pppppp", "--shard", "1/3");
  await tab.goto(`${gui.url}#/run?folder=runs/part`);
  await see(tab, "h1 .badge", "Shard 1 of 3");
  await see(tab, ".caveats", "--out merged");

  await playSums("runs/retry", "ppp", "--only-failed", "runs/twice");
  await tab.goto(`${gui.url}#/run?folder=runs/retry`);
  await see(tab, ".caveats", "NOT A FULL SCORE");

  gate.allow(1);
  const child = spawn(BINARY, sumsCommand("runs/killed", "pppp", "--jobs", "1"), { cwd: folder, env: { HOME: folder, TMPDIR: folder }, stdio: "ignore" });
  const ended = once(child, "exit");
  try {
    await tab.goto(`${gui.url}#/runs`);
    await see(tab, "tr", /runs\/killedRunning.*1 of 4/);
    await tab.getByRole("link", { name: "runs/killed" }).click();
    await see(tab, "h1 .badge", "Running");
  } finally {
    child.kill("SIGKILL");
    await ended;
    gate.allow(Infinity);
  }
  await see(tab, "h1 .badge", "Stopped");
  await see(tab, ".caveats", "--out runs/killed --resume");
  await look(tab, "stopped");
});

inBrowser("the list has each run once and whole, and compares only runs of one kind", async (tab) => {
  const long = `shelf/${"a-very-long-name-".repeat(12)}`;
  await playSums(long, "pf");
  await playSums("elsewhere/far", "pp");
  await soundstage(["experiment", "run", "extraction-eval", "--out", "shelf/tried"]);
  symlinkSync(join(folder, "elsewhere"), join(folder, "shelf/linked"));

  for (const [first, heading] of [["shelf", "Runs"], ["./shelf/tried", "shelf/tried"]]) {
    const own = await startGui([first, "--runs", "shelf"]);
    try {
      await tab.goto(own.url);
      await see(tab, "h1", heading);
      await tab.goto(`${own.url}#/runs`);
      await tab.getByLabel("Compare shelf/linked/far").check();
      assert.equal(await tab.locator("tbody tr", { hasText: "shelf/" }).count(), 3);
      assert.deepEqual([await tab.getByLabel("Compare shelf/tried").isDisabled(), await tab.getByLabel(`Compare ${long}`).isDisabled()], [true, false]);
      assert.ok(await tab.locator(".card.scroll").evaluate((card) => card.scrollWidth === card.clientWidth), "no column is out of sight");
      await look(tab, "long-name");
      await tab.goto("about:blank");
    } finally {
      await own.stop();
    }
  }
});
