//! Plays a list of moves on a new society, again and again, and compares what happens.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use soundstage_engine::Catalog;
use soundstage_episode::society::{Environment, Event, Society, SocietyIo, What};

use super::{CheckLog, Fault, excerpt};
use crate::REPEATS;

pub const TICK: f64 = 60.0;
/// 2025-01-01.
const START: f64 = 1_735_689_600.0;

pub type Witness<'a> = &'a mut dyn FnMut(Event);
pub type Making = dyn Fn(&mut Society, Witness) -> Result<String, Fault>;

/// One thing that is done to the society, and the check that it counts for.
pub struct Move {
    pub check: String,
    pub make: Box<Making>,
}

pub struct TestSociety<'a> {
    pub catalog: &'a dyn Catalog,
    pub open: &'a dyn Fn() -> Result<Society>,
    pub moves: &'a [Move],
}

/// What a move led to: each call and answer, and then all state.
type Trace = (Vec<String>, Value);

/// A society of these environments, each with its default settings.
pub fn society(catalog: &dyn Catalog, classes: &[String]) -> Result<Society> {
    let environments: Vec<_> = classes.iter().map(|class| Environment::of(class)).collect();
    Society::new(catalog, 0, START, &environments)
}

pub fn watched_by<'a>(witness: Witness<'a>) -> SocietyIo<'a> {
    SocietyIo { model: None, witness: Some(witness) }
}

impl TestSociety<'_> {
    /// A check that fails makes those after it meaningless, so they are left out.
    pub fn run(&self, log: &mut CheckLog) {
        let mut society = match (self.open)() {
            Ok(society) => society,
            Err(error) => return log.check("environments", || Err(error.into())),
        };
        for Move { check, make } in self.moves {
            log.check(check, || make(&mut society, &mut |_| {}));
        }
        let mut unbroken = Vec::new();
        if !log.has_failed {
            log.check("determinism", || {
                unbroken = self.play(false).map_err(unsaved)?;
                self.repeat(&unbroken)
            });
        }
        if !log.has_failed {
            log.check("state", || match self.difference(&unbroken, true).map_err(unsaved)? {
                None => Ok("saving and restoring it before each move changes nothing".into()),
                Some(how) => Err(unsaved(format!("state is lost in save and restore: {how}"))),
            });
        }
    }

    fn repeat(&self, first: &[Trace]) -> Result<String, Fault> {
        for _ in 0..REPEATS {
            if let Some(how) = self.difference(first, false)? {
                return Err(Fault::error(
                    format!("two runs with one seed differ: {how}"),
                    "take time and chance from the host, keep all state in the struct, and use \
                     `Map` for `HashMap`",
                ));
            }
        }
        Ok(format!("{} runs with one seed are the same", REPEATS + 1))
    }

    fn difference(&self, first: &[Trace], reloading: bool) -> Result<Option<String>> {
        let again = self.play(reloading)?;
        let mut pairs = first.iter().zip(&again).zip(self.moves);
        Ok(pairs.find(|((one, other), _)| one != other).map(|((one, other), at)| {
            let lines = |(lines, state): &Trace| [lines.clone(), vec![state.to_string()]].concat();
            let mut lines = lines(one).into_iter().zip(lines(other));
            let (one, other) = lines.find(|(one, other)| one != other).unwrap_or_default();
            format!("at `{}`, {} became {}", at.check, excerpt(&one), excerpt(&other))
        }))
    }

    fn play(&self, reloading: bool) -> Result<Vec<Trace>> {
        let mut society = (self.open)()?;
        let mut traces = Vec::new();
        for Move { make, .. } in self.moves {
            if reloading {
                society = self.reload(&society).context("it cannot be restored")?;
            }
            let mut lines = Vec::new();
            let made = make(&mut society, &mut |event| lines.extend(line(event)));
            lines.extend(made.err().map(|Fault(finding)| finding.message));
            traces.push((lines, state(&society).context("it cannot be saved")?));
        }
        Ok(traces)
    }

    fn reload(&self, society: &Society) -> Result<Society> {
        let (saved, agents) = society.save()?;
        Society::restore(self.catalog, &saved, agents)
    }
}

fn unsaved(how: impl std::fmt::Display) -> Fault {
    Fault::error(
        how,
        "have every field saved: in Rust no `skip` and no lossy form; in Python, annotate each attribute",
    )
}

fn line(event: Event) -> Option<String> {
    match event.what {
        What::Called { tool, args, outcome: Ok(said) | Err(said) } => {
            Some(format!("{tool}({args}) = {said}"))
        }
        What::Acted { outcome, .. } => outcome.unwrap_or_else(Some).map(|said| format!("{said:?}")),
        What::Round | What::Thought(_) => None,
    }
}

/// As a value, in which the order of an object's keys does not count.
fn state(society: &Society) -> Result<Value> {
    let (saved, agents) = society.save()?;
    let agents = agents.map(|agent| Ok(agent?.state)).collect::<Result<Vec<_>>>()?;
    let states = agents.iter().chain(saved.world.apps.iter().map(|app| &app.state));
    Ok(json!(states.map(|state| state.get().parse()).collect::<Result<Vec<Value>, _>>()?))
}
