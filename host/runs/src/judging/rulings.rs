//! A judge model's answers: stored as they arrive, so that none is paid for twice, and counted.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_episode::judge::{Consultation, Question};
use soundstage_formats::digest;
use soundstage_models::judge::{CachedJudge, Fallback, JudgeError, JudgeModel};
use soundstage_worker::{Journal, Spent};

use crate::store::{Run, RunWriter};

/// What one judge model has said of the traces of one run, or of traces that are in none.
pub struct Rulings {
    cached_judge: CachedJudge,
    known: Mutex<HashMap<String, Consultation>>,
    /// With the writer, whose lock makes this the only one.
    journal: Option<(Mutex<Journal>, Arc<RunWriter>)>,
    /// After a bad key or a full disk, nothing more is asked.
    fatal: OnceLock<JudgeError>,
}

impl Rulings {
    pub fn unstored(cached_judge: &CachedJudge) -> Self {
        let (known, fatal) = Default::default();
        Self { cached_judge: cached_judge.fresh(), known, journal: None, fatal }
    }

    /// Knows what is in `run` and in `writer`, which may be the same folder, and adds to `writer`.
    pub fn stored(
        cached_judge: &CachedJudge,
        judge: &Value,
        run: &Run,
        writer: Arc<RunWriter>,
    ) -> Result<Self> {
        let mut model = judge.clone();
        // They change a verdict, but no answer of the model's.
        (model["soft"], model["evaluators"]) = Default::default();
        let name = format!("rulings-{}", digest(model.to_string()));
        let (journal, earlier) = (writer.journal(&name)?, run.journal(&name)?);
        let known = earlier.iter().chain(journal.entries()).filter_map(|entry| {
            let consultation = Consultation::deserialize(entry).ok()?;
            Some((consultation.answer.as_ref()?.question.key(), consultation))
        });
        let known = Mutex::new(known.collect());
        Ok(Self { known, journal: Some((journal.into(), writer)), ..Self::unstored(cached_judge) })
    }

    fn consult(&self, question: &Question) -> Result<Consultation, JudgeError> {
        let key = question.key();
        if let Some(known) = self.known.lock().get(&key) {
            return Ok(known.clone());
        } else if let Some(error) = self.fatal.get() {
            return Err(error.clone());
        }
        let asked = self.cached_judge.fresh().consult(question);
        asked.and_then(|consultation| self.keep(key, consultation)).inspect_err(|error| {
            if error.fatal {
                self.fatal.get_or_init(|| error.clone());
            }
        })
    }

    fn keep(&self, key: String, consultation: Consultation) -> Result<Consultation, JudgeError> {
        let is_new = self.known.lock().insert(key, consultation.clone()).is_none();
        if let (true, Some((journal, _))) = (is_new, &self.journal) {
            let appended = journal.lock().append(json!(consultation));
            appended.map_err(|error| JudgeError {
                message: format!(
                    "the judge model's answer cannot be stored: {}",
                    error.root_cause()
                ),
                fatal: true,
            })?;
        }
        Ok(consultation)
    }
}

/// One trace's use of the [`Rulings`].
pub struct Meter {
    rulings: Arc<Rulings>,
    pub spent: Mutex<Spent>,
}

impl Meter {
    pub fn new(rulings: Arc<Rulings>) -> Arc<Self> {
        Arc::new(Self { rulings, spent: Mutex::default() })
    }

    /// It puts each question here once, however often the trace is tried.
    pub fn cached_judge(self: &Arc<Self>, soft: Fallback) -> CachedJudge {
        let model = self.rulings.cached_judge.has_model().then(|| self.clone() as _);
        CachedJudge::consulting(model, soft)
    }
}

impl JudgeModel for Meter {
    fn model(&self) -> &str {
        self.rulings.cached_judge.model().unwrap_or_default()
    }

    fn consult(&self, question: &Question) -> Result<Consultation, JudgeError> {
        let consultation = self.rulings.consult(question)?;
        let mut spent = self.spent.lock();
        *spent.judge_tokens.get_or_insert_default() += consultation.usage;
        spent.judge_seconds += consultation.seconds;
        Ok(consultation)
    }
}
