//! Where the interview's answers come from: flags, and then a terminal or the lines of a script.

use std::io::{self, BufRead, IsTerminal, Write};

use anyhow::{Context, Result, bail, ensure};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{Config, Editor, Helper};
use soundstage_api::suggest;
use soundstage_formats::text::{printable, read_line, shortened};
use soundstage_runs::experiment::{Question, Respondent};

use crate::args::ExperimentBuild;

/// The line that ends a text of several lines.
const END: &str = ".";
const WIDTH: usize = 100;
const MAX_LINE_BYTES: u64 = 16 << 20;

pub struct Answers {
    /// Those of `--set` that no question has taken yet.
    given: Vec<(String, String)>,
    takes_defaults: bool,
    /// Whether the last answer came from a flag, which cannot be asked again.
    was_given: bool,
    asked: Vec<String>,
    terminal: Option<Editor<Choices, DefaultHistory>>,
    script: Box<dyn BufRead>,
}

impl Answers {
    pub fn new(args: &ExperimentBuild) -> Result<Self> {
        let pair = |text: &String| {
            let (key, answer) = text
                .split_once('=')
                .with_context(|| format!("--set {text}: expected KEY=ANSWER"))?;
            Ok((key.trim().into(), answer.into()))
        };
        let config = Config::builder().auto_add_history(true).build();
        Ok(Self {
            given: args.answers.iter().map(pair).collect::<Result<_>>()?,
            takes_defaults: args.defaults,
            was_given: false,
            asked: Vec::new(),
            terminal: io::stdin().is_terminal().then(|| Editor::with_config(config)).transpose()?,
            script: Box::new(io::stdin().lock()),
        })
    }

    /// An answer that nothing asked for is probably misspelt.
    pub fn finish(self) -> Result<()> {
        let Some((key, _)) = self.given.first() else { return Ok(()) };
        let hint =
            suggest::hint(key, self.asked.iter().map(String::as_str).filter(|its| its != key));
        bail!("--set {key}: no question took this answer, so nothing was written{hint}")
    }

    fn line(&mut self, prompt: &str, question: &Question) -> Result<String> {
        let ended = || format!("the answers ended at `{}`, so nothing was written", question.path);
        let Some(terminal) = &mut self.terminal else {
            let line =
                self.scripted_line().context("cannot read an answer")?.with_context(ended)?;
            say(&format!("{prompt}{line}"));
            return Ok(line);
        };
        terminal.set_helper(Some(Choices(
            question.choices.iter().map(|(id, _)| printable(id)).collect(),
        )));
        match terminal.readline(&printable(prompt)) {
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => bail!(ended()),
            line => Ok(line?),
        }
    }

    fn scripted_line(&mut self) -> Result<Option<String>> {
        let Some(line) = read_line(&mut self.script, MAX_LINE_BYTES)? else { return Ok(None) };
        let line =
            String::from_utf8(line?).context("it is not UTF-8; save the answers as UTF-8")?;
        Ok(Some(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into()))
    }

    fn text(&mut self, question: &Question) -> Result<String> {
        let mut lines = Vec::new();
        loop {
            let line = self.line("| ", question)?;
            match line.trim() {
                END => return Ok(lines.join("\n")),
                "" | "<" if lines.is_empty() => return Ok(line),
                _ => lines.push(line),
            }
        }
    }
}

impl Respondent for Answers {
    fn answer(&mut self, question: &Question, refusal: Option<&str>) -> Result<String> {
        let Question { path, default, .. } = question;
        if let Some(refusal) = refusal {
            ensure!(!self.was_given, "{path}: {refusal}");
            say(&format!("  refused: {refusal}"));
        } else {
            if !self.asked.contains(path) {
                self.asked.push(path.clone());
            }
            let given = self.given.iter().position(|(key, _)| key == path);
            // That an item of a list is given answers whether there is one.
            let is_implied = question.leads_to.as_ref().is_some_and(|next| {
                self.given
                    .iter()
                    .any(|(key, _)| key == next || key.starts_with(&format!("{next}.")))
            });
            self.was_given =
                given.is_some() || is_implied || self.takes_defaults && default.is_some();
            match given {
                Some(at) => return Ok(self.given.remove(at).1),
                None if is_implied => return Ok("yes".into()),
                None if self.was_given => return Ok(String::new()),
                None => show(question),
            }
        }
        match default {
            _ if question.multiline => self.text(question),
            Some(default) => {
                self.line(&format!("{path} [{}]: ", default.replace('\n', " ")), question)
            }
            None => self.line(&format!("{path}: "), question),
        }
    }
}

fn show(Question { path, text, hint, choices, default, multiline, .. }: &Question) {
    say(&format!("\n{}", if text.is_empty() { path } else { text }));
    if !hint.trim().is_empty() {
        say(&format!("  {}", hint.trim()));
    }
    let width = choices.iter().map(|(id, _)| id.chars().count()).max().unwrap_or(0).min(WIDTH / 2);
    let are_numbers = choices.iter().any(|(id, _)| id.parse::<f64>().is_ok());
    for ((id, summary), number) in choices.iter().zip(1..) {
        let mark = if are_numbers { "-".into() } else { number.to_string() };
        let line = format!("  {mark:>2}  {id:width$}  {summary}").replace('\n', " ");
        say(&shortened(line.trim_end(), WIDTH - 1));
    }
    if *multiline {
        say(&format!("  End it with a line that is only `{END}`."));
        if let Some(default) = default {
            say(&format!(
                "  An empty first line keeps this:\n    {}",
                default.replace('\n', "\n    ")
            ));
        }
    }
}

fn say(text: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

/// What Tab offers.
struct Choices(Vec<String>);

impl Completer for Choices {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        end: usize,
        _: &rustyline::Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok((0, self.0.iter().filter(|choice| choice.starts_with(&line[..end])).cloned().collect()))
    }
}

impl rustyline::hint::Hinter for Choices {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Choices {}
impl rustyline::validate::Validator for Choices {}
impl Helper for Choices {}
