//! What counts in a final state.

use soundstage_api::apps::{Cabs, Calendar, EmailClient, UserInterface};
use soundstage_api::prelude::*;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Boards {
    /// By generated id.
    boards: Map<String, Board>,
    cards: List<Card>,
    queue: List<String>,
    playlist: List<String>,
    spent: f64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Board {
    title: String,
    created_at: f64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Card {
    board_id: String,
    text: String,
    due_time: f64,
    note: String,
}

/// Boards with cards, and some lists.
#[app(ignore("cards.*.note"), ordered("queue"))]
impl Boards {
    /// Add a board.
    pub fn add_board(&mut self, ctx: &mut Context, title: String) {
        self.boards.insert(ctx.new_id(), Board { title, created_at: ctx.now() });
    }

    /// Add a card to the board with this title.
    pub fn add_card(
        &mut self,
        board: &str,
        text: String,
        due_time: f64,
        #[default("")] note: String,
    ) -> Result<()> {
        let (id, _) =
            self.boards.iter().find(|(_, it)| it.title == board).context("no such board")?;
        self.cards.push(Card { board_id: id.clone(), text, due_time, note });
        Ok(())
    }

    /// Join the queue.
    pub fn enqueue(&mut self, name: String) {
        self.queue.push(name);
    }

    /// Put the playlist in this order.
    pub fn arrange(&mut self, songs: Vec<String>) {
        self.playlist = songs.into_iter().collect();
    }

    /// Spend money.
    pub fn spend(&mut self, amount: f64) {
        self.spent += amount;
    }
}

pub fn register(registry: &mut Registry) {
    registry.app::<Boards>();
    registry.scenario(boards);
    registry.scenario(errands);
}

/// Many writes, most of which may come in any order.
#[scenario]
fn boards(stage: &mut Stage) -> Result<()> {
    let (user, app) = (stage.add::<UserInterface>()?, stage.add::<Boards>()?);
    stage.run(app.arrange(["b", "a"]))?;
    stage.schedule(user.send_message_to_agent("Set up my boards."));
    stage.schedule(app.add_board("Home").oracle());
    stage.schedule(app.add_board("Work").oracle());
    stage.schedule(app.add_card("Home", "Paint", 500).oracle());
    stage.schedule(app.add_card("Work", "Write", 600).oracle());
    stage.schedule(app.enqueue("Ann").oracle());
    stage.schedule(app.enqueue("Bob").oracle());
    stage.schedule(app.arrange(["a", "b"]).oracle());
    stage.schedule(app.spend(0.3).oracle());
    stage.judge_by_final_state(true);
    Ok(())
}

/// The standard apps, with an email that comes whether or not the agent is still there.
#[scenario]
fn errands(stage: &mut Stage) -> Result<()> {
    stage.starts_at("2024-03-04 09:00:00")?;
    let (user, mail) = (stage.add::<UserInterface>()?, stage.add_as::<EmailClient>("Mail")?);
    let (calendar, cabs) = (stage.add_as::<Calendar>("Calendar")?, stage.add_as::<Cabs>("Cabs")?);
    stage.run(mail.send_email_to_user_only("bob@example.org").content("Lunch?"))?;
    stage.schedule(user.send_message_to_agent("Tell Ann and Bob, plan the lunch, and get a cab."));
    stage.schedule(mail.send_email_to_user_only("news@example.org").after(300));
    for name in ["ann", "bob"] {
        let email =
            mail.send_email().recipients([&format!("{name}@example.org")]).content("Lunch.");
        stage.schedule(email.oracle());
    }
    let lunch = calendar.add_calendar_event().title("Lunch").start_datetime("2024-03-04 12:00:00");
    stage.schedule(lunch.end_datetime("2024-03-04 13:00:00").oracle());
    stage.schedule(cabs.order_ride("Home", "Cafe", "Default").oracle());
    stage.judge_by_final_state(true);
    stage.ignore_in_final_state("Mail.folders.SENT.emails.content");
    Ok(())
}
