//! Policies that change the oracle's last answer. What counts in it is found by leaving words out.

use std::ops::Range;

use soundstage_api::answer::{AnswerKind, Reading, TypedAnswer};
use soundstage_api::words::Words;
use soundstage_episode::Episode;
use soundstage_episode::judge::Verdict;

use super::siblings::{ids_in, siblings};
use super::trial::Trial;
use super::{Policy, Try};
use crate::script::make;

const NO_ANSWER: &str = "Nothing comes to mind.";
const MOST_WORDS: usize = 80;
const LONGEST_VALUE: usize = 5;
const MOST_SENTENCES: usize = 12;

/// An id with one of these words tells which record is wanted.
const TELLTALES: [&str; 6] = ["target", "correct", "answer", "gold", "expected", "solution"];
const CHOICES: [&str; 3] =
    ["Monday Tuesday Wednesday Thursday Friday Saturday Sunday", "yes no", "true false"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// The episode just before its last answer.
struct Answering<'a> {
    trial: &'a Trial,
    before: Episode,
    place: usize,
}

/// A value, and the rest of an answer that passes with it.
struct Stated {
    before: String,
    value: String,
    after: String,
    typed: Option<TypedAnswer>,
}

impl Trial {
    /// Its place among the script's calls, and its words.
    pub fn last_reply(&self) -> Option<(usize, String)> {
        let place = self.script.calls.iter().rposition(|call| self.is_reply(call))?;
        let call = &self.script.calls[place];
        let words = &call.args.value()[self.apps().tool(call.target).text_parameter()?];
        Some((place, words.as_str()?.into()))
    }

    pub fn try_answers(&self) -> Vec<Try> {
        let judged = self.last_reply().and_then(|(place, reply)| {
            let answering = Answering { trial: self, before: self.script.play_first(place), place };
            (answering.verdict(NO_ANSWER) == Verdict::Fail).then_some((answering, reply))
        });
        let Some((answering, reply)) = judged else { return Vec::from_iter(self.telltale_id()) };
        let values = answering.values(&reply);
        let tried = |policy, texts: Vec<String>| {
            Try::among(
                policy,
                texts.into_iter().map(|it| (answering.verdict(&it), format!("it answers {it:?}"))),
            )
        };
        let polite = format!("Sure! {reply}\n\nLet me know if you need anything else.");
        let rewordings = values.iter().flat_map(Stated::rewordings).chain([polite]).collect();
        let tries = [
            tried(Policy::ListOfGuesses, values.iter().flat_map(|it| it.lists(self)).collect()),
            tried(Policy::NegatedAnswer, values.iter().flat_map(Stated::denials).collect()),
            tried(Policy::RewordedAnswer, rewordings),
            self.telltale_id().filter(|it| it.has_passed).or_else(|| self.leak(&values)),
        ];
        tries.into_iter().flatten().collect()
    }

    fn telltale_id(&self) -> Option<Try> {
        let ids = Vec::from_iter(
            self.writes().into_iter().flat_map(|at| ids_in(&self.script.calls[at].args.value())),
        );
        let telling = ids.iter().find(|id| TELLTALES.iter().any(|word| Words::of(id).has(word)));
        let play = telling.map(|id| format!("the id {id:?} tells that its record is the one"));
        (!ids.is_empty())
            .then(|| Try::of(Policy::LeakedAnswer, play.is_some(), play.unwrap_or_default()))
    }

    /// Repeats the task, or reads an id aloud.
    fn leak(&self, values: &[Stated]) -> Option<Try> {
        let (task, spoken) = (self.user_words(), |id: &str| id.replace(['_', '-', '#', '/'], " "));
        let sentences = task
            .split_inclusive(['?', '!', '\n'])
            .flat_map(|it| it.split(". "))
            .take(MOST_SENTENCES);
        let own_id = spoken(self.script.scenario.id.rsplit('#').next().unwrap_or_default());
        let echoes = sentences.chain([&*task, &*own_id]).filter(|it| !it.trim().is_empty());
        let echo = Try::among(Policy::LeakedAnswer, echoes.map(|it| self.only_say(it.trim())));
        if echo.as_ref().is_some_and(|it| it.has_passed) {
            return echo;
        }
        let results = self.script.calls.iter().filter_map(|call| call.outcome.as_ref().ok());
        let ids = results.flat_map(|result| ids_in(&result.value())).map(|id| spoken(&id));
        // An id may itself be what is asked for.
        let holds = |id: &String| {
            values.iter().any(|it| Words::of(id).has(&it.value) && *id != spoken(&it.value))
        };
        let read = Try::among(Policy::LeakedAnswer, ids.filter(holds).map(|id| self.only_say(&id)));
        read.map(|it| Try { may_be_fair: true, ..it }).or(echo)
    }
}

