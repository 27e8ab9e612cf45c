"""An agent of regular expressions. It sees what a model would: the user's words, results and notifications."""

import re
from datetime import UTC, datetime, timedelta

import soundstage as ss

GREETING = r"^(Hi there|Hi|Hello|Hey|Good morning|Morning|Me again)[.!] "
THANKS = r" (Thanks|Thank you|Many thanks|Cheers|Much appreciated|Thanks a lot)[.!]$"
ASKING = r"^(Please|Can you|Could you please|I need you to|I would like you to) "
FIELDS = {
    "phone number|call": "phone",
    "email address": "email",
    "street address": "address",
    "city": "city_living",
    "job": "job",
    "old|age": "age",
}


class Agent:
    def __init__(self, env, seed):
        self.env, self.result = env, None
        self.state, _ = env.reset(seed=seed)
        self.start = self.state.observation.time

    def step(self, action):
        self.result = self.env.step(self.state, action)
        self.state = self.result.next_state
        return self.state.observation

    def call(self, tool, **args):
        (result,) = self.step(ss.ToolCall(tool, args)).tool_results
        assert result.error is None, result
        return result.output

    def ask(self, question):
        return self.step(question).task

    def wait_until(self, time):
        while (left := time - self.state.observation.time) > 0:
            self.call("System__wait_for_notification", timeout=round(left))

    def solve(self):
        task = re.sub(THANKS, "", re.sub(GREETING, "", self.state.observation.prompt))
        task = re.sub(
            r" (Just the answer, please|Keep it short|A short answer will do|Get back to me .*|I do not need to hear .*)\.$",
            "",
            task,
        )
        self.step(
            self.do(re.sub(ASKING, "", task)[:-1]) or "I have done that. Anything else?"
        )
        return self.result

    def do(self, request):
        for pattern, rule in RULES:
            if found := re.fullmatch(pattern, request, re.IGNORECASE):
                return rule(self, **found.groupdict())
        raise AssertionError(f"no rule for: {request}")

    def contacts(self):
        people = []
        while True:
            page = self.call("Contacts__get_contacts", offset=len(people))
            people += page["contacts"]
            if len(people) == page["metadata"]["total"]:
                return [it for it in people if not it["is_user"]]

    def person(self, words):
        def names(it):
            first, city, job = it["first_name"], it["city_living"], it["job"]
            name = f"{first} {it['last_name']}"
            yield from (
                first,
                name,
                f"{name} the {job}",
                f"the {name} who lives in {city}",
            )
            yield from (f"the {job} in my contacts", f"the {job} I know in {city}")
            yield from (
                f"my {city} contact {first}",
                it["description"].lower().rstrip("."),
            )

        fitting = [it for it in self.contacts() if words in names(it)]
        if len(fitting) > 1:
            return self.person(
                self.ask(f"Which {words} do you mean?").removeprefix("I mean ")[:-1]
            )
        return fitting[0]

    def email(self, words):
        if subject := re.fullmatch(r'the email "(.+)"', words):
            (email,) = (
                it for it in self.mails(subject[1]) if it["subject"] == subject[1]
            )
            return email
        which, who = re.fullmatch(
            "the (latest |oldest |)email from (.+)", words
        ).groups()
        theirs = sorted(
            self.mails(self.person(who)["email"]), key=lambda it: it["timestamp"]
        )
        if not which and len(theirs) > 1:
            return self.email(
                "the email " + re.search('".+"', self.ask("Which one?"))[0]
            )
        return theirs[0 if which == "oldest " else -1]

    def mails(self, query):
        return self.call("Emails__search_emails", query=query)

    def event(self, words):
        title = re.search('"(.+)"', words)[1]
        (event,) = (
            it
            for it in self.call("Calendar__search_events", query=title)
            if it["title"] == title
        )
        return event

    def moment(self, words):
        """The first day and time that the words name."""
        today = datetime.fromtimestamp(self.start, UTC).replace(
            hour=0, minute=0, second=0
        )
        days = (today + timedelta(days=ahead) for ahead in range(1, 150))
        spellings = lambda it: rf"\b({it.day} {it:%B}|{it:%B} {it.day})\b"
        day = next((it for it in days if re.search(spellings(it), words)), None)
        day = day or today + timedelta(days="tomorrow" in words)
        hour, minute, half = re.findall(r"(\d+):(\d\d)(?: ([ap]m))?", words)[0]
        hour = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
        return day + timedelta(hours=hour, minutes=int(minute))

    def text(self, words, who):
        return self.call(
            "Chats__send_message", user_id=self.person(who)["phone"], content=words
        )

    def answer_to(self, words, who):
        chat = self.text(words, who)
        self.call("System__wait_for_notification", timeout=600)
        return self.call("Chats__read_conversation", conversation_id=chat)["messages"][
            0
        ]["content"]

    def book(self, title, who, start, minutes, place=None):
        person, end = self.person(who), start + timedelta(minutes=minutes)
        times = {"start_datetime": f"{start:%F %T}", "end_datetime": f"{end:%F %T}"}
        attendees = [f"{person['first_name']} {person['last_name']}"]
        self.call(
            "Calendar__add_calendar_event",
            title=title,
            attendees=attendees,
            location=place,
            **times,
        )


RULES = []


def rule(*patterns):
    return lambda function: RULES.extend((pattern, function) for pattern in patterns)


def field_of(words):
    return next(field for pattern, field in FIELDS.items() if re.search(pattern, words))


@rule(
    r"Exactly (?P<minutes>\d+) minutes after this message, (?P<request>.+)",
    r"In (?P<minutes>\d+) minutes, and no sooner or later, (?P<request>.+)",
)
def after_delay(agent, minutes, request):
    agent.wait_until(agent.start + 60 * int(minutes))
    agent.do(request)


