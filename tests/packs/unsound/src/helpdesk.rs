//! An app and an evaluator of which the host knows nothing.

use soundstage_api::EventId;
use soundstage_api::apps::UserInterface;
use soundstage_api::prelude::*;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Helpdesk {
    titles: Map<String, String>,
}

/// Tickets for what is broken.
#[app]
impl Helpdesk {
    /// Open a ticket, and return its id.
    pub fn open_ticket(
        &mut self,
        ctx: &mut Context,
        title: String,
        #[default(3)] _priority: u8,
        _queue: Option<String>,
        #[compare(set)] _labels: Option<Vec<String>>,
        #[compare(digits)] _phone: Option<String>,
        #[compare(ignore)] _note: Option<String>,
    ) -> String {
        let id = ctx.new_id();
        self.titles.insert(id.clone(), title);
        id
    }

    /// Close an open ticket.
    pub fn close_ticket(&mut self, ticket_id: &str) -> Result<()> {
        self.titles.remove(ticket_id).map(drop).context("there is no such ticket")
    }

    /// The titles of the open tickets.
    pub fn titles(&self) -> Vec<String> {
        self.titles.values().cloned().collect()
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Limit {
    most: usize,
}

/// Fail a run that leaves too many tickets open.
#[evaluator]
pub fn few_tickets(world: &World, limit: &Limit) -> Result<Validation> {
    let open = world.state::<Helpdesk>()?.titles.len();
    Ok(Validation::new().check("few_tickets", open <= limit.most).because(format!("{open} open")))
}

/// An empty helpdesk, and the user's request.
pub fn with_task(stage: &mut Stage) -> Result<(HelpdeskHandle, EventId)> {
    let user = stage.add::<UserInterface>()?;
    let task = stage.schedule(user.send_message_to_agent("Report the printer.").with_id("task"));
    Ok((stage.add::<Helpdesk>()?, task))
}
