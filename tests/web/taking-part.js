import assert from "node:assert/strict";
import { begin, download, fillCall, inBrowser, look, playOut, press, see, soundstage } from "./support.js";

inBrowser("a person is the agent, through forms made from the schemas", async (tab) => {
  await begin(tab, "lunch", null);
  await fillCall(tab, "Calendar__add_calendar_event", { title: "Lunch with Ana", start_datetime: "noon" });
  await press(tab, "Call");
  await see(tab, ".step.fail .fault", "noon");
  await fillCall(tab, "Calendar__add_calendar_event", { title: "Lunch with Ana", start_datetime: "2024-02-01 12:00:00", end_datetime: "2024-02-01 13:00:00" });
  await look(tab, "acting");
  await press(tab, "Call");
  await see(tab, ".slot.new.fresh", "Lunch with Ana");
  await fillCall(tab, "wait", { seconds: "125" });
  await press(tab, "Call");
  await see(tab, ".step.world", "The address");
  await fillCall(tab, "Mail__send_email", { recipients: "ben@example.org\n", subject: "Lunch", content: "We meet at 12 Harbour Street." });
  await press(tab, "Call");
  await see(tab, ".step.agent", "ben@example.org");
  await fillCall(tab, "AgentUserInterface__send_message_to_user", { content: "Lunch is booked, and Ben has the address." });
  await press(tab, "Call");
  await see(tab, "h1 .badge", "Pass");
  await soundstage(["replay", await download(tab, "Download the trace"), "--json"]).then((output) => assert.equal(JSON.parse(output).difference, null));
});

inBrowser("an injected event wakes an agent that waits", async (tab) => {
  await begin(tab, "lunch", "default", "careful");
  for (let step = 2; step <= 6; step += 1) {
    await press(tab, "Step");
    await see(tab, ".scrubber", `Step ${step} of`);
  }
  await press(tab, "Inject an event");
  await fillCall(tab, "Mail__send_email_to_user_only", { sender: "cara@example.org", subject: "May I come too?" });
  await press(tab, "Inject");
  await see(tab, ".letter.new.fresh", "May I come too?");
  await playOut(tab, "Fail");
  assert.equal(await tab.locator(".step.world").count(), 1, "it answered before the address came");
  await soundstage(["replay", await download(tab, "Download the trace"), "--json"]).then((output) => assert.equal(JSON.parse(output).difference, null));
});

inBrowser("the user writes to the agent, even after its last answer", async (tab) => {
  await begin(tab, "lunch", "default", "echo");
  await playOut(tab, "Fail");
  await press(tab, "Write as the user");
  await tab.getByLabel("Message to the agent").fill("Are you still there?");
  await press(tab, "Branch and send");
  await see(tab, ".step.agent .speech", "Are you still there?");
  await see(tab, "h1 .badge", "Waiting");

  await press(tab, "Write as the user");
  await tab.getByLabel("Message to the agent").fill("Thank you.");
  await press(tab, "Send");
  await see(tab, ".step.agent .speech", "Thank you.");
  await press(tab, "Finish and judge");
  await see(tab, ".outcome", "missing call");
});

inBrowser("a person is the agent of a conversation, and its user answers", async (tab) => {
  /** @param {string} tool @param {Record<string, string>} args @param {string} expected */
  async function call(tool, args, expected) {
    await fillCall(tab, tool, args);
    await press(tab, "Call");
    await see(tab, ".step", expected);
  }
  await begin(tab, "support_address", null);
  await tab.getByText("The agent's instructions").click();
  await see(tab, ".step details p", "wait for a yes");
  await call("UserConversation__send_message_to_user", { content: "Which order, and where to?" }, "12 Harbour Road");
  await call("Desk__change_address", { order_id: "1108", address: "12 Harbour Road" }, "change_address");
  await call("UserConversation__send_message_to_user", { content: "It is changed." }, "Goodbye");
  await see(tab, "h1 .badge", "Pass");
  await look(tab, "conversation");
  await soundstage(["replay", await download(tab, "Download the trace"), "--json"]).then((output) => assert.equal(JSON.parse(output).difference, null));
});
