// The forms for calls, and the apps beside them.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { scenario } from "./lunch.js";
import { begin, fillCall, inBrowser, look, playOut, press, save, see } from "./support.js";

inBrowser("a double click makes one call", async (tab) => {
  await begin(tab, "lunch", null);
  await fillCall(tab, "Mail__send_email", { recipients: "ben@example.org", subject: "Only once" });
  await press(tab, "Call");
  await see(tab, ".step.agent", "Only once");
  // The second click of a slow double one, after the first has been answered.
  await tab.mouse.down({ clickCount: 2 });
  await tab.mouse.up({ clickCount: 2 });
  await sleep(200);
  await fillCall(tab, "wait", { seconds: "1" });
  await press(tab, "Call");
  await see(tab, ".step.note", "You have waited");
  assert.equal(await tab.locator(".step.agent").count(), 1);
});

inBrowser("a call that differs is redone in a branch that lacks the wrong one", async (tab) => {
  const field = (/** @type {string} */ name) => tab.locator(`.composer [name=${name}]`).inputValue();
  await begin(tab, "lunch", "default", "hasty");
  await playOut(tab, "Fail");
  await press(tab, "Verdict");
  await tab.locator(".pair.wrong").getByRole("button", { name: "Step" }).click();
  await press(tab, "Act as the agent");
  assert.equal(await field("tool"), "SystemApp__wait_for_notification");
  await tab.locator(".step.world").click();
  assert.equal(await field("tool"), "Mail__send_email", "the form follows the step");
  await tab.locator(".composer [name=subject]").fill("Typed");
  await tab.locator(".step.agent", { hasText: "add_calendar_event" }).click();
  assert.equal(await field("subject"), "Typed", "but not once something is typed");

  await press(tab, "Redo that call instead");
  assert.equal(await field("start_datetime"), "2024-02-01 13:00:00");
  await tab.getByRole("button", { name: "Latest" }).click();
  await press(tab, "Redo this call");
  await tab.locator(".composer [name=start_datetime]").fill("2024-02-01 12:00:00");
  await tab.locator(".composer [name=end_datetime]").fill("2024-02-01 13:00:00");
  await look(tab, "redo");
  await press(tab, "Branch and call");
  await see(tab, ".heading", "branched from");
  await see(tab, ".slot.new", "12:00");
  assert.equal(await tab.locator(".slot.new").count(), 1);
  await press(tab, "Verdict");
  await see(tab, ".pair.matched", "add_calendar_event");
  assert.equal(await tab.locator(".pair.wrong, .pair.extra").count(), 0);
});

inBrowser("a low screen shows a tool's main fields", async (tab) => {
  await tab.setViewportSize({ width: 1366, height: 650 });
  await begin(tab, "lunch", null);
  await fillCall(tab, "Mail__send_email", {});
  await see(tab, ".source .badge");
  for (const name of ["tool", "recipients", "subject", "content"]) {
    const isSeen = await tab.locator(`.composer [name=${name}]`).evaluate((control) => {
      const { x, bottom } = control.getBoundingClientRect();
      return document.elementFromPoint(x + 10, bottom - 3) === control;
    });
    assert.ok(isSeen, name);
  }
  if (process.env.SCREENSHOTS) await tab.screenshot({ path: `${process.env.SCREENSHOTS}/low.png` });
});

inBrowser("the inbox shows the id that a reply needs, and no old search hides the reply", async (tab) => {
  await begin(tab, "lunch", null);
  await tab.getByLabel("Search this app").fill("tomorrow");
  await see(tab, ".letter[open] .id");
  await fillCall(tab, "Mail__reply_to_email", { email_id: await tab.locator(".letter .id").innerText(), content: "Gladly." });
  await tab.getByLabel("Search this app").fill("gardening");
  await press(tab, "Call");
  await see(tab, ".letter.fresh", "Gladly.");
  assert.equal(await tab.getByLabel("Search this app").inputValue(), "");
});

inBrowser("the calendar's today follows the clock", async (tab) => {
  const file = scenario("long_week");
  file.metadata.definition.duration = 14 * 86_400;
  save("plugins/long_week.json", file);
  await begin(tab, "long_week", null);
  await press(tab, "Calendar");
  await see(tab, ".day.today", "Wed 31");
  await fillCall(tab, "wait", { seconds: String(6 * 86_400) });
  await press(tab, "Call");
  await see(tab, ".day.today", "Tue 6");
});
