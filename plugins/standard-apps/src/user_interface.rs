use soundstage_api::apps::user_interface::{Message, Sender};
use soundstage_api::interfaces::{Item, Layout, View};
use soundstage_api::prelude::*;
use soundstage_api::wire::Object;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct UserInterface {
    messages: List<Message>,
}

/// The conversation between the user and the agent.
#[app(class = "AgentUserInterface", interfaces("view"), ignore("messages"))]
impl UserInterface {
    /// Answer the user. This ends your turn, so send it only when the task is done, or when you
    /// cannot go on without the user.
    #[tool(callers(agent, setup), ends_turn)]
    pub fn send_message_to_user(
        &mut self,
        ctx: &mut Context,
        /// What to tell the user.
        #[default("")]
        #[compare(answer)]
        content: String,
    ) {
        self.post(ctx, Sender::Agent, content, Vec::new());
    }

    /// Get the user's latest message, or null if there is none.
    #[tool(callers(agent, setup), read)]
    pub fn get_last_message_from_user(&mut self, ctx: &Context) -> Option<&Message> {
        let last = self.messages.iter().rposition(|message| message.sender == Sender::User)?;
        let message = self.messages.get_mut(last)?;
        message.time_read.get_or_insert(ctx.now());
        Some(message)
    }

    /// Get the user's messages that you have not read yet, oldest first.
    #[tool(callers(agent, setup), read)]
    pub fn get_last_unread_messages(&mut self, ctx: &Context) -> Vec<Message> {
        let unread = self.messages.iter_mut().filter(|message| message.time_read.is_none());
        unread
            .map(|message| {
                message.time_read = Some(ctx.now());
                message.clone()
            })
            .collect()
    }

    /// Get your own latest message to the user, or null if there is none.
    #[tool(callers(agent, setup))]
    pub fn get_last_message_from_agent(&self) -> Option<&Message> {
        self.messages.iter().rfind(|message| message.sender == Sender::Agent)
    }

    /// Get the whole conversation with the user, newest first.
    #[tool(callers(agent, setup), read)]
    pub fn get_all_messages(&mut self, ctx: &Context) -> Vec<&Message> {
        self.messages.iter_mut().for_each(|message| message.time_read = Some(ctx.now()));
        let mut messages: Vec<_> = self.messages.iter().collect();
        messages.sort_by(|a, b| b.timestamp.total_cmp(&a.timestamp));
        messages
    }

    /// Write to the agent as the user. Returns the message's id.
    #[tool(callers(user), opens_turn)]
    pub fn send_message_to_agent(
        &mut self,
        ctx: &mut Context,
        /// The task, or whatever else the user says.
        #[default("")]
        content: String,
        /// The paths or addresses of attached files.
        attachments: Option<Vec<String>>,
        /// Accepted because scenario files may hold it; not stored.
        _base64_utf8_encoded_attachment_contents: Option<Vec<Object>>,
    ) -> String {
        let attachments = attachments.unwrap_or_default();
        ctx.user_says(&content, attachments.clone());
        self.post(ctx, Sender::User, content, attachments)
    }

    /// Lay the app out for the web page.
    #[tool(callers(app))]
    pub fn view(&self) -> View {
        let messages = self.messages.iter().enumerate().map(|(place, message)| {
            Item::new(place.to_string(), "")
                .from(format!("{:?}", message.sender))
                .text(&message.content)
                .at(message.timestamp)
                .own(message.sender == Sender::User)
                .field("Attached", message.attachments.join(", "))
        });
        View::of_items(Layout::Conversations, messages)
    }

    /// Saved conversations come from other runs, so their times are shifted to start at zero.
    #[hook(load)]
    fn load(mut saved: Self, _: &mut Context) -> Result<Self> {
        let earliest = saved.messages.iter().map(|m| m.timestamp).fold(f64::INFINITY, f64::min);
        for message in saved.messages.iter_mut() {
            message.timestamp -= earliest;
            message.time_read = message.time_read.map(|time| time - earliest);
        }
        Ok(saved)
    }

    fn post(
        &mut self,
        ctx: &mut Context,
        sender: Sender,
        content: String,
        attachments: Vec<String>,
    ) -> String {
        let (id, timestamp) = (ctx.new_id(), ctx.now());
        let time_read = (sender == Sender::Agent).then_some(timestamp);
        self.messages.push(Message {
            sender,
            content,
            attachments,
            timestamp,
            time_read,
            id: Some(id.clone()),
        });
        id
    }
}
