use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::record::Recorder;
use super::{Dataset, Interface, Nested, Prompt, ResultBuilder, Tracker, Turn};
use crate::json::from_value;
use crate::model::Reply;
use crate::random::{self, float_in, int_in, shuffle};
use crate::wire::{Fact, LabRequest, Trial};

/// A trial, as a procedure or a nested component sees it: all that it can use and write down.
///
/// What is written down is on disk at once, so a crash loses none of it.
pub struct Lab {
    trial: Trial,
    recorder: Recorder,
    exchange: Exchange,
}

/// The trial's own folders. They exist, and whatever is put in them is listed in its report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Folders {
    /// Trackers are saved here.
    pub metrics: PathBuf,
    /// For data that the trial makes.
    pub datasets: PathBuf,
    /// For pictures.
    pub images: PathBuf,
    /// For anything else.
    pub other: PathBuf,
    /// The result and the report are saved here.
    pub conclusion: PathBuf,
}

impl Folders {
    /// Those of the trial in this folder.
    pub fn under(trial: &Path) -> Self {
        let [metrics, datasets, images, other, conclusion] =
            ["metrics", "datasets", "images", "other", "conclusion"].map(|name| trial.join(name));
        Self { metrics, datasets, images, other, conclusion }
    }

    /// Each of them.
    pub fn iter(&self) -> impl Iterator<Item = &Path> {
        let Self { metrics, datasets, images, other, conclusion } = self;
        [metrics, datasets, images, other, conclusion].into_iter().map(PathBuf::as_path)
    }
}

/// Where a component leaves its request for the host, and finds the answer.
#[derive(Clone, Default)]
pub(super) struct Exchange(Arc<Mutex<Exchanged>>);

#[derive(Default)]
pub(super) struct Exchanged {
    pub request: Option<LabRequest>,
    pub answer: Option<Result<Value, String>>,
}

impl Exchange {
    pub fn lock(&self) -> MutexGuard<'_, Exchanged> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Lab {
    pub(super) fn new(trial: Trial, recorder: Recorder, exchange: Exchange) -> Self {
        Self { trial, recorder, exchange }
    }

    /// Calls a nested component, which is built on its first call. An `Err` is that component's own.
    pub async fn call<I: Interface>(
        &mut self,
        component: &Nested<I>,
        input: &I::Input,
    ) -> Result<I::Output> {
        let id = component.id();
        let instance = match component.instance.get() {
            Some(instance) => *instance,
            None => {
                let (group, interface) = (I::GROUP.into(), I::NAME.into());
                let config = component.config.clone();
                let built =
                    self.send(LabRequest::Build { group, interface, id: id.into(), config });
                let built = serde_json::from_value(built.await?)?;
                *component.instance.get_or_init(|| built)
            }
        };
        let input = serde_json::to_value(input)?;
        let output = self.send(LabRequest::Call { instance, input }).await?;
        from_value(&output)
            .with_context(|| format!("the answer of `{id}` does not fit `{}`", I::NAME))
    }

    /// Asks a model. The answer is kept, so a resumed trial does not pay for it again. If the provider
    /// fails or the budget is spent, the trial ends here.
    pub async fn ask(&mut self, prompt: impl Into<Prompt>) -> Result<Reply> {
        from_value(&self.send(LabRequest::Ask(prompt.into())).await?)
    }

    /// The rows of a data set: CSV, JSON or JSON Lines. Its hash goes into the trial's record.
    pub async fn load<Row: DeserializeOwned + JsonSchema>(
        &mut self,
        dataset: &Dataset<Row>,
    ) -> Result<Vec<Row>> {
        let (id, schema) = (dataset.id(), schemars::schema_for!(Row).into());
        let rows = self.send(LabRequest::Load { id: id.into(), schema }).await?;
        let read = |(row, number): (Value, u64)| {
            from_value(&row).with_context(|| format!("row {number} of the data set `{id}`"))
        };
        serde_json::from_value::<Vec<Value>>(rows)?.into_iter().zip(1..).map(read).collect()
    }

    /// Tags, figures, the verdict and a summary.
    pub fn result(&self) -> ResultBuilder {
        ResultBuilder(self.recorder.clone())
    }

    /// A new tracker of measurements.
    pub fn tracker(&self, name: impl Into<String>) -> Tracker {
        Tracker::new(name.into(), self.recorder.clone())
    }

    /// Marks all that this component records from now on, in place of any earlier tags.
    pub fn tag_observations(&self, tags: impl IntoIterator<Item: Into<String>>) {
        self.recorder.set_tags(tags.into_iter().map(Into::into).collect());
    }

    /// Observes something.
    pub fn note(&self, message: impl Into<String>) {
        self.recorder.write(Fact::Note { message: message.into() });
    }

    /// Observes something that a reader should not miss.
    pub fn warn(&self, message: impl Into<String>) {
        self.recorder.write(Fact::Warn { message: message.into() });
    }

    /// Says why a setting has its value.
    pub fn config_note(&self, parameter: &str, value: impl Into<Value>, rationale: &str) {
        let (parameter, rationale) = (parameter.into(), rationale.into());
        self.recorder.write(Fact::ConfigNote { parameter, value: value.into(), rationale });
    }

    /// Observes one exchange with an agent.
    pub fn agent_turn(&self, turn: Turn) {
        self.recorder.write(Fact::AgentTurn(turn));
    }

    /// Where the trial keeps its files.
    pub fn folders(&self) -> &Folders {
        &self.trial.folders
    }

    /// Since the trial began. A model's answer counts as long as the model took, without queues and
    /// retries and also in a resumed trial, so take latencies from this clock.
    pub fn elapsed(&self) -> Duration {
        Duration::try_from_secs_f64(self.recorder.seconds()).unwrap_or_default()
    }

    /// The trial's seed. Each repeat has its own, and all settings of a sweep have the same ones.
    pub fn seed(&self) -> u64 {
        self.trial.seed
    }

    /// A number that is uniform in the range, and follows from the seed.
    pub fn random_float(&mut self, range: Range<f64>) -> f64 {
        float_in(random::next(&mut self.trial.stream), range)
    }

    /// An integer that is uniform in the range, and follows from the seed.
    pub fn random_int(&mut self, range: RangeInclusive<i64>) -> i64 {
        int_in(random::next(&mut self.trial.stream), range)
    }

    /// Puts the items in an order that follows from the seed.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        shuffle(items, |range| self.random_int(range));
    }

    async fn send(&mut self, request: LabRequest) -> Result<Value> {
        *self.exchange.lock() = Exchanged { request: Some(request), answer: None };
        let answer = std::future::poll_fn(|_| {
            self.exchange.lock().answer.take().map_or(Poll::Pending, Poll::Ready)
        });
        answer.await.map_err(|error| anyhow!(error))
    }
}
