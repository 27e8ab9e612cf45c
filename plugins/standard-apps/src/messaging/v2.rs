use std::collections::BTreeSet;

use indexmap::IndexMap;
use soundstage_api::apps::messaging::{Conversation, Message, MessagePage, Mode};
use soundstage_api::apps::null_as_default;
use soundstage_api::interfaces::{Layout, View};
use soundstage_api::prelude::*;

use super::conversations::{Conversations, Listing, compose};
use super::noise::Dialect;
use super::search::{self, Period};
use super::similarity;
use crate::paging::Page;

/// Who the user is until a scenario says otherwise.
const STAND_IN_ID: &str = "me";
const STAND_IN_NAME: &str = "Me";

#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Messaging {
    conversations: Conversations,
    messages_view_limit: usize,
    conversation_view_limit: usize,
    mode: Mode,
    // Neither is the other's inverse: two people may share a name.
    #[serde(default, deserialize_with = "null_as_default")]
    name_to_id: Map<String, String>,
    #[serde(default, deserialize_with = "null_as_default")]
    id_to_name: Map<String, String>,
    current_user_id: Option<String>,
    current_user_name: Option<String>,
}

impl Default for Messaging {
    fn default() -> Self {
        Self {
            conversations: Conversations::default(),
            messages_view_limit: 10,
            conversation_view_limit: 5,
            mode: Mode::Name,
            name_to_id: Map::from_iter([(STAND_IN_NAME.into(), STAND_IN_ID.into())]),
            id_to_name: Map::from_iter([(STAND_IN_ID.into(), STAND_IN_NAME.into())]),
            current_user_id: Some(STAND_IN_ID.into()),
            current_user_name: Some(STAND_IN_NAME.into()),
        }
    }
}

/// The user's chats, one to one and in groups, with people who have user ids.
#[app(class = "MessagingAppV2", interfaces("view"), ignore("timestamp", "last_updated"))]
impl Messaging {
    /// Get a person's user id in this app, or null if nobody has exactly that name. The other tools
    /// need this id, which may be a phone number; ids from other apps do not work here.
    pub fn get_user_id(
        &self,
        /// The full name, spelt exactly. If unsure, use `lookup_user_id`.
        user_name: &str,
    ) -> Option<&String> {
        self.name_to_id.get(user_name)
    }

    /// Get the name of the person with a user id, or null if it is not known.
    pub fn get_user_name_from_id(
        &self,
        /// A `sender_id`, or one of a conversation's `participant_ids`.
        user_id: &str,
    ) -> Option<&String> {
        self.id_to_name.get(user_id)
    }

    /// Find people by a partial or misspelt name. Returns a map from name to user id, the best match
    /// first; an exact match is returned alone.
    pub fn lookup_user_id(
        &self,
        /// The name, or a part of it.
        user_name: &str,
    ) -> IndexMap<String, &String> {
        if let Some(id) = self.name_to_id.get(user_name) {
            return IndexMap::from([(user_name.into(), id)]);
        }
        let query = user_name.trim().to_lowercase();
        let scored = self.name_to_id.iter().filter_map(|(name, id)| {
            Some((similarity::close_match(&query, &name.to_lowercase())?, name, id))
        });
        let mut matches: Vec<_> = scored.collect();
        matches.sort_by(|(a, ..), (b, ..)| b.total_cmp(a));
        matches.into_iter().map(|(_, name, id)| (name.clone(), id)).collect()
    }

    /// Send a message as the user to one person, starting a conversation with them if need be.
    /// Returns the conversation's id.
    pub fn send_message(
        &mut self,
        ctx: &mut Context,
        /// The recipient's user id, from `get_user_id` or `lookup_user_id`; not their name.
        #[compare(exact)]
        user_id: String,
        /// The text.
        #[default("")]
        #[compare(message)]
        content: String,
        /// The path, among the user's files, of a file to attach.
        #[compare(path)]
        attachment_path: Option<&str>,
    ) -> Result<String> {
        let message = compose(ctx, self.current_user()?, content, attachment_path)?;
        let conversation_id = self.open_conversation(ctx, user_id)?;
        self.conversations.post(ctx, &conversation_id, message)?;
        Ok(conversation_id)
    }

