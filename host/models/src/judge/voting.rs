//! The judge model's votes, taken once for each question.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use soundstage_api::model::{Conversation, Usage};
use soundstage_episode::judge::{Answer, Consultation, Question};

use crate::judge::JudgeError;
use crate::judge::answer::closing_words;
use crate::judge::marker::{self, Vote};
use crate::judge::prompt::Prompt;
use crate::{Client, Completion};

const REMINDERS: usize = 2;

pub struct VotingJudge {
    client: Client,
    /// A kept answer stands only for the same model with the same settings.
    label: String,
    votes: u32,
    /// A lock for each question, so that two threads with the same one make one call, while
    /// different questions go out side by side.
    answers: Mutex<HashMap<String, Arc<Mutex<Option<Consultation>>>>>,
}

/// What the model has written on one question, and what that cost.
#[derive(Default)]
struct Votes {
    replies: Vec<String>,
    usage: Usage,
    seconds: f64,
}

impl VotingJudge {
    pub fn new(client: Client, votes: u32) -> Self {
        Self { label: client.label(), client, votes, answers: Mutex::default() }
    }

    /// An error is not cached: the outage may be over by the next episode.
    pub fn consult(&self, question: &Question) -> Result<Consultation, JudgeError> {
        let slot = self.answers.lock().entry(question.key()).or_default().clone();
        let mut slot = slot.lock();
        match &*slot {
            Some(consultation) => Ok(consultation.clone()),
            None => Ok(slot.insert(self.poll(question)?).clone()),
        }
    }

    fn poll(&self, question: &Question) -> Result<Consultation, JudgeError> {
        let prompt = Prompt::of(question);
        let (mut accepts, mut rejects, mut votes) = (0, 0, Votes::default());
        while accepts + rejects < self.votes || accepts == rejects {
            match self.vote(&prompt, &mut votes)? {
                Vote::Accept => accepts += 1,
                Vote::Reject => rejects += 1,
            }
        }
        let Votes { replies, usage, seconds } = votes;
        let answer = Answer {
            key: question.key(),
            question: question.clone(),
            model: self.label.clone(),
            accepted: accepts > rejects,
            replies,
        };
        Ok(Consultation { answer: Some(answer), usage, seconds })
    }

    fn vote(&self, prompt: &Prompt, votes: &mut Votes) -> Result<Vote, JudgeError> {
        for reminders in 0..=REMINDERS {
            let conversation = if reminders == 0 { prompt.first() } else { prompt.with_reminder() };
            let Completion { reply, seconds } = self.ask(&conversation)?;
            let vote = marker::vote(&reply.text);
            votes.replies.push(reply.text);
            votes.usage += reply.usage.unwrap_or_default();
            votes.seconds += seconds;
            if let Some(vote) = vote {
                return Ok(vote);
            }
        }
        Err(self.failure(&format!(
            "gave no verdict, or both, in {} replies (the last: {:?}); \
             use a model that can follow the instruction to end with one marker",
            REMINDERS + 1,
            closing_words(votes.replies.last().map_or("", String::as_str))
        )))
    }

    /// A reply that was cut short is an error, as a marker in it need not be the last word.
    fn ask(&self, conversation: &Conversation) -> Result<Completion, JudgeError> {
        let completion = self.client.complete(conversation).map_err(|error| JudgeError {
            fatal: error.is_fatal(),
            ..self.failure(&format!("failed: {error}"))
        })?;
        if completion.reply.cut_short {
            return Err(self.failure(&format!(
                "was cut short or refused (its last words: {:?}); \
                 raise the limit on tokens with --judge-model-arg, or use another model",
                closing_words(&completion.reply.text)
            )));
        }
        Ok(completion)
    }

    fn failure(&self, what: &str) -> JudgeError {
        JudgeError { message: format!("the judge model `{}` {what}", self.label), fatal: false }
    }
}
