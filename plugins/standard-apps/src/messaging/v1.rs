use indexmap::IndexMap;
use soundstage_api::apps::messaging::{self as stored, MessagePage};
use soundstage_api::apps::messaging_v1::{Conversation, Message};
use soundstage_api::interfaces::{Layout, View};
use soundstage_api::prelude::*;

use super::conversations::{Conversations, Listing, compose};
use super::noise::Dialect;
use super::search::{self, Period};
use crate::dates;
use crate::paging::Page;

const USER: &str = "Me";

/// The stored records also read this app's field names, so only what it shows is converted.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct MessagingV1 {
    conversations: Conversations,
    messages_view_limit: usize,
    conversation_view_limit: usize,
}

impl Default for MessagingV1 {
    fn default() -> Self {
        let conversations = Conversations::default();
        Self { conversations, messages_view_limit: 10, conversation_view_limit: 5 }
    }
}

#[derive(Serialize)]
struct Saved<'a> {
    conversations: IndexMap<&'a str, Conversation>,
    messages_view_limit: usize,
    conversation_view_limit: usize,
}

/// The user's chats, with people who are known by name alone.
#[app(class = "MessagingApp", interfaces("view"), ignore("timestamp", "last_updated"))]
impl MessagingV1 {
    /// Start a new conversation, even if one with the same people exists. Returns its id.
    #[tool(callers(agent, env, setup))]
    pub fn create_conversation(
        &mut self,
        ctx: &mut Context,
        /// The full names of one or more other people. The user is added, as "Me".
        #[compare(set)]
        participants: Vec<String>,
        /// The title. By default the participants' names.
        #[compare(ignore)]
        title: Option<String>,
    ) -> Result<String> {
        ensure!(!participants.is_empty(), "a conversation needs at least one other participant");
        Ok(self.add_conversation(ctx, Conversation { participants, title, ..Default::default() }))
    }

    /// Send a message as the user in a conversation. Returns the message's id.
    pub fn send_message(
        &mut self,
        ctx: &mut Context,
        /// The `conversation_id`, from a listing, a search or `create_conversation`.
        #[compare(exact)]
        conversation_id: &str,
        /// The text.
        #[default("")]
        #[compare(message)]
        content: String,
    ) -> Result<String> {
        self.conversations.post(ctx, conversation_id, compose(ctx, USER, content, None)?)
    }

    /// Send a file as the user in a conversation, without any text. Returns the message's id.
    pub fn send_attachment(
        &mut self,
        ctx: &mut Context,
        /// The `conversation_id`, from a listing, a search or `create_conversation`.
        #[compare(exact)]
        conversation_id: &str,
        /// The file's path among the user's files.
        #[compare(path)]
        filepath: &str,
    ) -> Result<String> {
        let message = compose(ctx, USER, String::new(), Some(filepath))?;
        self.conversations.post(ctx, conversation_id, message)
    }

    /// Add a person to a conversation. Returns the conversation's id.
    #[tool(callers(agent, env, setup))]
    pub fn add_participant_to_conversation(
        &mut self,
        /// The `conversation_id`, from a listing or a search.
        #[compare(exact)]
        conversation_id: String,
        /// Their full name.
        #[compare(exact)]
        participant: String,
    ) -> Result<String> {
        self.conversations.add_participant(&conversation_id, participant)?;
        Ok(conversation_id)
    }

    /// Remove a person from a conversation; their messages stay. Returns the conversation's id.
    #[tool(callers(agent, env, setup))]
    pub fn remove_participant_from_conversation(
        &mut self,
        /// The `conversation_id`, from a listing or a search.
        #[compare(exact)]
        conversation_id: String,
        /// Their name, exactly as among its `participants`.
        #[compare(exact)]
        participant: &str,
    ) -> Result<String> {
        self.conversations.remove_participant(&conversation_id, participant)?;
        Ok(conversation_id)
    }

    /// List conversations, the most recently active first, each with its participants and its latest
    /// messages, newest first. The user appears as "Me".
    pub fn list_recent_conversations(
        &self,
        /// How many conversations to skip.
        #[default(0)]
        offset: usize,
        /// The most conversations to return. The app caps it, usually at 5.
        #[default(5)]
        limit: usize,
        /// How many of each conversation's newest messages to skip.
        #[default(0)]
        offset_recent_messages_per_conversation: usize,
        /// The most messages to show of each. The app caps it, usually at 10.
        #[default(5)]
        limit_recent_messages_per_conversation: usize,
    ) -> Result<Vec<Conversation>> {
        let messages = Page {
            offset: offset_recent_messages_per_conversation,
            limit: limit_recent_messages_per_conversation,
        };
        let listing = self.listing(Page { offset, limit }, messages)?;
        Ok(self.conversations.list_recent(listing)?.iter().map(shown_conversation).collect())
    }

