import assert from "node:assert/strict";
import { begin, inBrowser, look, model, playOut, press, see } from "./support.js";

inBrowser("an agent's thoughts, calls and results appear as they happen", async (tab) => {
  await begin(tab, "lunch", "default", "careful");
  const release = model.hold();
  await press(tab, "Step");
  await see(tab, ".ending", "The agent is thinking");
  release();
  await see(tab, ".step.thought", "First I need to see what Ana wrote.");
  await see(tab, ".ending", "Paused");
  assert.equal(await tab.locator(".step.agent").count(), 0, "a step is one move");
  await press(tab, "Step");
  await see(tab, ".step.agent .returned", "2 items");
  await see(tab, ".letter.unread", "Lunch tomorrow?");
  await look(tab, "live-inbox");

  await playOut(tab, "Pass");
  await see(tab, ".step.world .told", "ana@example.org");
  await see(tab, ".step.agent .speech", "I have told Ben where to go");
});

inBrowser("the clock runs at its speed, and pauses", async (tab) => {
  await begin(tab, "tutorial_app", "oracle");
  await see(tab, ".ending", "due at 10:00");
  await tab.getByLabel("Speed").selectOption("1×");
  await press(tab, "Play");
  await see(tab, ".clock strong", /00:0\d:(?!00)/);
  await press(tab, "Pause");
  await see(tab, "h1 .badge", "Paused");
  assert.equal(await tab.locator(".step.world").count(), 0, "the book is not back yet");
  await tab.getByLabel("Speed").selectOption("600×");
  await press(tab, "Play");
  await see(tab, "h1 .badge", "Pass");

  // Its app offers no view, so it is shown by its state.
  await see(tab, ".state tr.changed", "Dune");
  assert.equal(await tab.locator(".state tr.changed").count(), 1);
  await look(tab, "generic");
});

inBrowser("the graph shows events waiting, fired, matched and missed", async (tab) => {
  const states = async () => Object.fromEntries(await tab.locator(".node").evaluateAll((all) => all.map((node) => [node.getAttribute("title"), node.querySelector(".standing")?.textContent])));
  await begin(tab, "lunch", "default", "hasty");
  await press(tab, "Events");
  await see(tab, ".node");
  assert.deepEqual(await states(), { task: "Fired", book: "Waiting", address: "Waiting", pass_on: "Waiting", done: "Waiting" });
  assert.equal(await tab.locator(".edge").count(), 5);
  await playOut(tab, "Fail");
  await see(tab, ".legend", "0 waiting");
  const { task, book, address, pass_on } = await states();
  assert.deepEqual([task, book, address, pass_on], ["Fired", "Missed", "Fired", "Matched"]);
  await tab.locator(".node[title=book]").click();
  await see(tab, ".node-details", "Lunch with Ana");
  await look(tab, "graph");
});

inBrowser("apps are shown as what they are, with their changes marked", async (tab) => {
  await begin(tab, "lunch", "oracle");
  await playOut(tab, "Pass");
  await see(tab, ".letter.new", "We meet at 12 Harbour Street.");
  await press(tab, /^INBOX/);
  await see(tab, ".letter.new", "The address");
  assert.equal(await tab.locator(".letter:not(.new)").count(), 2);
  for (const [app, selector, text] of [
    ["Calendar", ".day:nth-child(4) .slot.new", "Lunch with Ana"],
    ["Chats", ".message.own", "Ana is choosing the place"],
    ["Contacts", ".person", "ben@example.org"],
    ["Files", ".file", "menu.txt"],
  ]) {
    await press(tab, app);
    await see(tab, selector, text);
    await look(tab, app.toLowerCase());
  }
});
