// Suites and seeds in the library, and files that are saved while the page is open.

import assert from "node:assert/strict";
import { event, scenario } from "./lunch.js";
import { fillCall, gui, inBrowser, look, press, save, see, withGui } from "./support.js";

/** @param {string} task @param {string} [more] */
const yaml = (task, more = "") => `starts_at: 2024-01-15 08:00
apps:
  Calendar:
task: ${task}
oracle:
  - call: Calendar.add_calendar_event
    args: {title: Tea, start_datetime: 2024-01-15 16:00:00, end_datetime: 2024-01-15 17:00:00}
${more}`;

/** @param {string} oracle */
const python = (oracle) => `from soundstage.pack.apps import Calendar, UserInterface


def nap(stage):
    """Book a nap."""
    user, calendar = stage.add(UserInterface), stage.add(Calendar)
    task = stage.schedule(user.send_message_to_agent, "Book a nap.")
    stage.oracle(${oracle}).depends_on(task)


def register_scenarios(registry):
    registry.scenario(nap)
`;

inBrowser("a suite is one card that opens to its tasks, and follows its table", async (tab) => {
  save("suites/teas.yaml", yaml("Book tea with $guest.", "tasks: teas.csv"));
  save("suites/teas.csv", "id,guest\nana,Ana\nben,Ben\n");
  await withGui(tab, [["--plugins", "suites"]], async () => {
    await see(tab, ".component.suite .badge", "Checked");
    assert.equal(await tab.locator(".component", { hasText: "teas" }).count(), 1);
    await look(tab, "suite");
    await press(tab, "The tasks of teas");
    save("suites/teas.csv", "id,guest\nana,Ana\nben,Ben\ncy,Cy\n");
    await see(tab, ".component", "teas#cy");
    assert.deepEqual(await tab.locator(".component h2").allTextContents(), ["teas#ana", "teas#ben", "teas#cy"]);
    await look(tab, "suite-tasks");
    await press(tab, "Play teas#cy");
    await press(tab, "Start");
    await see(tab, ".speech", "Book tea with Cy.");
  });
  await withGui(tab, [["suites/teas.yaml"]], async () => {
    await see(tab, ".results header", /teas.*3 tasks/);
    await press(tab, "Play teas#ben");
    await see(tab, "dialog .task", "Book tea with Ben.");
  });
});

inBrowser("another seed gives another task, in the library and from an episode", async (tab) => {
  const task = tab.locator("dialog .task");
  /** The task that the dialog shows after a change. @param {() => Promise<unknown>} change */
  async function taskAfter(change) {
    const before = await task.innerText();
    await change();
    await task.filter({ hasNotText: before }).waitFor();
    return task.innerText();
  }
  await tab.goto(`${gui.url}#/library?tags=training`);
  await see(tab, ".component", "life_book_meeting");
  await look(tab, "families");
  await press(tab, "Play life_book_meeting");
  await see(tab, "dialog .task:not(.muted)");
  await taskAfter(() => press(tab, "Another seed"));
  const difficulty = tab.locator("dialog [name=difficulty]");
  const shown = await taskAfter(() => difficulty.fill("1").then(() => difficulty.blur()));
  await look(tab, "seed");
  await press(tab, "Start");
  await see(tab, ".heading", "seed 1");
  assert.equal(await tab.locator(".speech").innerText(), shown);
  await press(tab, "Another seed");
  await see(tab, ".heading", "seed 2");
  const { task: next } = await (await tab.request.post(`${gui.url}api/library/previews`, { data: { scenario: "life_book_meeting", seed: 2, config: { difficulty: 1 } } })).json();
  assert.notEqual(next, shown);
  assert.equal(await tab.locator(".speech").innerText(), next, "it keeps its config");
});

inBrowser("a scenario in YAML reloads when it is saved, with what `check` finds", async (tab) => {
  save("tea.yaml", yaml("Book tea."));
  await withGui(tab, [["tea.yaml"]], async () => {
    await see(tab, ".source .badge", "Checked");
    save("tea.yaml", yaml("Book tea at four.", "success: {checks: {calm: {not: {agent_did: Calendar.delete_calendar_event}}}}"));
    await see(tab, ".speech", "Book tea at four.");
    await see(tab, ".source .findings li", "n agent that does nothing passes");
    await look(tab, "findings");

    save("tea.yaml", yaml("Book tea at four.").replace("Calendar.add_calendar_event", "Calendar.add_calender_event"));
    await see(tab, ".notice.fail", /tea.yaml.*add_calender_event.*add_calendar_event/s);
    await look(tab, "saved-broken");

    await tab.locator(".composer [name=tool]").selectOption("wait");
    await tab.locator(".composer [name=seconds]").fill("5");
    await press(tab, "Call");
    await see(tab, ".step.note", "You have waited");
    save("tea.yaml", yaml("Book tea for two."));
    await see(tab, ".notice", "has been saved since");
    await see(tab, ".step.note", "You have waited");
    await look(tab, "saved");
    await press(tab, "Play the new version");
    await see(tab, ".speech", "Book tea for two.");
  });
});