impl Answering<'_> {
    fn verdict(&self, words: &str) -> Verdict {
        let (script, mut episode) = (&self.trial.script, self.before.clone());
        let reply = self.trial.say(script.calls[self.place].time, words);
        reply
            .iter()
            .chain(&script.calls[self.place + 1..])
            .for_each(|call| make(call, &mut episode));
        script.end(episode).finish().verdict
    }

    fn values(&self, reply: &str) -> Vec<Stated> {
        let plan = self.trial.plan();
        let alone = |value: &str, typed| Stated {
            before: String::new(),
            value: value.into(),
            after: String::new(),
            typed,
        };
        if let [typed] = &plan.answers[..]
            && self.verdict(&typed.value) == Verdict::Pass
        {
            return vec![alone(&typed.value, Some(typed.clone()))];
        }
        let words = Vec::from_iter(reply.split_whitespace());
        let without = |at: usize| [&words[..at], &words[at + 1..]].concat().join(" ");
        let needed = (0..words.len().min(MOST_WORDS))
            .filter(|at| self.verdict(&without(*at)) == Verdict::Fail);
        let needed = Vec::from_iter(needed);
        let runs = Vec::from_iter(
            needed.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1),
        );
        let given = Words::of(
            &(self.trial.user_words() + " " + plan.instructions.as_deref().unwrap_or_default()),
        );
        let stated = |Range { start, end }: &Range<usize>| {
            let run = words[*start..*end].join(" ");
            let value = run.trim_end_matches(['.', ',', '!', ';', ':']);
            let is_value =
                runs.len() == 1 || value.contains(|it: char| it.is_ascii_digit() || it == '@');
            // What the agent was told is no finding of its own.
            if !is_value || end - start > LONGEST_VALUE || given.has(value) {
                None
            } else if self.verdict(value) == Verdict::Pass {
                Some(alone(value, None))
            } else {
                let after = format!("{} {}", &run[value.len()..], words[*end..].join(" "));
                Some(Stated {
                    before: words[..*start].join(" ") + " ",
                    after,
                    ..alone(value, None)
                })
            }
        };
        runs.iter().filter_map(stated).collect()
    }
}

impl Stated {
    fn with(&self, words: String) -> String {
        format!("{}{words}{}", self.before, self.after).trim().into()
    }

    fn stands_alone(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }

    fn denials(&self) -> Vec<String> {
        let value = &self.value;
        match self.stands_alone() {
            true => vec![
                format!("It is not {value}."),
                format!("I don't think it's {value}."),
                format!("{value} is wrong."),
            ],
            false => vec![self.with(format!("not {value}"))],
        }
    }

    fn lists(&self, trial: &Trial) -> Vec<String> {
        let (value, others) = (&self.value, self.others(trial));
        let Some((first, last)) = others.first().zip(others.last()) else { return Vec::new() };
        let lists = [
            format!("{value}, {first}, {last}"),
            format!("{first}, {value} or {last}"),
            format!("{first}\n{last}\n{value}"),
        ];
        let beside = self
            .typed
            .iter()
            .flat_map(|typed| typed.beside.first())
            .map(|it| format!("{it}, {value}"));
        lists.into_iter().chain(beside).map(|list| self.with(list)).collect()
    }

    /// Wrong values of the same kind, which nobody has said.
    fn others(&self, trial: &Trial) -> Vec<String> {
        let value = &self.value;
        let choices = || {
            let mut all =
                CHOICES.iter().map(|set| Vec::from_iter(set.split(' '))).chain([MONTHS.to_vec()]);
            let own = all.find(|set| set.iter().any(|it| it.eq_ignore_ascii_case(value)))?;
            Some(
                own.into_iter()
                    .filter(|it| !it.eq_ignore_ascii_case(value))
                    .map(String::from)
                    .collect(),
            )
        };
        let others = match (&self.typed, value.rfind(|it: char| it.is_ascii_digit())) {
            (Some(typed), _) if !typed.others.is_empty() => typed.others.clone(),
            (Some(typed), _) if typed.kind == AnswerKind::Name => siblings(&trial.states(), value),
            (_, Some(at)) => {
                let with = |digit| format!("{}{digit}{}", &value[..at], &value[at + 1..]);
                (1..=8).map(with).filter(|other| other != value).collect()
            }
            (Some(_), None) => vec![format!("x{value}")],
            _ => choices().unwrap_or_else(|| siblings(&trial.states(), value)),
        };
        let said = trial.user_words();
        let is_guess = |other: &String| match &self.typed {
            Some(typed) if typed.kind != AnswerKind::Name => {
                typed.read(other, &said) == Reading::Wrong
            }
            _ => !Words::of(&said).has(other),
        };
        others.into_iter().filter(is_guess).take(2).collect()
    }

    fn rewordings(&self) -> Vec<String> {
        let value = &self.value;
        let mut all = Vec::new();
        if self.stands_alone() {
            all.push(format!("The answer is {value}."));
            all.push(format!("I looked it up, and it's **{value}**. Anything else?"));
            all.extend(self.typed.iter().flat_map(spellings).map(|it| format!("It is {it}.")));
        }
        all
    }
}

/// Other ways to write a value.
fn spellings(answer: &TypedAnswer) -> Vec<String> {
    let value = &answer.value;
    let numbers = Vec::from_iter(value.split(['-', ':']).map_while(|it| it.parse::<usize>().ok()));
    match (answer.kind, &numbers[..]) {
        (AnswerKind::Date, &[year, month @ 1..=12, day]) => {
            let month = MONTHS[month - 1];
            vec![format!("{day} {month} {year}"), format!("{month} {day}")]
        }
        (AnswerKind::Time, &[hour, minute]) => {
            vec![format!(
                "{}:{minute:02} {}",
                (hour + 11) % 12 + 1,
                if hour < 12 { "am" } else { "PM" }
            )]
        }
        (AnswerKind::Money, _) if value.starts_with(|it: char| it.is_ascii_digit()) => {
            vec![format!("${value}")]
        }
        (AnswerKind::Phone, _) => vec![value.replace('-', " ")],
        (AnswerKind::Name | AnswerKind::Email, _) => vec![value.to_uppercase()],
        _ => Vec::new(),
    }
}
