//! How far a run has got: a bar on a terminal, and a line now and then in a log.

use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

use crate::args::LogLevel;
use crate::console::{self, Console};

const LOG_EVERY: Duration = Duration::from_secs(10);

pub struct Progress {
    kind: &'static str,
    bar: ProgressBar,
    level: LogLevel,
    logged: Mutex<Instant>,
}

impl Progress {
    /// `what` is played into the folder, in `all` parts.
    pub fn start(
        console: &Console,
        kind: &'static str,
        what: &str,
        folder: &Path,
        all: u64,
    ) -> Self {
        let (level, folder) = (console.level(), soundstage_runs::report::quoted(folder));
        let target = if level >= LogLevel::Warn {
            let advice = format!("if this is stopped, go on with --out {folder} --resume");
            console::complain(kind, &format!("{what} into {folder}; {advice}"));
            ProgressDrawTarget::stderr()
        } else {
            ProgressDrawTarget::hidden()
        };
        let style =
            ProgressStyle::with_template("{bar:24} {pos}/{len}  {msg}").expect("a valid template");
        let bar = ProgressBar::with_draw_target(Some(all), target)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        bar.tick();
        Self { kind, bar, level, logged: Instant::now().into() }
    }

    /// For parts that were done before, and so say nothing of the time that is left.
    pub fn skip(&self, parts: u64, news: String) {
        self.bar.inc(parts);
        self.bar.set_message(news);
        self.bar.reset_eta();
    }

    pub fn advance(&self, parts: u64, news: &str) {
        self.bar.inc(parts);
        let news = format!("{news}  {} left", HumanDuration(self.bar.eta()));
        let mut logged = self.logged.lock();
        if logged.elapsed() >= LOG_EVERY && self.bar.is_hidden() {
            *logged = Instant::now();
            let (done, all) = (self.bar.position(), self.bar.length().unwrap_or(0));
            self.tell(LogLevel::Warn, self.kind, &format!("{done}/{all}  {news}"));
        }
        self.bar.set_message(news);
    }

    /// A line above the bar.
    pub fn tell(&self, level: LogLevel, label: &str, message: &str) {
        if self.level >= level {
            self.bar.suspend(|| console::complain(label, message));
        }
    }
}
