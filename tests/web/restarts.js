// Neither a server that is killed nor a worker that is lost costs an episode.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { JUDGE, fillCall, folder, inBrowser, look, model, playOut, press, save, say, see, soundstage, stepTo, withGui } from "./support.js";

const CAREFUL = ["--model", "careful", "--endpoint", model.url, ...JUDGE];

/** How often the agent's model has been asked. */
const thoughts = () => model.requests.filter((request) => request.model === "careful").length;

inBrowser("episodes are kept in a run folder, and go on after a restart", async (tab) => {
  const [asked, flags] = [thoughts(), [...CAREFUL, "--out", "kept"]];
  let [unfinished, finished] = ["", ""];
  await withGui(tab, [["lunch", ...flags]], async (own) => {
    await see(tab, ".step");
    assert.ok(!existsSync(join(folder, "kept")), "a mere look leaves no file");
    await stepTo(tab, 5);
    unfinished = new URL(tab.url()).hash;
    await tab.getByLabel("Step of the episode").fill("0");
    await press(tab, "Branch here");
    await tab.locator("dialog [name=agent]").selectOption("oracle");
    await press(tab, "Branch");
    await see(tab, ".heading", "Played by oracle");
    await tab.getByLabel("Speed").selectOption("Max");
    await see(tab, "h1 .badge", "Pass");
    finished = new URL(tab.url()).hash;
    await tab.goto("about:blank");
    await own.stop("SIGKILL");
  });

  await withGui(tab, [flags], async (own) => {
    await tab.getByRole("link", { name: "Episodes" }).click();
    await see(tab, ".earlier tr", /lunch.*careful.*Unfinished/);
    await see(tab, ".earlier tr", /lunch.*Pass/);
    await look(tab, "kept");
    await tab.goto(own.url + finished);
    await see(tab, ".heading", /Pass.*A trace of oracle/);
    await tab.goto(own.url + unfinished);
    await see(tab, ".scrubber", "Step 5 of 5");
    await see(tab, ".slot.new", "Lunch with Ana");
    await playOut(tab, "Pass");
    assert.equal(thoughts() - asked, 5, "no thought was paid for twice");
    await tab.getByRole("link", { name: "Runs" }).click();
    await see(tab, "tr", /kept.*100.0%/);
  });
  assert.deepEqual(readdirSync(join(folder, "kept/journals")), []);
  const rows = readFileSync(join(folder, "kept/results.jsonl"), "utf8").trim().split("\n").map((row) => JSON.parse(row));
  assert.deepEqual(rows.map(({ verdict, steps }) => [verdict, steps]), [["pass", 0], ["pass", 5]]);
  assert.deepEqual(JSON.parse(await soundstage(["judge", "kept", "--json"])).map((/** @type {{verdict: string}} */ it) => it.verdict), ["pass", "pass"]);
});

inBrowser("a person's talk goes on after a restart, with the file as it was", async (tab) => {
  const talk = (/** @type {string} */ wish) => `apps: {Calendar: }\nuser: {wants: ${wish}}\noracle: {say: "No."}\nsuccess: {must_say: "no"}\n`;
  let address = "";
  await withGui(tab, [[save("talk.yaml", talk("Tea.")), "--out", "talks"]], async () => {
    await tab.getByLabel("Step of the episode").fill("0");
    await press(tab, "Branch here");
    await tab.getByLabel("I play the user").check();
    await press(tab, "Branch");
    await see(tab, ".ending", "Your turn as the user");
    await say(tab, "May I have tea?");
    await press(tab, "Act as the agent");
    await fillCall(tab, "UserConversation__send_message_to_user", { content: "No." });
    await press(tab, "Call");
    await see(tab, ".step.agent .speech", "No.");
    address = new URL(tab.url()).hash;
  });
  save("talk.yaml", talk("Coffee."));
  await withGui(tab, [["talk.yaml", "--out", "talks"]], async (own) => {
    await tab.goto(own.url + address);
    await see(tab, ".step.agent .speech", "No.");
    assert.deepEqual(await tab.locator(".speech").allTextContents(), ["May I have tea?", "No."]);
    await see(tab, ".persona", "Tea.");
    await tab.getByLabel("End the conversation with this").check();
    await press(tab, "Send");
    await see(tab, "h1 .badge", "Pass");
  });
});

inBrowser("an unfinished episode is open in one server at a time, until it is given up", async (tab) => {
  const flags = ["--oracle", "--out", "shared"];
  await withGui(tab, [["multi_app_workflow", ...flags]], async (first) => {
    await see(tab, ".step");
    await stepTo(tab, await tab.locator(".step").count());
    const { hash } = new URL(tab.url());
    await withGui(tab, [flags], async (second) => {
      await tab.goto(second.url + hash);
      await see(tab, ".empty", "has this episode open");
      await first.stop();
      await tab.getByRole("link", { name: "Episodes" }).click();
      await press(tab, /^Close/);
      await see(tab, ".empty", "No episode is open");
    });
  });
  assert.deepEqual(readdirSync(join(folder, "shared/journals")), []);
}, { refusals: 1 });

inBrowser("an episode that cannot be kept says so, and goes on", async (tab) => {
  save("occupied/notes.txt", "Mine.");
  await withGui(tab, [["multi_app_workflow", "--oracle", "--out", "occupied"]], async () => {
    await playOut(tab, "Pass");
    await see(tab, ".notice.fail", /not being kept.*occupied.*--out/);
    await look(tab, "unkept");
  });
  assert.deepEqual(readdirSync(join(folder, "occupied")), ["notes.txt"]);
});

inBrowser("a lost worker costs nothing, whether it is next looked at or played", async (tab) => {
  await withGui(tab, [["lunch", ...CAREFUL]], async ({ pid }) => {
    function killWorker() {
      const workers = readdirSync(`/proc/${pid}/task`).flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").split(" ").filter(Boolean));
      assert.ok(workers.length > 0);
      for (const worker of workers) process.kill(Number(worker), "SIGKILL");
    }
    const asked = thoughts();
    await see(tab, ".source .badge");
    await stepTo(tab, 5);
    await see(tab, ".slot.new", "Lunch with Ana");
    killWorker();
    await press(tab, "Contacts");
    await see(tab, ".person", "ben@example.org");
    killWorker();
    await playOut(tab, "Pass");
    assert.equal(thoughts() - asked, 5);
    assert.equal(await tab.locator(".step.thought").count(), 5);
  });
}, { skip: process.platform !== "linux" && "it finds workers in /proc" });
