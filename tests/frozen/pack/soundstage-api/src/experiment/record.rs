//! What a trial writes down.

use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::Usage;
use crate::suggest;
use crate::wire::{Entry, Fact, Verdict};

/// One component's end of the record.
#[derive(Clone)]
pub(super) struct Recorder(Arc<Mutex<Writer>>);

struct Writer {
    file: File,
    component: String,
    tags: Vec<String>,
    /// The trial's seconds as the host last gave them, and when it did.
    clock: (f64, Instant),
    /// The first failure to write, which ends the trial.
    failure: Option<std::io::Error>,
}

impl Recorder {
    pub fn new(file: File, component: String) -> Self {
        let clock = (0.0, Instant::now());
        let writer = Writer { file, component, tags: Vec::new(), clock, failure: None };
        Self(Arc::new(Mutex::new(writer)))
    }

    fn writer(&self) -> MutexGuard<'_, Writer> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set_clock(&self, seconds: f64) {
        self.writer().clock = (seconds, Instant::now());
    }

    pub fn set_tags(&self, tags: Vec<String>) {
        self.writer().tags = tags;
    }

    pub fn seconds(&self) -> f64 {
        let (seconds, since) = self.writer().clock;
        seconds + since.elapsed().as_secs_f64()
    }

    pub fn write(&self, fact: Fact) {
        let (seconds, mut writer) = (self.seconds(), self.writer());
        let (component, tags) = (writer.component.clone(), writer.tags.clone());
        let entry = Entry { seconds, component, tags, fact };
        let line = serde_json::to_string(&entry).map_err(Into::into);
        if let Err(error) = line.and_then(|line| writer.file.write_all((line + "\n").as_bytes())) {
            writer.failure.get_or_insert(error);
        }
    }

    pub fn check(&self) -> Result<()> {
        self.writer().failure.take().map_or(Ok(()), Err).context("cannot write the trial's record")
    }
}

/// The trial's result. Calls chain, and each is saved at once.
///
/// With no verdict, the trial is `undecided`. With several, the worst stands.
pub struct ResultBuilder(pub(super) Recorder);

impl ResultBuilder {
    /// A label, which becomes a column of the results.
    pub fn tag(&self, key: impl Into<String>, value: impl Display) -> &Self {
        self.with(Fact::Tag { key: key.into(), value: value.to_string() })
    }

    /// A figure of the whole trial. Numbers are compared across trials.
    pub fn set(&self, key: impl Into<String>, value: impl Into<Value>) -> &Self {
        self.with(Fact::Metric { key: key.into(), value: value.into() })
    }

    /// Passes, unless anything fails.
    pub fn mark_pass(&self) -> &Self {
        self.mark(Verdict::Pass, String::new())
    }

    /// Fails, whatever else passes.
    pub fn mark_fail(&self, reason: impl Into<String>) -> &Self {
        self.mark(Verdict::Fail, reason.into())
    }

    /// The trial shows nothing either way, unless anything fails.
    pub fn mark_undecided(&self, reason: impl Into<String>) -> &Self {
        self.mark(Verdict::Undecided, reason.into())
    }

    /// Passes, or fails for this reason.
    pub fn pass_if(&self, passed: bool, otherwise: impl Into<String>) -> &Self {
        if passed { self.mark_pass() } else { self.mark_fail(otherwise) }
    }

    /// A sentence for the top of the trial's report.
    pub fn summarize(&self, text: impl Into<String>) -> &Self {
        self.with(Fact::Summary { text: text.into() })
    }

    fn mark(&self, verdict: Verdict, note: String) -> &Self {
        self.with(Fact::Verdict { verdict, note })
    }

    fn with(&self, fact: Fact) -> &Self {
        self.0.write(fact);
        self
    }
}

/// What a [`Tracker`] takes: any number, or a `bool` as 0 or 1.
pub trait Measure {
    /// The nearest `f64`.
    fn measure(self) -> f64;
}

impl Measure for bool {
    fn measure(self) -> f64 {
        self.into()
    }
}

macro_rules! numbers_are_measures {
    ($($number:ty),*) => {$(
        impl Measure for $number {
            fn measure(self) -> f64 {
                self as f64
            }
        }
    )*};
}

numbers_are_measures!(f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

/// Series of measurements. Each is saved as it is added, and becomes a row of `metrics/NAME.csv`.
pub struct Tracker {
    name: String,
    series: IndexMap<String, Vec<f64>>,
    recorder: Recorder,
}

impl Tracker {
    pub(super) fn new(name: String, recorder: Recorder) -> Self {
        Self { name, series: IndexMap::new(), recorder }
    }

    /// The metric's next value. One that is not finite is left out, with a warning.
    pub fn add(&mut self, metric: &str, value: impl Measure) -> &mut Self {
        self.measure(None, metric, value.measure())
    }

    /// The same for a named item, by which settings are compared pair by pair whatever the order.
    pub fn add_for(&mut self, item: impl Display, metric: &str, value: impl Measure) -> &mut Self {
        self.measure(Some(item.to_string()), metric, value.measure())
    }

    /// All of the metric's values, oldest first.
    pub fn values(&self, metric: &str) -> &[f64] {
        self.series.get(metric).map_or(&[], Vec::as_slice)
    }

    /// How many there are.
    pub fn count(&self, metric: &str) -> usize {
        self.values(metric).len()
    }

    /// Their mean. It is an `Err` if there are none, so that a misspelt name is no score of 0.
    pub fn average(&self, metric: &str) -> Result<f64> {
        let values = self.series.get(metric).with_context(|| {
            let hint = suggest::hint(metric, self.series.keys().map(String::as_str));
            format!("the tracker `{}` has no value of `{metric}`{hint}", self.name)
        })?;
        Ok(values.iter().sum::<f64>() / values.len() as f64)
    }

    fn measure(&mut self, item: Option<String>, metric: &str, value: f64) -> &mut Self {
        if value.is_finite() {
            self.series.entry(metric.into()).or_default().push(value);
            let (tracker, metric) = (self.name.clone(), metric.into());
            self.recorder.write(Fact::Measurement { tracker, metric, item, value });
        } else {
            let message = format!("a value of `{metric}` was {value}, and is left out");
            self.recorder.write(Fact::Warn { message });
        }
        self
    }
}

/// One exchange with an agent, for [`Lab::agent_turn`](super::Lab::agent_turn).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Turn {
    /// What the agent was given.
    pub prompt: String,
    /// What it answered.
    pub response: String,
    /// The model behind it.
    pub model: Option<String>,
    /// How long it took.
    pub latency_ms: Option<f64>,
    /// The tokens that it took.
    pub usage: Option<Usage>,
}

impl Turn {
    /// What the agent was given, and what it answered.
    pub fn new(prompt: impl Display, response: impl Display) -> Self {
        Self { prompt: prompt.to_string(), response: response.to_string(), ..Self::default() }
    }

    /// With the model behind it.
    pub fn model(self, name: impl Into<String>) -> Self {
        Self { model: Some(name.into()), ..self }
    }

    /// With how long it took.
    pub fn latency_ms(self, milliseconds: f64) -> Self {
        Self { latency_ms: Some(milliseconds), ..self }
    }

    /// With the tokens that it took, such as a reply's `usage`.
    pub fn usage(self, usage: impl Into<Option<Usage>>) -> Self {
        Self { usage: usage.into(), ..self }
    }
}
