//! The judge model's votes, taken once for each question.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use soundstage_judge::Question;
use soundstage_models::Client;

use crate::answer::{Answer, closing_words};
use crate::marker::{self, Vote};
use crate::prompt::Prompt;

const REMINDERS: usize = 2;

pub struct Panel {
    client: Client,
    votes: u32,
    /// A lock for each question, so that two threads with the same one make one call, while
    /// different questions go out side by side.
    answers: Mutex<HashMap<String, Arc<Mutex<Option<Answer>>>>>,
}

impl Panel {
    pub fn new(client: Client, votes: u32) -> Panel {
        Panel { client, votes, answers: Mutex::default() }
    }

    pub fn model(&self) -> &str {
        self.client.model()
    }

    /// An error is not cached: the outage may be over by the next episode.
    pub fn answer(&self, question: &Question) -> Result<Answer, String> {
        let slot = lock(&self.answers).entry(question.key()).or_default().clone();
        let mut slot = lock(&slot);
        match &*slot {
            Some(answer) => Ok(answer.clone()),
            None => Ok(slot.insert(self.poll(question)?).clone()),
        }
    }

    fn poll(&self, question: &Question) -> Result<Answer, String> {
        let prompt = Prompt::of(question);
        let (mut accepts, mut rejects, mut replies) = (0, 0, Vec::new());
        while accepts + rejects < self.votes || accepts == rejects {
            match self.vote(&prompt, &mut replies)? {
                Vote::Accept => accepts += 1,
                Vote::Reject => rejects += 1,
            }
        }
        Ok(Answer {
            key: question.key(),
            question: question.clone(),
            model: self.model().to_owned(),
            accepted: accepts > rejects,
            replies,
        })
    }

    fn vote(&self, prompt: &Prompt, replies: &mut Vec<String>) -> Result<Vote, String> {
        let model = self.model();
        for reminders in 0..=REMINDERS {
            let conversation = if reminders == 0 { prompt.first() } else { prompt.with_reminder() };
            let reply = (self.client.complete(&conversation))
                .map_err(|error| format!("the judge model `{model}` failed: {error}"))?;
            let vote = marker::vote(&reply.text);
            replies.push(reply.text);
            if let Some(vote) = vote {
                return Ok(vote);
            }
        }
        Err(format!(
            "the judge model `{model}` gave no verdict, or both, in {} replies (the last: {:?}); \
             use a model that can follow the instruction to end with one marker",
            REMINDERS + 1,
            closing_words(replies.last().map_or("", String::as_str))
        ))
    }
}

/// Every value under a lock is changed in one step, so a panic elsewhere leaves it whole.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
