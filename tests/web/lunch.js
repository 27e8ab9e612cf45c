// A scenario with one of each kind of app, and a scripted model's ways through it.

const START = Date.UTC(2024, 0, 31, 9) / 1000;
const HOUR = 3600;

export const MARKUP = `<img src=x onerror="window.wasRun=1"><script>window.wasRun=1</script><b id="injected">bold</b>`;
export const TASK = "Ana wrote about lunch. Put it in my calendar, and when she sends the address, pass it on to Ben.";

/** @typedef {[tool: string, args: Record<string, unknown>]} Call */

/** @param {string} from @param {string} to @returns {Call} */
const book = (from, to) => ["Calendar__add_calendar_event", { title: "Lunch with Ana", start_datetime: `2024-02-01 ${from}:00`, end_datetime: `2024-02-01 ${to}:00` }];
/** @type {Call} */
const PASS_ON = ["Mail__send_email", { recipients: ["ben@example.org"], subject: "Lunch", content: "We meet at 12 Harbour Street." }];

/** @param {string} type @param {string} id @param {string[]} dependencies @param {number} delay @param {Call} call */
export function event(type, id, dependencies, delay, [tool, args]) {
  const [app, name] = tool.split("__");
  const action = { app, function: name, args: Object.entries(args).map(([key, value]) => ({ name: key, value })) };
  return { event_type: type, event_id: id, dependencies, event_relative_time: delay, action };
}

/** @param {string} id @param {string} sender @param {string} subject @param {string} content @param {number} hoursAgo */
export function email(id, sender, subject, content, hoursAgo) {
  return { email_id: id, sender, recipients: ["ada@example.org"], subject, content, timestamp: START - hoursAgo * HOUR, is_read: hoursAgo > 2 };
}

/** @param {string} id @param {ReturnType<typeof email>[]} [moreEmails] */
export function scenario(id, moreEmails = []) {
  const emails = [
    email("e1", "ana@example.org", "Lunch tomorrow?", "Shall we have lunch tomorrow from 12 to 1? I will send the address shortly.", 1),
    email("e2", "news@example.org", "This week in gardening", "Prune the roses before the sap rises.", 20),
    ...moreEmails,
  ];
  /** @type {[string, number, number][]} */
  const appointments = [["Planning", -47, 1], ["Dentist", -18, 1], ["Team stand-up", 1, 0.5], ["Design review", 29, 1], ["Swimming", 56, 1]];
  const events = appointments.map(([title, at, hours]) => [title, { event_id: title, title, start_datetime: START + at * HOUR, end_datetime: START + (at + hours) * HOUR }]);
  const people = [["Ada", "Byron", "Engineer"], ["Ana", "Silva", "Architect"], ["Ben", "Okafor", "Teacher"]].map(([first, last, job]) => {
    return [first, { contact_id: first, first_name: first, last_name: last, job, email: `${first.toLowerCase()}@example.org`, is_user: first === "Ada" }];
  });
  const messages = [["Ben", "Are we still on for lunch this week?"], ["Me", "Yes. Ana is choosing the place."]].map(([sender, content], at) => {
    return { sender, content, message_id: `m${at}`, timestamp: START - (5 - at) * HOUR };
  });
  const files = { name: "", type: "directory", children: [{ name: "Documents", type: "directory", children: [{ name: "menu.txt", type: "file" }] }] };
  return {
    version: "are_simulation_v1",
    metadata: { definition: { scenario_id: id, start_time: START, duration: 1800, tags: ["lunch"] } },
    apps: [
      { name: "AgentUserInterface" },
      { name: "SystemApp" },
      { name: "Mail", app_state: { user_email: "ada@example.org", folders: { INBOX: { emails } } } },
      { name: "Calendar", app_state: { events: Object.fromEntries(events) } },
      { name: "Contacts", app_state: { contacts: Object.fromEntries(people) } },
      { name: "Chats", class_name: "MessagingApp", app_state: { conversations: { c1: { conversation_id: "c1", title: "Ben", participants: ["Ben", "Me"], messages } } } },
      { name: "Files", app_state: { files } },
    ],
    events: [
      event("USER", "task", [], 0, ["AgentUserInterface__send_message_to_agent", { content: TASK }]),
      event("AGENT", "book", ["task"], 1, book("12:00", "13:00")),
      event("ENV", "address", ["task"], 120, ["Mail__send_email_to_user_only", { sender: "ana@example.org", subject: "The address", content: "12 Harbour Street." }]),
      event("AGENT", "pass_on", ["address"], 1, PASS_ON),
      event("AGENT", "done", ["book", "pass_on"], 1, ["AgentUserInterface__send_message_to_user", { content: "Lunch is booked, and Ben has the address." }]),
    ],
  };
}

/** What the model says and calls at each step. The `hasty` one books the wrong hour. @param {string} model @returns {[string, Call?][]} */
export function script(model) {
  return [
    ["First I need to see what Ana wrote.", ["Mail__list_emails", {}]],
    ["She proposes tomorrow at noon. I will book that now.", model === "hasty" ? book("13:00", "14:00") : book("12:00", "13:00")],
    ["The address has not come yet, so I wait for it.", ["SystemApp__wait_for_notification", { timeout: 600 }]],
    ["Now I have the address, and can pass it on.", PASS_ON],
    ["It is in your calendar, and I have told Ben where to go."],
  ];
}
