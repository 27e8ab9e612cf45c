// What the person does while a model thinks, while the agent waits, and at the very end.

import assert from "node:assert/strict";
import { event, scenario } from "./lunch.js";
import { begin, fillCall, inBrowser, look, model, playOut, press, save, say, see, stepTo, traceOf } from "./support.js";

/** @param {string} text */
const modelHasRead = (text) => model.requests.some((request) => JSON.stringify(request.messages).includes(text));

inBrowser("a message during the last thought is called too late, and a branch reads it", async (tab) => {
  await begin(tab, "lunch", "default", "echo");
  const release = model.hold();
  await press(tab, "Play");
  await see(tab, ".ending", "The agent is thinking");
  await say(tab, "Make it two o'clock.");
  await see(tab, ".ending", "What you sent comes next");
  release();
  await see(tab, "h1 .badge", "Fail");
  await see(tab, ".step.undecided", "Too late");
  assert.ok(!modelHasRead("two o'clock"));
  await look(tab, "too-late");
  await press(tab, "Branch, and let it read that");
  await see(tab, ".step.agent .speech", "two o'clock");
  assert.equal(await tab.locator(".step.undecided").count(), 0);
});

inBrowser("a branch at the last thought says that its event came too late", async (tab) => {
  await begin(tab, "lunch", "default", "careful");
  await playOut(tab, "Pass");
  await tab.locator(".step.thought").last().click();
  await press(tab, "Inject an event");
  await fillCall(tab, "Mail__send_email_to_user_only", { sender: "ana@example.org", subject: "Cancelled" });
  await press(tab, "Branch and inject");
  await see(tab, ".step.undecided", "Too late");
});

inBrowser("a message in the midst of a wait comes at the time of its step", async (tab) => {
  for (const isTrace of [false, true]) {
    await begin(tab, "lunch", "default", "careful");
    await playOut(tab, "Pass");
    if (isTrace) {
      await tab.locator(".bar input[type=file]").setInputFiles((await traceOf(tab)).path);
      await see(tab, ".heading", "A trace of");
    }
    const wait = tab.locator(".step.agent", { hasText: "wait_for_notification" });
    assert.equal(await wait.locator("time").innerText(), "0:05");
    await wait.click();
    await say(tab, "Ben cannot come.", "Branch and send");
    const message = tab.locator(".step.user", { hasText: "Ben cannot come." });
    assert.equal(await message.locator("time").innerText(), "0:05");
    await see(tab, "h1 .badge", /Pass|Fail/);
    assert.match(JSON.stringify((await traceOf(tab)).trace.soundstage.run.agent.messages), /Ben cannot come/);
  }
});

inBrowser("one's own wait has a row, and a branch after it keeps the clock", async (tab) => {
  await begin(tab, "lunch", null);
  await fillCall(tab, "wait", { seconds: "50" });
  await press(tab, "Call");
  await see(tab, ".step.note", "You have waited for 0:50");
  await press(tab, "Branch here");
  await press(tab, "Branch");
  await see(tab, ".heading", "branched from");
  await see(tab, ".clock", "0:50 of");
});

inBrowser("a message at the end of the oracle's run is in the branch", async (tab) => {
  await begin(tab, "inbox_triage", "oracle");
  await playOut(tab, "Pass");
  await say(tab, "And the next one?", "Branch and send");
  await see(tab, ".heading", "branched from");
  await see(tab, ".step.user .speech", "And the next one?");
});

inBrowser("a message that a provider's failure overtakes is not lost", async (tab) => {
  await begin(tab, "lunch", "default", "failing");
  const release = model.hold();
  await press(tab, "Play");
  await see(tab, ".ending", "The agent is thinking");
  await say(tab, "Are you there?");
  await see(tab, ".ending", "What you sent comes next");
  release();
  await see(tab, "h1 .badge", "Error");
  await see(tab, ".timeline .notice", /before this was delivered.*Are you there/);
  await look(tab, "undelivered");
  await press(tab, "Branch and send it");
  await see(tab, ".step.user .speech", "Are you there?");
  await see(tab, "h1 .badge", "Error");
});

inBrowser("Pause and Finish do not wait for a model that hangs", async (tab) => {
  await begin(tab, "lunch", "default", "careful");
  await stepTo(tab, 5);
  const release = model.hold();
  try {
    await press(tab, "Play");
    await see(tab, ".ending", "The agent is thinking");
    await tab.locator(".step.user").click();
    await press(tab, "Pause");
    await see(tab, "h1 .badge", "Paused");
    await see(tab, ".scrubber", "Step 1 of 5");
    await press(tab, "Finish and judge");
    await see(tab, "h1 .badge", "Fail");
    await see(tab, ".pair.matched", "add_calendar_event");
  } finally {
    release();
  }
});

inBrowser("a question between two turns is warned of", async (tab) => {
  const file = scenario("two_turns");
  const [task, , , , done] = file.events;
  const thanks = event("USER", "thanks", ["done"], 600, ["AgentUserInterface__send_message_to_agent", { content: "Thanks." }]);
  const welcome = event("AGENT", "welcome", ["thanks"], 1, ["AgentUserInterface__send_message_to_user", { content: "You are welcome." }]);
  save("plugins/two_turns.json", { ...file, events: [task, { ...done, dependencies: ["task"] }, thanks, welcome] });
  await begin(tab, "two_turns", "default", "echo");
  await press(tab, "Write as the user");
  await see(tab, ".composer .hint", "turn 1 of 2");
  await stepTo(tab, 3);
  await see(tab, ".composer .notice", /Turn 2 has yet to begin.*judged as the agent's answer/);
  await look(tab, "between-turns");
});

inBrowser("the trace of an episode that stayed open has its effort and its whole conversation", async (tab) => {
  await begin(tab, "lunch", "default", "echo", { open: true });
  await playOut(tab, "Waiting");
  await see(tab, ".step.world", "The address");
  await say(tab, "And dinner?");
  await see(tab, ".step.agent .speech", "And dinner?");
  await press(tab, "Finish and judge");
  const { outcome, agent } = (await traceOf(tab)).trace.soundstage.run;
  assert.deepEqual([outcome.steps, outcome.tokens.output_tokens], [3, 120]);
  assert.deepEqual(agent.messages.slice(0, 3).map((/** @type {object} */ message) => Object.keys(message)[0]), ["system", "user", "assistant"]);
  assert.match(JSON.stringify(agent.messages.filter((/** @type {object} */ message) => "user" in message)), /Ana wrote.*And dinner/);
});
