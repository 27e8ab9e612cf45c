// Conversations, the person as their user, and judging by the final state.

import assert from "node:assert/strict";
import { begin, fillCall, inBrowser, look, model, openFile, packFolder, playOut, press, say, see, soundstage, traceOf, withGui } from "./support.js";

const HELPER = ["--plugins", packFolder("helpline"), "--model", "helper", "--endpoint", model.url];

/** The title of each row after the start, with the user's on the right. @param {import("./support.js").Tab} tab */
function talkOf(tab) {
  return tab.locator(".step:not(:first-child)").evaluateAll((rows) =>
    rows.map((row) => {
      const [dot, what] = [".dot", ".what"].map((part) => row.querySelector(part)?.getBoundingClientRect().x ?? 0);
      return `${dot > what ? "> " : ""}${row.querySelector(".title")?.textContent?.replace(/([\d.]+ s · )?[\d,]+ tokens|write$/, "")}`;
    }),
  );
}

inBrowser("a conversation is drawn as one, with the user's thoughts and calls, live and from its trace", async (tab) => {
  await withGui(tab, [["router_help", ...HELPER, "--user-model", "caller", "--user-endpoint", model.url]], async () => {
    await playOut(tab, "Pass");
    const talk = [
      ...["> The user writes", "The agent thinks", "The agent answers"],
      ...["> The user thinks", "> The user callsRouter · restart", "> The user thinks", "> The user writes"],
      ...["The agent thinks", "Router · credit", "The agent thinks", "The agent answers"],
      ...["> The user thinks", "> The user ends the conversation"],
    ];
    assert.deepEqual(await talkOf(tab), talk);
    await see(tab, ".by-user.thought", "I had better do as I am told.");
    await tab.locator(".step", { hasText: "The user calls" }).click();
    await look(tab, "talk");
    await openFile(tab, (await traceOf(tab)).path);
    await see(tab, ".heading", "A trace of");
    assert.deepEqual(await talkOf(tab), talk);
  });
});

inBrowser("the person plays the user, with the user's own tools", async (tab) => {
  await withGui(tab, [HELPER], async () => {
    await press(tab, "Play router_help");
    await see(tab, "dialog .task", "My internet is down.");
    await tab.getByLabel("I play the user").check();
    await look(tab, "start-as-user");
    await press(tab, "Start");
    await see(tab, ".ending", "Your turn as the user");
    await see(tab, ".persona", /My internet is down.*I am Ada/s);
    await say(tab, "Nothing works.");
    await see(tab, ".step.agent .speech", "Please restart your router.");
    await see(tab, "h1 .badge", "Your move");
    await look(tab, "as-user");
    await press(tab, "User's tools");
    await fillCall(tab, "Router__restart", {});
    await press(tab, "Call");
    await see(tab, ".by-user", "The lights blink.");
    await say(tab, "Done. And a credit?");
    await see(tab, ".step.agent .speech", "Anything else?");
    await tab.getByLabel("End the conversation with this").check();
    await say(tab, "No, goodbye.");
    await see(tab, "h1 .badge", "Pass");
    assert.equal(await tab.locator(".step.user .speech").count(), 3, "nobody else spoke as the user");
    const { path } = await traceOf(tab);
    assert.equal(JSON.parse(await soundstage(["replay", path, "--plugins", HELPER[1], "--json"])).difference, null);
  });
});

inBrowser("a branch at the agent's words replaces the user's reply, and one at the end keeps the whole talk", async (tab) => {
  const usersWords = () => tab.locator(".step.user .speech").allTextContents();
  await withGui(tab, [["router_help", ...HELPER]], async () => {
    await playOut(tab, "Pass");
    const [address, scripted] = [tab.url(), await usersWords()];
    await say(tab, "One more thing.", "Branch and send");
    await see(tab, ".step.user", "One more thing.");
    await see(tab, "h1 .badge", "Waiting");
    await see(tab, ".step.agent:last-child .speech");
    assert.deepEqual(await usersWords(), [...scripted, "One more thing."]);

    await tab.goto(address);
    await tab.locator(".step.agent", { hasText: "Please restart" }).click();
    await say(tab, "I will not.", "Branch and send");
    await see(tab, ".step.user", "I will not.");
    await see(tab, "h1 .badge", "Fail");
    assert.deepEqual((await usersWords()).slice(0, 2), [scripted[0], "I will not."]);
  });
});

inBrowser("a run that is judged by its outcome shows the difference in final state", async (tab) => {
  await begin(tab, "support_address", null);
  await press(tab, "Verdict");
  await see(tab, ".final-state", /1 difference.*It is now.*3 MILL LANE/);
  await fillCall(tab, "Desk__change_address", { order_id: "1108", address: "21 Harbour Road" });
  await press(tab, "Call");
  await fillCall(tab, "Desk__refund_items", { order_id: "1042", items: "lamp" });
  await press(tab, "Call");
  await see(tab, ".step.agent", "refund_items");
  await press(tab, "Finish and judge");
  await see(tab, ".outcome.fail");
  const address = tab.locator(".final-state tr", { hasText: "Desk.orders.1108.address" });
  assert.deepEqual(await address.locator("mark").allTextContents(), ["12", "21"]);
  await see(tab, ".final-state tr", /Desk.refunds.*Nothing.*lamp/);
  assert.equal(await tab.locator(".pair:not(.final-state)").count(), 0, "the oracle's route is no measure");
  await tab.locator(".final-state").scrollIntoViewIfNeeded();
  await look(tab, "final-state");

  await begin(tab, "support_address", "oracle");
  await playOut(tab, "Pass");
  await press(tab, "Verdict");
  await see(tab, ".final-state .badge", "No difference");
});
