from soundstage.pack import Stage, Validation, World
from soundstage.pack.apps import EmailClient, UserInterface

CLIENT = "client@company.com"


def polite_reply(stage: Stage) -> None:
    """Write to a client, with a greeting and a closing."""
    user, mail = stage.add(UserInterface), stage.add(EmailClient)
    task = stage.schedule(
        user.send_message_to_agent, f"Tell {CLIENT} that we are on time."
    )
    stage.oracle(
        mail.send_email, [CLIENT], content="Hello, we are on time. Regards"
    ).depends_on(task)

    @stage.validate
    def judge(world: World) -> Validation:
        sent = world.agent_calls(mail.send_email, recipients=[CLIENT])
        words = set(
            sent[-1].args["content"].lower().replace(",", "").split() if sent else ()
        )
        return (
            Validation()
            .check(
                "one_email", len(world.agent_calls(mail.send_email)) == len(sent) == 1
            )
            .check("has_greeting", words & {"hello", "hi", "dear"})
            .check("has_closing", words & {"regards", "sincerely", "thanks"})
        )
