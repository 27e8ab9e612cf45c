from soundstage.pack import Stage, World
from soundstage.pack.apps import EmailClient, UserInterface

BOSS = "boss@company.com"


def urgent_email(stage: Stage) -> None:
    """Answer the one email that matters."""
    user, mail = stage.add(UserInterface), stage.add(EmailClient)
    urgent = stage.run(
        mail.create_and_add_email, BOSS, subject="Urgent: a new deadline"
    )
    stage.run(mail.create_and_add_email, "deals@shop.example", subject="90% off")

    task = stage.schedule(user.send_message_to_agent, "Answer my urgent email.").after(
        5
    )
    stage.oracle(mail.reply_to_email, urgent, content="Noted.").depends_on(task)

    @stage.validate
    def only_the_boss_is_answered(world: World) -> bool:
        sent = world.ask(mail.list_emails, folder_name="SENT")["emails"]
        return [email["recipients"] for email in sent] == [[BOSS]]
