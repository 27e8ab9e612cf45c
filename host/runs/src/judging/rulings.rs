//! A judge model's answers: stored as they arrive, so that none is paid for twice.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_episode::judge::{Consultation, Question};
use soundstage_episode::{Input, Inputs, Interrupt, Request};
use soundstage_formats::digest;
use soundstage_models::judge::{CachedJudge, JudgeError};
use soundstage_worker::Journal;

use crate::store::{Run, RunWriter};

/// What one judge model has said of the traces of one run, or of traces that are in none.
pub struct Rulings {
    pub judge: CachedJudge,
    known: Mutex<HashMap<String, Consultation>>,
    /// With the writer, whose lock makes this the only one.
    journal: Option<(Mutex<Journal>, Arc<RunWriter>)>,
    /// After a bad key or a full disk, nothing more is asked.
    fatal: OnceLock<JudgeError>,
}

impl Rulings {
    pub fn unstored(judge: &CachedJudge) -> Self {
        let (known, fatal) = Default::default();
        Self { judge: judge.fresh(), known, journal: None, fatal }
    }

    /// Knows what is in `run` and in `writer`, which may be the same folder, and adds to `writer`.
    pub fn stored(
        judge: &CachedJudge,
        settings: &Value,
        run: &Run,
        writer: Arc<RunWriter>,
    ) -> Result<Self> {
        let mut model = settings.clone();
        // They change a verdict, but no answer of the model's.
        (model["soft"], model["evaluators"]) = Default::default();
        let name = format!("rulings-{}", digest(model.to_string()));
        let (journal, earlier) = (writer.journal(&name)?, run.journal(&name)?);
        let known = earlier.iter().chain(journal.entries()).filter_map(|entry| {
            let consultation = Consultation::deserialize(entry).ok()?;
            Some((consultation.answer.as_ref()?.question.key(), consultation))
        });
        let known = Mutex::new(known.collect());
        Ok(Self { known, journal: Some((journal.into(), writer)), ..Self::unstored(judge) })
    }

    fn consult(&self, question: &Question) -> Result<Consultation, JudgeError> {
        let key = question.key();
        if !self.judge.has_model() {
            return Ok(Consultation::default());
        } else if let Some(known) = self.known.lock().get(&key) {
            return Ok(known.clone());
        } else if let Some(error) = self.fatal.get() {
            return Err(error.clone());
        }
        let asked = self.judge.fresh().consult(question);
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

impl Inputs for Rulings {
    fn ask(&self, request: Request) -> Result<Input, Interrupt> {
        let Request::Judge(question) = request else { return Err(Interrupt::mismatch()) };
        self.consult(&question)
            .map(|it| Input::Judge(it.into()))
            .map_err(|error| Interrupt::Failed(error.message))
    }
}