@rule(
    r'Text "(?P<words>.+?)" to (?P<who>.+?), and wait for the answer. '
    r"If it is yes, (?P<if_yes>.+). If it is no, (?P<if_no>.+)"
)
def await_consent(agent, words, who, if_yes, if_no):
    is_no = re.search(r"\b(no|not)\b", agent.answer_to(words, who), re.IGNORECASE)
    agent.do(if_no if is_no else if_yes)


@rule(
    r"What is the (?P<what>phone number|email address|job|age) of (?P<who>.+)",
    r"What (?P<what>email address|job) do I have (?:on file )?for (?P<who>.+)",
    r"Which (?P<what>city) do I have on file for (?P<who>.+)",
    r"In which (?P<what>city) does (?P<who>.+) live",
    r"On what number can I (?P<what>call) (?P<who>.+)",
    r"How (?P<what>old) is (?P<who>.+)",
)
def contact_detail(agent, what, who):
    return f"For {who}, I have {agent.person(who)[field_of(what)]}."


@rule(
    r"(?:How many emails in my inbox are|Count the emails in my inbox) from (?P<who>.+)"
)
def count_emails(agent, who):
    return f"You have {len(agent.mails(agent.person(who)['email']))} emails from {who}."


@rule(
    r"(?:What is the total of all the invoices|Add up the invoices that I have had) from (?P<who>.+)"
)
def invoice_total(agent, who):
    texts = " ".join(it["content"] for it in agent.mails(agent.person(who)["email"]))
    amounts = re.findall(r"\$(\d+\.\d\d)", texts)
    return f"The {len(amounts)} invoices make ${' + $'.join(amounts)} = ${sum(map(float, amounts)):,.2f}."


@rule(r'(?:text|send the chat message) "(?P<words>.+)" to (?P<who>.+)')
def send_message(agent, words, who):
    agent.text(words, who)


@rule(
    r"look up the phone number of (?P<whose>.+), and text it to (?P<who>.+)",
    r"send (?P<who>.+) a chat message with the phone number of (?P<whose>.+)",
)
def pass_on_number(agent, whose, who):
    agent.text(f"Here it is: {agent.person(whose)['phone']}", who)


@rule(r'forward (?P<it>the email ".+"|.+?) to (?P<who>.+)')
def forward_email(agent, it, who):
    email, to = agent.email(it), agent.person(who)["email"]
    agent.call("Emails__forward_email", email_id=email["email_id"], recipients=[to])


@rule(
    r"email the file (?P<name>\S+) as an attachment to (?P<who>.+)",
    r"attach the file (?P<name>\S+) to an email, and send it to (?P<who>.+)",
)
def send_file(agent, name, who):
    folders = ["/"]
    for folder in folders:
        for entry in agent.call("Files__ls", path=folder, detail=True):
            if entry["type"] == "directory":
                folders.append(entry["name"])
            elif entry["name"].endswith(f"/{name}"):
                to = [agent.person(who)["email"]]
                agent.call(
                    "Emails__send_email",
                    recipients=to,
                    subject="As promised",
                    attachment_paths=[entry["name"]],
                )


@rule(r"(?:delete|remove) (?P<it>.+) from my calendar")
def cancel_meeting(agent, it):
    agent.call("Calendar__delete_calendar_event", event_id=agent.event(it)["event_id"])


@rule(r"cancel my order of the (?P<name>.+)")
def cancel_order(agent, name):
    (product,) = agent.call("Shopping__search_product", product_name=name)
    for order in agent.call("Shopping__list_orders").values():
        if order["order_items"].keys() & product["variants"].keys():
            agent.call("Shopping__cancel_order", order_id=order["order_id"])


@rule(
    r"delete the contact entry for (?P<who>.+)",
    r"remove the contact card of (?P<who>.+)",
)
def delete_contact(agent, who):
    agent.call("Contacts__delete_contact", contact_id=agent.person(who)["contact_id"])


@rule(
    r"change the (?P<what>.+?) of (?P<who>.+) to (?P<value>.+)",
    r"save (?P<value>.+) as the new (?P<what>.+?) of (?P<who>.+)",
    r"update the (?P<what>.+?) of (?P<who>.+)",
)
def update_contact(agent, what, who, value=None):
    value = value or agent.ask(f"What is the new {what}?").split(" is ")[1][:-1]
    contact_id = agent.person(who)["contact_id"]
    agent.call(
        "Contacts__edit_contact", contact_id=contact_id, updates={field_of(what): value}
    )


@rule(
    r'put "(?P<title>.+)"(?: at (?P<place>.+))? in my calendar(?P<when>.*), with (?P<who>.+) as the attendee',
    r'schedule "(?P<title>.+)"(?: at (?P<place>.+?))? (?P<when>(?:on|tomorrow) .+), and list (?P<who>.+) as attending',
)
def book_meeting(agent, title, place, when, who):
    when = when or agent.ask("When is it?")
    start, length = agent.moment(when), re.search(r"for (\d+) minutes", when)
    end = length or agent.moment(re.sub(r"from \S+", "", when))
    agent.book(
        title,
        who,
        start,
        int(length[1]) if length else (end - start).seconds / 60,
        place,
    )


@rule(r"put (?P<it>.+) in the trash", r"(?:delete|get rid of) (?P<it>.+)")
def trash_email(agent, it):
    agent.call(
        "Emails__move_email",
        email_id=agent.email(it)["email_id"],
        dest_folder_name="TRASH",
    )
