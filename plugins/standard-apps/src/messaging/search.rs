//! Finding conversations by text, by pattern and by date.

use fancy_regex::RegexBuilder;
use soundstage_api::apps::messaging::{Conversation, Message};
use soundstage_api::prelude::*;
use soundstage_api::time;

use super::conversations::Conversations;
use crate::search::Query;

/// Steps back that a pattern may take in one text. Only look-around and back-references take any.
const BACKTRACK_LIMIT: usize = 200_000;

/// A span of time that includes both of its ends.
#[derive(Clone, Copy)]
pub struct Period {
    from: f64,
    to: f64,
}

impl Period {
    pub const ALWAYS: Self = Self { from: f64::NEG_INFINITY, to: f64::INFINITY };

    pub fn parse(from: Option<&str>, to: Option<&str>) -> Result<Self> {
        Ok(Self {
            from: from.map_or(Ok(Self::ALWAYS.from), time::parse)?,
            to: to.map_or(Ok(Self::ALWAYS.to), time::parse)?,
        })
    }

    /// As [`Self::parse`], but the period lasts to the end of its last second.
    pub fn parse_whole_seconds(from: Option<&str>, to: Option<&str>) -> Result<Self> {
        Self::parse(from, to).map(|period| Self { to: (period.to + 1.0).next_down(), ..period })
    }

    pub fn messages(self, conversation: &Conversation) -> impl Iterator<Item = &Message> {
        let messages = conversation.messages.iter();
        messages.filter(move |message| (self.from..=self.to).contains(&message.timestamp))
    }
}

pub fn by_text<'a>(
    conversations: &'a Conversations,
    query: &str,
    period: Result<Period>,
) -> Result<Vec<&'a Conversation>> {
    let mut query = Query::new(query);
    find(conversations, period, |text| Ok(query.is_in(text)))
}

pub fn by_regex<'a>(
    conversations: &'a Conversations,
    pattern: &str,
    period: Result<Period>,
) -> Result<Vec<&'a Conversation>> {
    let regex = RegexBuilder::new(pattern)
        .case_insensitive(true)
        .backtrack_limit(BACKTRACK_LIMIT)
        .build()
        .context("the regular expression is not valid")?;
    find(conversations, period, |text| {
        regex.is_match(text).context("the regular expression is too costly; simplify it")
    })
}

pub fn ids(conversations: Vec<&Conversation>) -> Vec<&str> {
    conversations.into_iter().map(|conversation| conversation.conversation_id.as_str()).collect()
}

/// The period restricts only messages, so a bad one fails only a search that gets to any.
fn find(
    conversations: &Conversations,
    period: Result<Period>,
    mut matches: impl FnMut(&str) -> Result<bool>,
) -> Result<Vec<&Conversation>> {
    let mut hits = Vec::new();
    for conversation in conversations.iter() {
        let labels = conversation.participant_ids.iter().chain(&conversation.title);
        if any(labels, &mut matches)? {
            hits.push(conversation);
            continue;
        }
        let period = period.as_ref().map_err(|error| anyhow!("{error}"))?;
        if any(period.messages(conversation).map(|message| &message.content), &mut matches)? {
            hits.push(conversation);
        }
    }
    Ok(hits)
}

fn any<'a>(
    texts: impl Iterator<Item = &'a String>,
    matches: &mut impl FnMut(&str) -> Result<bool>,
) -> Result<bool> {
    for text in texts {
        if matches(text)? {
            return Ok(true);
        }
    }
    Ok(false)
}