    /// Send a message as the user to a group of three or more, counting the user. For one person use
    /// `send_message`. Returns the conversation's id.
    pub fn send_message_to_group_conversation(
        &mut self,
        ctx: &mut Context,
        /// The group's `conversation_id`, from a listing, a search or `create_group_conversation`.
        #[compare(exact)]
        conversation_id: String,
        /// The text.
        #[default("")]
        #[compare(message)]
        content: String,
        /// The path, among the user's files, of a file to attach.
        #[compare(path)]
        attachment_path: Option<&str>,
    ) -> Result<String> {
        let size = self.conversations.get(&conversation_id)?.participant_ids.len();
        ensure!(size >= 3, "that conversation is not a group; use `send_message`");
        let message = compose(ctx, self.current_user()?, content, attachment_path)?;
        self.conversations.post(ctx, &conversation_id, message)?;
        Ok(conversation_id)
    }

    /// Start a new group, even if one with the same people exists; `get_existing_conversation_ids`
    /// tells. Returns its conversation id.
    #[tool(callers(agent, env))]
    pub fn create_group_conversation(
        &mut self,
        ctx: &mut Context,
        /// The user ids of two or more other people. The user is added.
        #[compare(set)]
        user_ids: Vec<String>,
        /// The group's title. By default the others' names.
        #[compare(text)]
        title: Option<String>,
    ) -> Result<String> {
        ensure!(
            user_ids.len() >= 2,
            "a group needs two or more others; for one use `send_message`"
        );
        self.start(ctx, user_ids, title)
    }

    /// Add a person to a conversation. Returns the conversation's id.
    #[tool(callers(agent, env))]
    pub fn add_participant_to_conversation(
        &mut self,
        /// The `conversation_id`, from a listing or a search.
        #[compare(exact)]
        conversation_id: String,
        /// Their user id, from `get_user_id` or `lookup_user_id`. It is not checked.
        #[compare(exact)]
        user_id: String,
    ) -> Result<String> {
        self.regroup(&conversation_id, |all| all.add_participant(&conversation_id, user_id))?;
        Ok(conversation_id)
    }

    /// Remove a person from a conversation; their messages stay. Returns the conversation's id.
    #[tool(callers(agent, env))]
    pub fn remove_participant_from_conversation(
        &mut self,
        /// The `conversation_id`, from a listing or a search.
        #[compare(exact)]
        conversation_id: String,
        /// One of its `participant_ids`.
        #[compare(exact)]
        user_id: &str,
    ) -> Result<String> {
        self.regroup(&conversation_id, |all| all.remove_participant(&conversation_id, user_id))?;
        Ok(conversation_id)
    }

    /// Rename a conversation. Returns its id.
    #[tool(callers(agent, env))]
    pub fn change_conversation_title(
        &mut self,
        /// The `conversation_id`, from a listing or a search.
        #[compare(exact)]
        conversation_id: String,
        /// The new title.
        #[compare(text)]
        title: String,
    ) -> Result<String> {
        self.conversations.get_mut(&conversation_id)?.title = Some(title);
        Ok(conversation_id)
    }

    /// Get the ids of the conversations between the user and exactly these people.
    pub fn get_existing_conversation_ids(
        &self,
        /// The other people's user ids, in any order.
        user_ids: Vec<String>,
    ) -> Vec<&str> {
        search::ids(self.conversations_with(&user_ids))
    }