    /// List the conversations that a person takes part in, each with its latest messages. They are
    /// not sorted by time; if the page is full, more may follow.
    #[tool(callers(agent, setup))]
    pub fn list_conversations_by_participant(
        &self,
        /// Their name, or a part of it. Case matters.
        participant: &str,
        /// How many conversations to skip.
        #[default(0)]
        offset: usize,
        /// The most conversations to return. The app caps it, usually at 5.
        #[default(5)]
        limit: usize,
        /// How many of each conversation's newest messages to skip.
        #[default(0)]
        offset_recent_messages_per_conversation: usize,
        /// The most messages to show of each. The app caps it, usually at 10.
        #[default(5)]
        limit_recent_messages_per_conversation: usize,
    ) -> Result<Vec<Conversation>> {
        let messages = Page {
            offset: offset_recent_messages_per_conversation,
            limit: limit_recent_messages_per_conversation,
        };
        let listing = self.listing(Page { offset, limit }, messages)?;
        let listed = self.conversations.list_with(participant, listing)?;
        Ok(listed.iter().map(shown_conversation).collect())
    }

    /// Read a page of a conversation's messages, newest first. `metadata` gives its title and its
    /// number of messages.
    #[tool(callers(agent, setup))]
    pub fn read_conversation(
        &self,
        /// The `conversation_id`, from a listing, a search or a notification.
        conversation_id: &str,
        /// How many of the newest messages to skip.
        #[default(0)]
        offset: usize,
        /// The most messages to return; there is no cap.
        #[default(10)]
        limit: usize,
    ) -> Result<MessagePage<Message>> {
        let MessagePage { messages, metadata } =
            self.conversations.read(conversation_id, Page { offset, limit }, Period::ALWAYS)?;
        Ok(MessagePage { messages: messages.into_iter().map(shown_message).collect(), metadata })
    }

    /// Get the conversations, with all their messages, whose title, participants or messages contain
    /// a text.
    #[tool(callers(agent, setup))]
    pub fn search(
        &self,
        /// Matched as one piece, ignoring case, so a single word or name works best.
        query: &str,
        /// Ignore messages before this time, as YYYY-MM-DD HH:MM:SS in UTC.
        min_date: Option<&str>,
        /// Ignore messages after this time, in the same form.
        max_date: Option<&str>,
    ) -> Result<Vec<Conversation>> {
        let hits = search::by_text(&self.conversations, query, Period::parse(min_date, max_date))?;
        Ok(hits.into_iter().map(shown_conversation).collect())
    }

    /// Get the ids of the conversations whose title, participants or messages match a regular
    /// expression.
    pub fn regex_search(
        &self,
        /// The expression, such as "dinner|lunch". It may match anywhere, and case is ignored.
        query: &str,
        /// Ignore messages before this time, as YYYY-MM-DD HH:MM:SS in UTC.
        min_date: Option<&str>,
        /// Ignore messages after this time, in the same form.
        max_date: Option<&str>,
    ) -> Result<Vec<&str>> {
        let period = Period::parse(min_date, max_date);
        search::by_regex(&self.conversations, query, period).map(search::ids)
    }

    /// Save a message's attachment among the user's files, replacing any of the same name. Returns
    /// its path.
    pub fn download_attachment(
        &mut self,
        ctx: &mut Context,
        /// The `conversation_id`.
        #[compare(exact)]
        conversation_id: &str,
        /// The `message_id` of a message that has an `attachment_name`.
        #[compare(exact)]
        message_id: &str,
        /// The folder to save the file in. It must exist.
        #[default("Downloads/")]
        #[compare(path)]
        download_path: &str,
    ) -> Result<String> {
        self.conversations.download(ctx, conversation_id, message_id, download_path)
    }

    /// Have a participant write in a conversation now. Returns the conversation's id.
    #[tool(callers(env, setup))]
    pub fn create_and_add_message(
        &mut self,
        ctx: &mut Context,
        /// The conversation's id.
        conversation_id: String,
        /// The participant's name.
        sender: String,
        /// The text.
        content: String,
    ) -> Result<String> {
        self.conversations.receive(ctx, &conversation_id, sender, content)?;
        Ok(conversation_id)
    }

