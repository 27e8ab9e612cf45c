//! Plays a trace's calls again, each at its recorded time, and compares.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_api::wire::Caller;
use soundstage_engine::{Entry, Json, PlayedBy};
use soundstage_episode::judge::{Question, Ruling, TextJudge, Verdict};
use soundstage_episode::{Episode, Outcome, Settings};
use soundstage_models::judge::{CachedJudge, Fallback};

use crate::trace::difference::{describe, other_call, other_state, other_verdict, outcome_text};
use crate::trace::fingerprint::state_digests;
use crate::trace::record::Run;
use crate::trace::{Difference, Trace};

#[derive(Serialize, Deserialize)]
pub struct Replay {
    /// How many calls the trace holds.
    pub calls: usize,
    /// False for ARE's traces, whose results are only printed text: there, just the success or failure
    /// of each of the agent's calls is compared.
    pub exact: bool,
    pub difference: Option<Difference>,
    pub outcome: Outcome,
}

type Watch<'a> = &'a mut dyn FnMut(usize, &Episode);

/// Stands for a judge model that failed: it gives the answers that were kept, and no others.
struct FailedJudge(Arc<CachedJudge>);

impl TextJudge for FailedJudge {
    fn rule(&self, question: &Question) -> Ruling {
        match self.0.rule(question) {
            Ruling::Undecided => Ruling::Error("the run's judge model gave no answer".into()),
            kept => kept,
        }
    }
}

impl Trace {
    pub fn replay(&self) -> Replay {
        let (mut replay, episode) = self.play(self.recorded_judge(), &mut |_, _| {});
        if let (None, Some(run)) = (&replay.difference, &self.run) {
            // Calls alone cannot repeat the failure of a model.
            replay.difference = other_verdict(&run.outcome, &replay.outcome)
                .filter(|_| !run.outcome.is_abandoned())
                .or_else(|| other_state(&run.final_states, &state_digests(episode.world())));
        }
        replay
    }

    /// Plays the trace again. `watch` sees the episode just before each call from outside is made, with
    /// that call's place in [`Self::log`]. Also returns the episode at its end.
    pub fn watch(&self, watch: Watch) -> (Replay, Episode) {
        self.play(self.recorded_judge(), watch)
    }

    /// Rules on free text as the run's judge did.
    pub fn recorded_judge(&self) -> Arc<dyn TextJudge> {
        let judge = |fallback| self.brief(&CachedJudge::new(None, 1, fallback));
        match &self.run {
            Some(run)
                if run.outcome.verdict == Verdict::Error && !run.outcome.is_error_of_files() =>
            {
                Arc::new(FailedJudge(judge(Fallback::Undecided)))
            }
            Some(run) => judge(run.soft),
            None => judge(Fallback::Undecided),
        }
    }

    pub(crate) fn play(&self, text_judge: Arc<dyn TextJudge>, watch: Watch) -> (Replay, Episode) {
        let (played_by, settings) = match &self.run {
            Some(run) => {
                (if run.oracle { PlayedBy::Oracle } else { PlayedBy::Agent }, run.settings)
            }
            // ARE may have played on past a failed turn, or past the file's duration.
            None => (PlayedBy::Agent, Settings { debug: true, ..Settings::default() }),
        };
        let mut episode = Episode::at_start(self.scenario.clone(), played_by, settings, text_judge);
        let difference = match &self.run {
            Some(run) => self.play_exactly(run, &mut episode, watch),
            None => self.play_loosely(&mut episode, watch),
        };
        let (calls, exact) = (self.log.len(), self.run.is_some());
        (Replay { calls, exact, difference, outcome: episode.finish() }, episode)
    }

    fn play_exactly(&self, run: &Run, episode: &mut Episode, watch: Watch) -> Option<Difference> {
        let end = run.outcome.ended.as_ref().map(|ending| ending.time);
        if run.oracle && !run.settings.debug {
            self.play_oracle(episode, end, watch);
        } else {
            for (place, entry) in self.log.iter().enumerate().filter(|(_, it)| it.event.is_none()) {
                self.play_call(episode, place, entry, watch);
            }
        }
        episode.advance_to(end.unwrap_or(f64::MIN));
        other_call(self.scenario.world().apps(), &self.log, episode.world().log())
    }

    /// Apps schedule calls too. One that the world has not made by its time came from outside.
    fn play_call(&self, episode: &mut Episode, place: usize, entry: &Entry, watch: Watch) {
        episode.advance_to(entry.time);
        if entry.caller == Caller::Agent || episode.world().log().len() <= place {
            watch(place, episode);
            episode.observe(None);
            let _ = episode.call(entry.caller, entry.target, entry.args.clone());
        }
    }

    /// The oracle's run goes by itself, up to each call that a person who watched it has added. They may
    /// also have finished it early.
    fn play_oracle(&self, episode: &mut Episode, end: Option<f64>, watch: Watch) {
        let mut known = 0;
        loop {
            let mut alone = episode.clone();
            alone.play_out();
            let (apps, log) = (alone.world().apps(), alone.world().log());
            let gist = |it: &Entry| (it.time, it.caller, it.event, it.target, it.full_args(apps));
            let mut recorded = self.log.iter().enumerate().skip(known);
            match recorded
                .find(|(place, it)| log.get(*place).map(|own| gist(own)) != Some(gist(it)))
            {
                Some((place, entry)) if entry.event.is_none() => {
                    self.play_call(episode, place, entry, watch);
                    known = place + 1;
                }
                None if end.is_some_and(|end| end < alone.world().now()) => return,
                _ => return *episode = alone,
            }
        }
    }

    /// ARE made other ids than we do, so each recorded one is translated once its call has been made.
    fn play_loosely(&self, episode: &mut Episode, watch: Watch) -> Option<Difference> {
        let apps = self.scenario.world().apps();
        let mut ids: HashMap<String, Value> = HashMap::new();
        let mut difference = None;
        for (place, entry) in self.log.iter().enumerate() {
            if episode.world().is_answered() {
                break;
            }
            episode.advance_to(entry.time);
            let replayed = match entry.event {
                _ if entry.caller == Caller::Agent => {
                    let mut args = entry.full_args(apps);
                    args.values_mut().for_each(|value| translate(value, &ids));
                    watch(place, episode);
                    episode.observe(None);
                    episode.call(entry.caller, entry.target, Json::of(&args))
                }
                Some(event) => {
                    episode.world().result_of(event).cloned().ok_or("it has not happened".into())
                }
                None => continue,
            };
            match (&entry.outcome, &replayed) {
                (Ok(recorded), Ok(replayed)) => {
                    if let (Value::String(theirs), ours @ Value::String(_)) =
                        (recorded.value(), replayed.value())
                    {
                        ids.insert(theirs, ours);
                    }
                }
                (Err(_), Err(_)) => {}
                _ => {
                    let (recorded, replayed) =
                        (outcome_text(&entry.outcome), outcome_text(&replayed));
                    difference.get_or_insert(Difference {
                        place: describe(apps, place, entry),
                        recorded,
                        replayed,
                    });
                }
            }
        }
        difference
    }
}

fn translate(value: &mut Value, ids: &HashMap<String, Value>) {
    if let Value::Array(items) = value {
        items.iter_mut().for_each(|item| translate(item, ids));
    } else if let Some(ours) = value.as_str().and_then(|theirs| ids.get(theirs)) {
        *value = ours.clone();
    }
}