    /// List conversations, the most recently active first, each with its participants and its latest
    /// messages, newest first. `read_conversation` gives more of one.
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
        #[default(10)]
        limit_recent_messages_per_conversation: usize,
    ) -> Result<Vec<Conversation>> {
        let messages = Page {
            offset: offset_recent_messages_per_conversation,
            limit: limit_recent_messages_per_conversation,
        };
        self.conversations.list_recent(self.listing(Page { offset, limit }, messages)?)
    }

    /// List the conversations that a person takes part in, groups too, each with its latest messages.
    /// They are not sorted by time; if the page is full, more may follow.
    pub fn list_conversations_by_participant(
        &self,
        /// Their user id, from `get_user_id` or `lookup_user_id`; not their name.
        user_id: &str,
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
        self.conversations.list_with(user_id, self.listing(Page { offset, limit }, messages)?)
    }

    /// Read a page of a conversation's messages, newest first. `metadata` gives its title and the
    /// number of messages between the dates.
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
        /// Leave out messages before this time, as YYYY-MM-DD HH:MM:SS in UTC.
        min_date: Option<&str>,
        /// Leave out messages after this time, in the same form.
        max_date: Option<&str>,
    ) -> Result<MessagePage<&Message>> {
        let period = Period::parse_whole_seconds(min_date, max_date)?;
        self.conversations.read(conversation_id, Page { offset, limit }, period)
    }

    /// Get the ids of the conversations whose title, participant ids or messages contain a text.
    /// Participants' names are not searched: for those use `list_conversations_by_participant`.
    pub fn search(
        &self,
        /// Matched as one piece, ignoring case, so a single word works best.
        query: &str,
        /// Ignore messages before this time, as YYYY-MM-DD HH:MM:SS in UTC.
        min_date: Option<&str>,
        /// Ignore messages after this time, in the same form.
        max_date: Option<&str>,
    ) -> Result<Vec<&str>> {
        let period = Period::parse_whole_seconds(min_date, max_date);
        search::by_text(&self.conversations, query, period).map(search::ids)
    }

    /// Get the ids of the conversations whose title, participant ids or messages match a regular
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
        let period = Period::parse_whole_seconds(min_date, max_date);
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

    /// Have a participant write in a conversation now.
    #[tool(callers(env))]
    pub fn create_and_add_message(
        &mut self,
        ctx: &mut Context,
        /// The conversation's id.
        conversation_id: &str,
        /// The participant's user id.
        sender_id: String,
        /// The text.
        content: String,
    ) -> Result<()> {
        self.conversations.receive(ctx, conversation_id, sender_id, content)
    }

    /// Make a person known to the app. Returns their user id.
    #[tool(callers(setup))]
    pub fn add_user(
        &mut self,
        ctx: &mut Context,
        /// Their full name.
        user_name: String,
        /// Their user id or phone number. By default the id that this name has, or else a new one.
        user_id: Option<String>,
    ) -> String {
        let known_id = || self.name_to_id.get(&user_name).cloned();
        let id = user_id.or_else(known_id).unwrap_or_else(|| ctx.new_id());
        self.name_to_id.insert(user_name.clone(), id.clone());
        self.id_to_name.insert(id.clone(), user_name);
        id
    }

    /// Say who the user is, before any conversation is added. Returns their user id.
    #[tool(callers(setup))]
    pub fn set_current_user(
        &mut self,
        ctx: &mut Context,
        /// Their full name.
        user_name: String,
        /// Their user id or phone number. By default the id that this name has, or else a new one.
        user_id: Option<String>,
    ) -> String {
        if self.current_user_id.as_deref() == Some(STAND_IN_ID) {
            self.id_to_name.remove(STAND_IN_ID);
            self.name_to_id.remove(STAND_IN_NAME);
        }
        let id = self.add_user(ctx, user_name.clone(), user_id);
        self.current_user_name = Some(user_name);
        self.current_user_id = Some(id.clone());
        id
    }

    /// Say what user ids are.
    #[tool(callers(setup))]
    pub fn set_mode(
        &mut self,
        /// NAME for opaque ids of known people, PHONE_NUMBER for anyone's number.
        mode: Mode,
    ) {
        self.mode = mode;
    }

    /// Get the id of the conversation that `send_message` uses for a person, starting it if need be.
    #[tool(callers(setup))]
    pub fn open_conversation(
        &mut self,
        ctx: &mut Context,
        /// Their user id.
        user_id: String,
    ) -> Result<String> {
        let others = vec![user_id];
        let mut candidates = self.conversations_with(&others).into_iter();
        match candidates.find(|conversation| self.has_default_title(conversation)) {
            Some(conversation) => Ok(conversation.conversation_id.clone()),
            None => self.start(ctx, others, None),
        }
    }

    /// Store a whole conversation record, in place of any with its id. Returns that id.
    #[tool(callers(env, setup))]
    pub fn add_conversation(
        &mut self,
        ctx: &mut Context,
        /// The conversation. The user is added to it, and missing ids and a missing title are made.
        mut conversation: Conversation,
    ) -> Result<String> {
        conversation.participant_ids.push(self.current_user()?.into());
        if conversation.title.as_ref().is_none_or(String::is_empty) {
            conversation.title = Some(self.default_title(&conversation.participant_ids));
        }
        Ok(self.conversations.add(ctx, conversation))
    }

    /// Add a participant's message without a notification. Returns the message's id.
    #[tool(callers(env, setup))]
    pub fn add_message(
        &mut self,
        ctx: &mut Context,
        /// The conversation's id.
        conversation_id: &str,
        /// The participant's user id.
        sender_id: String,
        /// The text.
        content: String,
        /// When it was sent, in Unix seconds. By default now.
        timestamp: Option<f64>,
    ) -> Result<String> {
        let timestamp = timestamp.unwrap_or(ctx.now());
        self.conversations.post_from(ctx, conversation_id, sender_id, content, timestamp)
    }

    /// Lay the app out for the web page.
    #[tool(callers(app))]
    pub fn view(&self) -> View {
        let user = self.current_user_id.as_deref().unwrap_or_default();
        let thread = |one| {
            crate::view::conversation(one, user, |id| {
                self.id_to_name.get(id).map_or(id, String::as_str)
            })
        };
        View::new(Layout::Conversations, self.conversations.iter().map(thread))
    }

    #[hook(load)]
    fn load(mut saved: Self, _: &mut Context) -> Result<Self> {
        saved.conversations.adopt_keys_as_ids();
        Ok(saved)
    }

    #[hook(noise)]
    fn noise(&self, ctx: &mut Context, spare: Self, delays: &[f64]) -> Result<()> {
        let dialect = Dialect { sender: "sender_id", record: Conversation::clone };
        dialect.schedule(ctx, &self.conversations, spare.conversations, delays)
    }

    fn current_user(&self) -> Result<&str> {
        self.current_user_id.as_deref().context("the app does not know who the user is")
    }

    fn listing(&self, conversations: Page, messages: Page) -> Result<Listing> {
        let listing = Listing { conversations, messages };
        listing.ensure_within(self.conversation_view_limit, self.messages_view_limit)?;
        Ok(listing)
    }

    fn start(
        &mut self,
        ctx: &mut Context,
        others: Vec<String>,
        title: Option<String>,
    ) -> Result<String> {
        for id in &others {
            match self.mode {
                Mode::Name => ensure!(
                    self.id_to_name.contains_key(id),
                    "nobody has the user id {id:?}; `lookup_user_id` finds ids by name"
                ),
                Mode::PhoneNumber => ensure!(
                    id.contains(char::is_numeric),
                    "user ids in this app are phone numbers, and {id:?} is not one"
                ),
            }
        }
        let conversation = Conversation { participant_ids: others, title, ..Default::default() };
        self.add_conversation(ctx, conversation)
    }

    /// The conversations between the user and exactly these people.
    fn conversations_with(&self, others: &[String]) -> Vec<&Conversation> {
        let wanted: BTreeSet<_> = others.iter().chain(&self.current_user_id).collect();
        let hits = self.conversations.iter().filter(|Conversation { participant_ids, .. }| {
            participant_ids.iter().all(|id| wanted.contains(id))
                && wanted.iter().all(|id| participant_ids.contains(id))
        });
        hits.collect()
    }

    /// Changes who takes part. A title that only names them follows suit.
    fn regroup(
        &mut self,
        id: &str,
        change: impl FnOnce(&mut Conversations) -> Result<()>,
    ) -> Result<()> {
        let had_default_title = self.has_default_title(self.conversations.get(id)?);
        change(&mut self.conversations)?;
        if had_default_title {
            let title = self.default_title(&self.conversations.get(id)?.participant_ids);
            self.conversations.get_mut(id)?.title = Some(title);
        }
        Ok(())
    }

    fn has_default_title(&self, conversation: &Conversation) -> bool {
        conversation.title == Some(self.default_title(&conversation.participant_ids))
    }

    /// The names of the participants other than the user.
    fn default_title(&self, participants: &[String]) -> String {
        let is_other = |id: &&String| Some(*id) != self.current_user_id.as_ref();
        let others: BTreeSet<_> = participants.iter().filter(is_other).collect();
        let shows_numbers = self.mode == Mode::PhoneNumber;
        let name = |id| self.id_to_name.get(id).or(shows_numbers.then_some(id));
        let mut names: Vec<_> = others.into_iter().filter_map(name).map(String::as_str).collect();
        names.sort_unstable();
        names.join(", ")
    }
}
