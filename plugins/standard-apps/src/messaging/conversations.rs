//! The store of conversations. To it a participant is just a string, be that a name or an id.

use soundstage_api::apps::messaging::{Conversation, Message, MessagePage, MessagePageInfo};
use soundstage_api::apps::null_as_default;
use soundstage_api::prelude::*;

use super::search::Period;
use crate::paging::Page;
use crate::{attachments, notify, records};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Conversations(#[serde(deserialize_with = "null_as_default")] Map<String, Conversation>);

/// Which conversations a listing shows, and which messages of each.
#[derive(Clone, Copy)]
pub struct Listing {
    pub conversations: Page,
    pub messages: Page,
}

impl Listing {
    pub fn ensure_within(self, conversation_limit: usize, message_limit: usize) -> Result<()> {
        ensure!(
            self.conversations.limit <= conversation_limit,
            "`limit` can be at most {conversation_limit}; use `offset` to see more"
        );
        ensure!(
            self.messages.limit <= message_limit,
            "`limit_recent_messages_per_conversation` can be at most {message_limit}"
        );
        Ok(())
    }
}

impl Conversations {
    pub fn iter(&self) -> impl Iterator<Item = &Conversation> {
        self.0.values()
    }

    pub fn get(&self, id: &str) -> Result<&Conversation> {
        records::get(&self.0, "conversation", id)
    }

    pub fn get_mut(&mut self, id: &str) -> Result<&mut Conversation> {
        records::get_mut(&mut self.0, "conversation", id)
    }

    /// Tools find a conversation by its key, so that is its id.
    pub fn adopt_keys_as_ids(&mut self) {
        self.0.iter_mut().for_each(|(key, one)| one.conversation_id.clone_from(key));
    }

    /// Stores a conversation after filling in what it lacks, and returns its id.
    pub fn add(&mut self, ctx: &mut Context, mut conversation: Conversation) -> String {
        let Conversation { participant_ids, messages, title, conversation_id, last_updated } =
            &mut conversation;
        participant_ids.sort();
        participant_ids.dedup();
        if title.as_ref().is_none_or(String::is_empty) {
            *title = Some(participant_ids.join(", "));
        }
        for message in messages.iter_mut() {
            records::assign_id(ctx, &mut message.message_id);
        }
        if *last_updated == 0.0 {
            let newest = messages.iter().map(|message| message.timestamp).reduce(f64::max);
            *last_updated = newest.unwrap_or(ctx.now());
        }
        let id = records::assign_id(ctx, conversation_id);
        self.0.insert(id.clone(), conversation);
        id
    }

    /// Adds a message whoever its sender is, and returns the message's id.
    pub fn post(&mut self, ctx: &mut Context, id: &str, mut message: Message) -> Result<String> {
        let conversation = self.get_mut(id)?;
        let message_id = records::assign_id(ctx, &mut message.message_id);
        conversation.last_updated = conversation.last_updated.max(message.timestamp);
        conversation.messages.push(message);
        Ok(message_id)
    }

    /// Adds a message from one of the participants, and returns the message's id.
    pub fn post_from(
        &mut self,
        ctx: &mut Context,
        id: &str,
        sender_id: String,
        content: String,
        timestamp: f64,
    ) -> Result<String> {
        position_of(self.get(id)?, &sender_id)?;
        self.post(ctx, id, Message { sender_id, content, timestamp, ..Message::default() })
    }

    /// Has a participant write now, and tells the agent where.
    pub fn receive(
        &mut self,
        ctx: &mut Context,
        id: &str,
        sender: String,
        content: String,
    ) -> Result<()> {
        self.post_from(ctx, id, sender, content, ctx.now().floor())?;
        notify::normal(ctx, format_args!("there is a new message in the conversation {id}"));
        Ok(())
    }

    pub fn add_participant(&mut self, id: &str, participant: String) -> Result<()> {
        let participants = &mut self.get_mut(id)?.participant_ids;
        ensure!(!participants.contains(&participant), "{participant:?} takes part already");
        participants.push(participant);
        Ok(())
    }

    pub fn remove_participant(&mut self, id: &str, participant: &str) -> Result<()> {
        let conversation = self.get_mut(id)?;
        conversation.participant_ids.remove(position_of(conversation, participant)?);
        Ok(())
    }

    pub fn list_recent(&self, listing: Listing) -> Result<Vec<Conversation>> {
        let mut recent: Vec<_> = self.iter().collect();
        recent.sort_by(|a, b| b.last_updated.total_cmp(&a.last_updated));
        self.list(recent, listing)
    }

    /// A part of a participant's name or id is enough.
    pub fn list_with(&self, participant: &str, listing: Listing) -> Result<Vec<Conversation>> {
        let hits = self.iter().filter(|conversation| {
            conversation.participant_ids.iter().any(|other| other.contains(participant))
        });
        self.list(hits, listing)
    }

    pub fn read(&self, id: &str, page: Page, period: Period) -> Result<MessagePage<&Message>> {
        let conversation = self.get(id)?;
        let messages = newest_first(conversation, period);
        page.ensure_starts_within(messages.len(), "messages")?;
        let metadata = MessagePageInfo {
            message_range: page.range(messages.len()),
            conversation_length: messages.len(),
            conversation_id: id.into(),
            conversation_title: conversation.title.clone(),
        };
        Ok(MessagePage { messages: page.of(messages).collect(), metadata })
    }

    /// Saves a message's file in a folder, and returns its path.
    pub fn download(
        &self,
        ctx: &mut Context,
        id: &str,
        message_id: &str,
        folder: &str,
    ) -> Result<String> {
        let message =
            self.get(id)?.messages.iter().find(|message| message.message_id == message_id);
        match message.with_context(|| format!("that conversation has no message {message_id:?}"))? {
            Message { attachment: Some(base64), attachment_name: Some(name), .. } => {
                attachments::save(ctx, folder, name, base64)
            }
            _ => bail!("that message has no attachment"),
        }
    }

    fn list<'a>(
        &self,
        conversations: impl IntoIterator<Item = &'a Conversation>,
        listing: Listing,
    ) -> Result<Vec<Conversation>> {
        listing.conversations.ensure_starts_within(self.0.len(), "conversations")?;
        let excerpt = |conversation: &Conversation| Conversation {
            messages: listing
                .messages
                .of(newest_first(conversation, Period::ALWAYS))
                .cloned()
                .collect(),
            ..conversation.clone()
        };
        Ok(listing.conversations.of(conversations).map(excerpt).collect())
    }
}

/// A message that is sent now, with a file if there is a path.
pub fn compose(
    ctx: &Context,
    sender: &str,
    content: String,
    attachment_path: Option<&str>,
) -> Result<Message> {
    let file = attachment_path.map(|path| attachments::read(ctx, path)).transpose()?;
    let (attachment_name, attachment) = file.map(|file| (file.name, file.base64)).unzip();
    Ok(Message {
        sender_id: sender.into(),
        message_id: String::new(),
        timestamp: ctx.now(),
        content,
        attachment,
        attachment_name,
    })
}

fn position_of(conversation: &Conversation, participant: &str) -> Result<usize> {
    let position = conversation.participant_ids.iter().position(|other| other == participant);
    position.with_context(|| format!("{participant:?} does not take part in that conversation"))
}

fn newest_first(conversation: &Conversation, period: Period) -> Vec<&Message> {
    let mut messages: Vec<_> = period.messages(conversation).collect();
    messages.sort_by(|a, b| b.timestamp.total_cmp(&a.timestamp));
    messages
}
