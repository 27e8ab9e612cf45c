//! Questions and answers. Going back is asking again from the start, with all but the last answer.

use std::fmt;

use anyhow::{Result, anyhow};
use soundstage_formats::config::Faults;

/// The answer that goes back one question.
const BACK: &str = "<";

#[derive(Clone, Debug, Default)]
pub struct Question {
    /// The setting, as `--set` names it.
    pub path: String,
    pub text: String,
    pub hint: String,
    /// Each with its summary. One may be given by its number, from 1.
    pub choices: Vec<(String, String)>,
    /// What an empty answer stands for.
    pub default: Option<String>,
    pub multiline: bool,
    /// For a question of yes or no, the setting that is asked for next if it is yes.
    pub leads_to: Option<String>,
}

impl Question {
    pub fn new(path: &str, text: &str) -> Self {
        Self { path: path.into(), text: text.into(), ..Self::default() }
    }
}

/// A person at a terminal, or a script.
pub trait Respondent {
    /// `refusal` says what was wrong with the last answer to this question. An `Err` ends the interview.
    fn answer(&mut self, question: &Question, refusal: Option<&str>) -> Result<String>;
}

#[derive(Debug)]
pub(super) struct Back;

impl fmt::Display for Back {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("going back")
    }
}

impl std::error::Error for Back {}

pub(super) struct Dialogue<'a> {
    respondent: &'a mut dyn Respondent,
    accepted: Vec<String>,
    /// How many of them have been used in this pass.
    used: usize,
}

impl<'a> Dialogue<'a> {
    pub fn new(respondent: &'a mut dyn Respondent) -> Self {
        Self { respondent, accepted: Vec::new(), used: 0 }
    }

    pub fn start_again(&mut self) {
        self.accepted.pop();
        self.used = 0;
    }

    /// Asks until `read` takes the answer.
    pub fn ask<T>(&mut self, question: &Question, read: impl Fn(&str) -> Result<T>) -> Result<T> {
        let mut refusal = None;
        loop {
            let answer = match self.accepted.get(self.used) {
                Some(earlier) => earlier.clone(),
                None => self.respondent.answer(question, refusal.as_deref())?,
            };
            if answer.trim() == BACK {
                return Err(Back.into());
            }
            match meaning(question, &answer).and_then(&read) {
                Ok(value) => {
                    if self.used == self.accepted.len() {
                        self.accepted.push(answer);
                    }
                    self.used += 1;
                    return Ok(value);
                }
                Err(error) => {
                    self.accepted.truncate(self.used);
                    refusal = Some(match error.downcast_ref::<Faults>() {
                        Some(Faults(faults)) => {
                            faults.iter().map(|f| &*f.message).collect::<Vec<_>>().join("\n")
                        }
                        None => format!("{error:#}"),
                    });
                }
            }
        }
    }
}

/// A choice that is itself a number wins over the choice at that position.
fn meaning<'a>(question: &'a Question, answer: &'a str) -> Result<&'a str> {
    let word = answer.trim();
    if word.is_empty() {
        return question.default.as_deref().ok_or_else(|| anyhow!("this needs an answer"));
    }
    let are_numbers = question.choices.iter().any(|(choice, _)| choice.parse::<f64>().is_ok());
    let position =
        word.parse::<usize>().ok().filter(|_| !are_numbers).and_then(|n| n.checked_sub(1));
    let chosen = position.and_then(|at| question.choices.get(at));
    Ok(chosen.map_or(if question.multiline { answer } else { word }, |(choice, _)| choice))
}