inBrowser("a pack in Python reloads when it is saved, with what `check` finds", async (tab) => {
  const book = 'calendar.add_calendar_event, "Nap", "2024-01-15 14:00:00", "2024-01-15 15:00:00"';
  save("snakes/naps.py", python('calendar.delete_calendar_event, "none"'));
  /** @type {Parameters<typeof withGui>[1]} */
  const server = [["--plugins", "snakes", "--out", "naps"], { SOUNDSTAGE_PYTHON: process.env.SOUNDSTAGE_PYTHON }];
  await withGui(tab, server, async () => {
    await see(tab, ".component .findings li", "delete_calendar_event");
    await look(tab, "library-findings");
    save("snakes/naps.py", python(`${book}(`));
    await see(tab, ".notice.fail", /naps.py.*SyntaxError/s);
    await look(tab, "library-rejected");
    save("snakes/naps.py", python(book));
    await see(tab, ".component .findings .badge", "Checked");
    await press(tab, "Play nap");
    await press(tab, "Start");
    await see(tab, ".speech", "Book a nap.");
    save("snakes/naps.py", python(book).replaceAll("Book a nap.", "Book a long nap."));
    await see(tab, ".speech", "Book a long nap.");
    await fillCall(tab, "wait", { seconds: "5" });
    await press(tab, "Call");
    await see(tab, ".step.note", "You have waited");
  });

  // Code cannot be kept with an episode, as a file can.
  save("snakes/naps.py", python(book));
  await withGui(tab, server, async () => {
    await tab.getByRole("link", { name: "Episodes" }).click();
    await tab.getByRole("link", { name: "nap", exact: true }).click();
    await see(tab, ".empty", /naps.py has changed since this episode began/);
  });
}, { refusals: 1, skip: !process.env.SOUNDSTAGE_PYTHON && "run tests/python/run first, or set SOUNDSTAGE_PYTHON" });

inBrowser("Packs tells of a file that cannot be built, and of one that takes a built-in's id", async (tab) => {
  const more = (/** @type {string} */ id, /** @type {string} */ after, /** @type {string} */ tool) => {
    const file = scenario(id);
    return { ...file, events: [...file.events, event("ENV", "more", [after], 1, [tool, { sender: "a@example.org" }])] };
  };
  save("faulty/app.json", { ...scenario("app"), apps: [{ name: "Rockets" }] });
  save("faulty/tool.json", more("tool", "task", "Mail__launch"));
  save("faulty/dependency.json", more("dependency", "nowhere", "Mail__send_email_to_user_only"));
  save("faulty/usurper.json", scenario("tutorial_app"));
  await withGui(tab, [["--plugins", "faulty"]], async () => {
    await tab.locator(".tabs .alarm").click();
    await see(tab, "tr", /Unsound.*app.json.*Rockets/);
    await see(tab, "tr", /Unsound.*tool.json.*launch/);
    await see(tab, "tr", /Unsound.*dependency.json.*nowhere/);
    await see(tab, "tr:has(td > .badge.undecided)", /usurper.json.*place of the built-in tutorial_app/);
    await look(tab, "packs-findings");
  });
});

inBrowser("the library counts what can be played, and a long tag fits a phone", async (tab) => {
  const file = scenario("tagged");
  file.metadata.definition.tags = ["a_tag_that_goes_on_".repeat(8)];
  save("tagged/tagged.json", file);
  await withGui(tab, [["--plugins", "tagged"]], async (own) => {
    await see(tab, ".chips", "a_tag_that_goes_on_");
    await look(tab, "long-tag");
    /** @type {{components: {group: string, interfaces: string[]}[]}} */
    const { components } = await (await tab.request.get(`${own.url}api/library`)).json();
    const playable = components.filter(({ group, interfaces }) => group === "scenario" && !interfaces.includes("procedure"));
    await see(tab, ".heading", `${playable.length} scenarios to play`);
    await press(tab, /^Procedures/);
    await see(tab, ".component", /extraction-eval.*drives its own run/);
  });
});
