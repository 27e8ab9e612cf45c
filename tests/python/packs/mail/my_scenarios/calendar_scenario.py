from soundstage.pack import Stage
from soundstage.pack.apps import Calendar, EmailClient, UserInterface


def standup(stage: Stage) -> None:
    """Repeat a meeting a week later, as an email asks."""
    stage.lasts(600)
    user, mail, calendar = (
        stage.add(UserInterface),
        stage.add(EmailClient),
        stage.add(Calendar),
    )
    stage.run(
        mail.create_and_add_email,
        "boss@company.com",
        content="Standup again next week, please.",
    )
    stage.run(
        calendar.add_calendar_event,
        "Standup",
        "2024-01-15 09:00:00",
        "2024-01-15 09:30:00",
    )

    task = stage.schedule(
        user.send_message_to_agent, "Book what my boss asks for."
    ).after(5)
    stage.oracle(
        calendar.add_calendar_event,
        "Standup",
        "2024-01-22 09:00:00",
        "2024-01-22 09:30:00",
    ).depends_on(task)
