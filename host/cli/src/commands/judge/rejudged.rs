//! `judge --out`: a run under another judge. The first is left as it is.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::{Value, json};
use soundstage_engine::digest;
use soundstage_episode::Outcome;
use soundstage_store::{Manifest, Planned, Row, Run, Seconds, Store, is_run_folder};

use crate::args::Judge;

pub struct Rejudged {
    first: PathBuf,
    store: Store,
    /// Each episode that was played, under its new key, with its row in the first run.
    episodes: Vec<(Planned, Row)>,
}

impl Rejudged {
    pub fn create(out: &Path, args: &Judge) -> Result<Self> {
        let first = match &args.traces[..] {
            [only] if is_run_folder(only) => Run::open(only)?,
            _ => bail!("--out takes the verdicts of exactly one run folder"),
        };
        let judge = args.judging.settings();
        let anew = |planned: &Planned| Planned {
            key: digest(json!([planned.key, judge]).to_string()),
            ..planned.clone()
        };
        let episodes = first.manifest.episodes.iter().map(anew).collect();
        let mut manifest = Manifest { episodes, ..first.manifest.clone() };
        if let Some(settings) = manifest.settings.as_object_mut() {
            settings.insert("judge".into(), judge.clone());
        }
        let store = Store::create(out)?;
        store.set_manifest(&manifest)?;
        let played =
            first.episodes().filter_map(|(planned, row)| Some((anew(planned), row?.clone())));
        Ok(Self { episodes: played.collect(), first: first.folder, store })
    }

    /// `place` counts the episodes that were played, and `record` is the trace's new `soundstage.run`.
    pub fn add(&self, place: usize, outcome: &Outcome, record: Option<Value>) -> Result<()> {
        let Some((planned, earlier)) = self.episodes.get(place) else { return Ok(()) };
        let trace = earlier.trace.as_ref().zip(record).map(|(path, record)| {
            let mut document = soundstage_are::read_alone(&self.first.join(path))?;
            let ours = document.soundstage.get_or_insert_default();
            ours.run = Some(record);
            if let Some(digest) = &ours.world {
                self.store.copy_world(digest, &self.first)?;
            }
            document.set_verdict(outcome.verdict);
            self.store.put_trace(&planned.trace_name(), &serde_json::to_vec(&document)?)
        });
        // What the first judge spent is no part of this run, and what this one spent is not measured.
        self.store.add_row(&Row {
            key: planned.key.clone(),
            verdict: outcome.verdict,
            reasons: outcome.reasons.clone(),
            trace: trace.transpose()?,
            cost: earlier.cost.filter(|_| earlier.judge_tokens.is_none()),
            judge_tokens: None,
            seconds: Seconds { judge: 0.0, ..earlier.seconds },
            ..earlier.clone()
        })
    }

    pub fn finish(self) -> Result<()> {
        soundstage_report::write_are_outputs(&Run::open(self.store.folder())?)
    }
}
