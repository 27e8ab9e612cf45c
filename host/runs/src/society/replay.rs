//! What happened in a run, as tables.

use std::path::Path;

use anyhow::{Context, Result};
use soundstage_episode::society::{Event, Society, What};
use soundstage_formats::files::{link_atomically, remove, remove_temporaries};

use crate::society::files;
use crate::society::table::{Cell, Kind, Layout, Table};
use crate::society::watch::Reading;

const STEP: (&str, Kind) = ("step", Kind::Whole);
const TIME: (&str, Kind) = ("time", Kind::Time);
const AGENT: (&str, Kind) = ("agent", Kind::Whole);
const ERROR: (&str, Kind) = ("error", Kind::Text);
// These came after the first release, so they stand last, and its files lack them.
/// Counts the rows of `calls`, `acts` and `thoughts` together.
const SEQUENCE: (&str, Kind) = ("sequence", Kind::Whole);
/// The same for all that agents did in one step, or about one question.
const ROUND: (&str, Kind) = ("round", Kind::Whole);

pub const AGENTS: Layout =
    Layout { name: "agents", columns: &[AGENT, ("type", Kind::Label), ("profile", Kind::Text)] };
pub const STATISTICS: Layout = Layout {
    name: "statistics",
    columns: &[STEP, TIME, ("name", Kind::Label), ("value", Kind::Real)],
};
pub const CALLS: Layout = Layout {
    name: "calls",
    columns: &[
        STEP,
        TIME,
        AGENT,
        ("tool", Kind::Label),
        ("args", Kind::Text),
        ("result", Kind::Text),
        ERROR,
        SEQUENCE,
        ROUND,
    ],
};
pub const ACTS: Layout = Layout {
    name: "acts",
    columns: &[
        STEP,
        TIME,
        AGENT,
        ("cue", Kind::Label),
        ("said", Kind::Text),
        ERROR,
        SEQUENCE,
        ROUND,
        ("question", Kind::Label),
    ],
};
pub const THOUGHTS: Layout = Layout {
    name: "thoughts",
    columns: &[
        STEP,
        TIME,
        AGENT,
        ("reply", Kind::Text),
        ("input_tokens", Kind::Whole),
        ("output_tokens", Kind::Whole),
        ERROR,
        SEQUENCE,
        ROUND,
    ],
};
pub const STATE: Layout = Layout {
    name: "state",
    columns: &[
        STEP,
        TIME,
        AGENT,
        ("module", Kind::Label),
        ("field", Kind::Label),
        ("value", Kind::Text),
        ("number", Kind::Real),
    ],
};

const ALL: [&Layout; 6] = [&AGENTS, &STATISTICS, &CALLS, &ACTS, &THOUGHTS, &STATE];

pub struct Replay {
    /// In the order of [`ALL`].
    tables: [Table; 6],
    /// Without it, only statistics and errors are kept.
    is_full: bool,
    /// The first error in writing, which waits for the end of the move.
    trouble: Result<()>,
    /// Of the next row.
    sequence: u64,
    /// The `sequence` at which the latest round began.
    round: u64,
}

impl Replay {
    pub fn new(run: &Path, is_full: bool, sequence: u64) -> Self {
        let tables = ALL.map(|layout| Table::new(layout, run));
        Self { tables, is_full, trouble: Ok(()), sequence, round: sequence }
    }

    pub fn sequence(&self) -> u64 {
        self.sequence
    }

