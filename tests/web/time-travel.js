import assert from "node:assert/strict";
import { begin, gui, inBrowser, look, model, playOut, press, save, see, startGui } from "./support.js";

inBrowser("scrubbing shows the world as it was, at an address that survives a reload", async (tab) => {
  await begin(tab, "lunch", "default", "careful");
  await playOut(tab, "Pass");
  await press(tab, "Calendar");
  await see(tab, ".slot.new", "Lunch with Ana");
  await tab.getByLabel("Step of the episode").fill("4");
  await tab.locator(".slot.new").waitFor({ state: "detached" });
  await see(tab, ".slot", "Dentist");
  await tab.getByLabel("Step of the episode").fill("5");
  await see(tab, ".slot.new.fresh");
  await tab.waitForURL(/step=5/);
  await tab.reload();
  await see(tab, ".step[aria-current]", "add_calendar_event");
  await see(tab, ".slot.new.fresh");
  await look(tab, "scrubbing");

  // The email came in the middle of one move, the agent's wait.
  await press(tab, "Mail");
  await tab.locator(".step", { hasText: "wait_for_notification" }).click();
  await see(tab, ".groups", /INBOX2/);
  await tab.keyboard.press("j");
  await see(tab, ".groups", /INBOX3/);
});

inBrowser("a branch with another model keeps the past, and is compared with its parent", async (tab) => {
  await begin(tab, "lunch", "default", "hasty");
  await playOut(tab, "Fail");
  await tab.locator(".step", { hasText: "list_emails" }).click();
  const asked = model.requests.length;
  await press(tab, "Branch here");
  await tab.locator("dialog [name=model]").fill("careful");
  await look(tab, "branching");
  await press(tab, "Branch");
  await see(tab, "h1 .badge", "Pass");
  const first = model.requests[asked];
  assert.equal(first.model, "careful");
  assert.deepEqual(first.messages.map(({ role }) => role), ["system", "user", "assistant", "tool"], "the past is not asked for again");

  await press(tab, "Branches");
  await see(tab, ".family li", /hasty.*Fail/);
  await look(tab, "branches");
  await tab.locator(".family").getByRole("link", { name: "Compare" }).click();
  await see(tab, ".heading", "the same for 2 calls");
  await see(tab, ".side:first-child .step", "14:00:00");
  await see(tab, ".side:last-child .changes", /New.*Calendar.*Lunch with Ana/);
  await look(tab, "compare");
  await tab.getByRole("link", { name: "Episodes" }).click();
  await see(tab, "tr", "a branch of");
  await look(tab, "episodes");
});

inBrowser("a branch with another action can be handed back to a model", async (tab) => {
  await begin(tab, "lunch", "oracle");
  await playOut(tab, "Pass");
  await tab.getByLabel("Step of the episode").fill("1");
  await press(tab, "Act as the agent");
  assert.equal(await tab.locator(".composer [name=title]").inputValue(), "Lunch with Ana", "the form starts from the call that came next");
  await tab.locator(".composer [name=title]").fill("Brunch");
  await press(tab, "Branch and call");
  await see(tab, ".slot.new", "Brunch");
  await see(tab, "h1 .badge", "Your move");

  const asked = model.requests.length;
  await press(tab, "Branch here");
  await tab.locator("dialog [name=agent]").selectOption("default");
  await tab.locator("dialog [name=model]").fill("echo");
  await press(tab, "Branch");
  await see(tab, "h1 .badge", "Fail");
  await see(tab, ".step.note", "default takes over");
  assert.match(JSON.stringify(model.requests[asked].messages), /Ana wrote about lunch.*You called Calendar__add_calendar_event.*Brunch/);
});

inBrowser("an episode whose worker was let go is played again without its model", async (tab) => {
  await begin(tab, "lunch", "default", "careful");
  await playOut(tab, "Pass");
  const [address, asked] = [tab.url(), model.requests.length];
  await tab.goto("about:blank");
  for (let others = 0; others < 7; others += 1) await tab.request.post(`${gui.url}api/episodes`, { data: { scenario: "tutorial_app" } });
  await tab.goto(address);
  await press(tab, "Calendar");
  await see(tab, ".slot.new", "Lunch with Ana");
  assert.equal(model.requests.length, asked);
});

inBrowser("a program that goes on in a branch is started anew, and told the past", async (tab) => {
  save("agent.cjs", `
    const lines = require("node:readline").createInterface(process.stdin);
    const call = (tool, args) => console.log(JSON.stringify({ call: tool, args }));
    const answer = (content) => call("AgentUserInterface__send_message_to_user", { content });
    lines.once("line", (opening) => {
      if (opening.includes("You called Mail__list_emails")) return answer("I was told.");
      call("Mail__list_emails", {});
      lines.once("line", () => answer("I looked."));
    });`);
  const own = await startGui(["lunch", "--agent-cmd", `"${process.execPath}" agent.cjs`]);
  try {
    await tab.goto(own.url);
    await playOut(tab, "Fail");
    await see(tab, ".speech", "I looked.");
    await tab.locator(".step", { hasText: "list_emails" }).click();
    await press(tab, "Branch here");
    await press(tab, "Branch");
    await see(tab, ".speech", "I was told.");
    await tab.goto("about:blank");
  } finally {
    await own.stop();
  }
});
