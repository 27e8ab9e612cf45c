//! How far a run has got: a bar on a terminal, and a line now and then in a log.

use std::io::{IsTerminal, stderr};
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{
    HumanCount, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle,
};
use parking_lot::Mutex;
use soundstage_judge::Verdict;
use soundstage_store::{Planned, Row};

use crate::args::LogLevel;
use crate::console::{self, Console};
use crate::report::counted;

const LOG_EVERY: Duration = Duration::from_secs(10);

pub struct Progress {
    command: &'static str,
    bar: ProgressBar,
    level: LogLevel,
    tally: Mutex<Tally>,
}

struct Tally {
    passed: u32,
    judged: u32,
    errors: usize,
    logged: Instant,
}

impl Progress {
    /// `unit` is what the command calls its episodes.
    pub fn start(
        console: &Console,
        (command, unit): (&'static str, &str),
        episodes: usize,
        folder: &Path,
    ) -> Self {
        let level = console.level();
        if level >= LogLevel::Warn {
            console::complain(
                command,
                &format!(
                    "{} into {folder}; if this is stopped, go on with --out {folder} --resume",
                    counted(episodes, unit),
                    folder = folder.display()
                ),
            );
        }
        let target = if level >= LogLevel::Warn {
            ProgressDrawTarget::stderr()
        } else {
            ProgressDrawTarget::hidden()
        };
        let style =
            ProgressStyle::with_template("{bar:24} {pos}/{len}  {msg}").expect("a valid template");
        let bar = ProgressBar::with_draw_target(Some(episodes as u64), target)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        bar.tick();
        Self {
            command,
            bar,
            level,
            tally: Tally { passed: 0, judged: 0, errors: 0, logged: Instant::now() }.into(),
        }
    }

    pub fn count(&self, planned: &Planned, row: &Row, is_new: bool, tokens: u64) {
        let mut tally = self.tally.lock();
        tally.passed += u32::from(row.verdict == Verdict::Pass);
        tally.judged += u32::from(matches!(row.verdict, Verdict::Pass | Verdict::Fail));
        tally.errors += usize::from(row.verdict == Verdict::Error);
        let rate = 100 * tally.passed / tally.judged.max(1);
        let message = format!(
            "{rate}% pass  {}  {} tokens",
            counted(tally.errors, "error"),
            HumanCount(tokens)
        );
        self.bar.inc(1);
        if !is_new {
            self.bar.set_message(message);
            return self.bar.reset_eta();
        }
        let message = format!("{message}  {} left", HumanDuration(self.bar.eta()));
        self.bar.set_message(message.clone());

        let is_told = self.level
            >= if row.verdict == Verdict::Error { LogLevel::Warn } else { LogLevel::Info };
        if is_told {
            let news =
                format!("{} (run {}): {}", planned.scenario, planned.run, row.reasons.join("; "));
            self.bar.suspend(|| console::complain(&row.verdict.to_string(), &news));
        }
        if self.level >= LogLevel::Warn
            && !stderr().is_terminal()
            && tally.logged.elapsed() >= LOG_EVERY
        {
            tally.logged = Instant::now();
            let (done, all) = (self.bar.position(), self.bar.length().unwrap_or(0));
            console::complain(self.command, &format!("{done}/{all}  {message}"));
        }
    }
}