    pub fn witness(&mut self, Event { step, time, agent, what }: Event) {
        let [.., calls, acts, thoughts, _] = &mut self.tables;
        let (sequence, round) =
            (Cell::Whole(Some(self.sequence)), Cell::Whole(agent.map(|_| self.round)));
        let (step, time, agent) =
            (Cell::Whole(Some(step)), Cell::Real(Some(time)), Cell::Whole(agent));
        let text = |text| Cell::Text(Some(text));
        let pushed = match what {
            What::Round => return self.round = self.sequence,
            What::Acted { outcome: Ok(_), .. } | What::Called { .. } | What::Thought(_)
                if !self.is_full =>
            {
                return;
            }
            What::Acted { outcome: Ok(None), question: None, .. } => return,
            What::Acted { cue, question, outcome } => {
                let [said, error, question] =
                    [outcome.ok().flatten(), outcome.err(), question].map(Cell::Text);
                acts.push(&[step, time, agent, text(cue), said, error, sequence, round, question])
            }
            What::Called { tool, args, outcome } => {
                let (result, error) = (Cell::Text(outcome.ok()), Cell::Text(outcome.err()));
                calls.push(&[
                    step,
                    time,
                    agent,
                    text(tool),
                    text(args),
                    result,
                    error,
                    sequence,
                    round,
                ])
            }
            What::Thought(reply) => {
                let usage = reply.ok().and_then(|reply| reply.usage);
                thoughts.push(&[
                    step,
                    time,
                    agent,
                    Cell::Text(reply.ok().map(|reply| reply.text.as_str())),
                    Cell::Whole(usage.map(|usage| usage.input_tokens)),
                    Cell::Whole(usage.map(|usage| usage.output_tokens)),
                    Cell::Text(reply.err()),
                    sequence,
                    round,
                ])
            }
        };
        self.sequence += 1;
        self.note(pushed);
    }

    pub fn add_agents(&mut self, society: &Society) -> Result<()> {
        let [agents, ..] = &mut self.tables;
        society.agents().filter(|_| self.is_full).try_for_each(|(id, kind, profile)| {
            agents.push(&[
                Cell::Whole(Some(id)),
                Cell::Text(Some(&kind.info.id)),
                Cell::Text(Some(profile.get())),
            ])
        })
    }

    pub fn add_figures(&mut self, society: &Society, figures: &[(String, f64)]) -> Result<()> {
        let ([_, statistics, ..], [step, time]) = (&mut self.tables, now(society));
        figures.iter().try_for_each(|(name, value)| {
            statistics.push(&[step, time, Cell::Text(Some(name)), Cell::Real(Some(*value))])
        })
    }

    pub fn add_reading(&mut self, society: &Society, reading: Reading) {
        let ([.., state], [step, time]) = (&mut self.tables, now(society));
        let Reading { agent, module, field, json, number } = reading;
        if self.is_full {
            let [module, field, json] = [module, field, json].map(|text| Cell::Text(Some(text)));
            let pushed = state.push(&[
                step,
                time,
                Cell::Whole(agent),
                module,
                field,
                json,
                Cell::Real(number),
            ]);
            self.note(pushed);
        }
    }

    /// A table that has lost a batch is never written again.
    fn note(&mut self, pushed: Result<()>) {
        if pushed.is_err() && self.trouble.is_ok() {
            (self.trouble, self.is_full) = (pushed, false);
        }
    }

    pub fn check(&mut self) -> Result<()> {
        std::mem::replace(&mut self.trouble, Ok(()))
    }

    pub fn seal(&mut self, last_move: u64) -> Result<()> {
        self.check()?;
        self.tables.iter_mut().try_for_each(|table| table.seal(last_move))
    }
}

fn now(society: &Society) -> [Cell<'static>; 2] {
    [Cell::Whole(Some(society.steps())), Cell::Real(Some(society.world().now()))]
}

/// Removes the files of this move and later ones, finished or not.
pub fn cut(run: &Path, first_move: u64) -> Result<()> {
    for layout in ALL {
        remove_temporaries(&layout.folder(run));
        for (_, path) in layout.parts(run)?.iter().filter(|(end, _)| *end >= first_move) {
            remove(path)?;
        }
    }
    Ok(())
}

/// Gives a branch the past that it shares with another run.
pub fn inherit(run: &Path, parent: &Path, last_move: u64) -> Result<()> {
    for layout in ALL {
        let folder = layout.folder(run);
        for (_, path) in layout.parts(parent)?.iter().filter(|(end, _)| *end <= last_move) {
            let link = folder.join(path.file_name().unwrap_or_default());
            link_atomically(path, &link).with_context(|| files::cannot_write(&folder))?;
        }
    }
    Ok(())
}