    /// Store a whole conversation record, in place of any with its id. Returns that id.
    #[tool(callers(env, setup))]
    pub fn add_conversation(
        &mut self,
        ctx: &mut Context,
        /// The conversation. The user is added to it, and missing ids and a missing title are made.
        mut conversation: Conversation,
    ) -> String {
        conversation.participants.push(USER.into());
        self.conversations.add(ctx, stored_conversation(conversation))
    }

    /// Add a participant's message without a notification. Returns the message's id.
    #[tool(callers(env, setup))]
    pub fn add_message(
        &mut self,
        ctx: &mut Context,
        /// The conversation's id.
        conversation_id: &str,
        /// The participant's name.
        sender: String,
        /// The text.
        content: String,
        /// When it was sent, in Unix seconds. By default now.
        timestamp: Option<f64>,
    ) -> Result<String> {
        let timestamp = timestamp.unwrap_or(ctx.now());
        self.conversations.post_from(ctx, conversation_id, sender, content, timestamp)
    }

    /// Add a participant's message without a notification. Returns the conversation's id.
    #[tool(callers(env, setup))]
    pub fn add_message_with_time(
        &mut self,
        ctx: &mut Context,
        /// The conversation's id.
        conversation_id: String,
        /// The participant's name.
        sender: String,
        /// The text.
        content: String,
        /// When it was sent, as YYYY-MM-DD HH:MM:SS. By default now.
        message_time: Option<&str>,
    ) -> Result<String> {
        let timestamp = dates::parse_or_now(ctx, message_time)?;
        self.conversations.post_from(ctx, &conversation_id, sender, content, timestamp)?;
        Ok(conversation_id)
    }

    /// Lay the app out for the web page.
    #[tool(callers(app))]
    pub fn view(&self) -> View {
        let thread = |one| crate::view::conversation(one, USER, |name| name);
        View::new(Layout::Conversations, self.conversations.iter().map(thread))
    }

    #[hook(load)]
    fn load(mut saved: Self, _: &mut Context) -> Result<Self> {
        saved.conversations.adopt_keys_as_ids();
        Ok(saved)
    }

    #[hook(save)]
    fn save(&self) -> Saved<'_> {
        let all = self.conversations.iter();
        Saved {
            conversations: all
                .map(|one| (&*one.conversation_id, shown_conversation(one)))
                .collect(),
            messages_view_limit: self.messages_view_limit,
            conversation_view_limit: self.conversation_view_limit,
        }
    }

    #[hook(noise)]
    fn noise(&self, ctx: &mut Context, spare: Self, delays: &[f64]) -> Result<()> {
        let dialect = Dialect { sender: "sender", record: shown_conversation };
        dialect.schedule(ctx, &self.conversations, spare.conversations, delays)
    }

    fn listing(&self, conversations: Page, messages: Page) -> Result<Listing> {
        let listing = Listing { conversations, messages };
        listing.ensure_within(self.conversation_view_limit, self.messages_view_limit)?;
        Ok(listing)
    }
}

fn shown_conversation(conversation: &stored::Conversation) -> Conversation {
    let stored::Conversation { participant_ids, messages, title, conversation_id, last_updated } =
        conversation.clone();
    let messages = messages.iter().map(shown_message).collect();
    Conversation { participants: participant_ids, messages, title, conversation_id, last_updated }
}

fn shown_message(message: &stored::Message) -> Message {
    let stored::Message { sender_id, message_id, timestamp, content, attachment, attachment_name } =
        message.clone();
    Message { sender: sender_id, message_id, timestamp, content, attachment, attachment_name }
}

fn stored_conversation(conversation: Conversation) -> stored::Conversation {
    stored::Conversation {
        participant_ids: conversation.participants,
        messages: conversation.messages.into_iter().map(stored_message).collect(),
        title: conversation.title,
        conversation_id: conversation.conversation_id,
        last_updated: conversation.last_updated,
    }
}

fn stored_message(message: Message) -> stored::Message {
    let Message { sender, message_id, timestamp, content, attachment, attachment_name } = message;
    let sender_id = sender;
    stored::Message { sender_id, message_id, timestamp, content, attachment, attachment_name }
}
