import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { scenario } from "./lunch.js";
import { gui, inBrowser, look, press, save, see, startGui } from "./support.js";

inBrowser("empty pages say what to do next", async (tab) => {
  await tab.goto(`${gui.url}#/episodes`);
  await see(tab, ".empty", "Play a scenario from the library");
  await look(tab, "episodes-empty");
  await tab.getByRole("link", { name: "Runs" }).click();
  await see(tab, ".empty", "soundstage bench");
  await look(tab, "runs-empty");
});

inBrowser("the library is searched and filtered by tag", async (tab) => {
  const names = () => tab.locator(".component h2").allTextContents();
  await tab.goto(gui.url);
  await see(tab, ".component", "multi_app_workflow");
  await look(tab, "library");
  await tab.getByLabel("Search the library").fill("urgent SPAM");
  assert.deepEqual(await names(), ["email_management_scenario"]);
  await tab.getByLabel("Search the library").fill("");
  await press(tab, /^calendar/);
  await press(tab, /^files/);
  assert.deepEqual(await names(), ["multi_app_workflow"]);
  await tab.waitForURL(/files/);
  await tab.reload();
  await see(tab, ".component");
  assert.deepEqual(await names(), ["multi_app_workflow"]);
  await press(tab, /^Agents/);
  assert.ok((await names()).includes("react"));
});

inBrowser("a rescan finds new files, and says why one is rejected", async (tab) => {
  await tab.goto(gui.url);
  await see(tab, ".component");
  const added = [save("plugins/supper.json", scenario("supper")), save("plugins/libbroken.so", "not a library")];
  await press(tab, "Rescan");
  await see(tab, ".component", "supper");
  await press(tab, "Packs");
  assert.match(await tab.locator("tr", { hasText: "libbroken.so" }).innerText(), /Rejected[^]*library/);
  await see(tab, "tr", /Loaded.*standard-apps/);
  await look(tab, "packs");
  added.forEach((path) => rmSync(path));
  await press(tab, "Rescan");
  await tab.getByText("libbroken.so").first().waitFor({ state: "detached" });
});

inBrowser("the keyboard alone starts an episode, steps it and walks it", async (tab) => {
  await tab.goto(`${gui.url}#/library?search=tutorial_events`);
  await tab.getByLabel("Search the library").focus();
  const play = tab.getByRole("button", { name: "Play tutorial_events" });
  while (!(await play.evaluate((button) => button === document.activeElement))) await tab.keyboard.press("Tab");
  await tab.keyboard.press("Enter");
  await see(tab, "dialog");
  await look(tab, "start");
  await tab.keyboard.press("Home");
  await tab.keyboard.press("Control+Enter");
  await see(tab, ".scrubber", "Step 1 of 1");
  await tab.keyboard.press("s");
  await see(tab, ".step[aria-current]", "This week");
  await tab.keyboard.press("k");
  await see(tab, ".step[aria-current]", "The user writes");
  await tab.locator(".step[aria-current]").focus();
  await tab.keyboard.press("ArrowDown");
  await see(tab, ".step:focus", "This week");
});

inBrowser("the theme can be switched, and is kept", async (tab) => {
  const ground = () => tab.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await tab.goto(gui.url);
  const light = await ground();
  await press(tab, "Switch between light and dark");
  await tab.reload();
  assert.notEqual(await ground(), light);
});

inBrowser("`gui SCENARIO` opens at that episode, behind its token", async (tab) => {
  const own = await startGui(["multi_app_workflow", "--oracle", "--token", "open-sesame"]);
  try {
    assert.equal((await tab.request.get(`${own.url}api/library`)).status(), 401);
    await tab.goto(`${own.url}?token=open-sesame`);
    await see(tab, ".heading", /multi_app_workflow.*Played by oracle/);
    await press(tab, "Play");
    await see(tab, "h1 .badge", "Pass");
    await tab.goto("about:blank");
  } finally {
    await own.stop();
  }
});
