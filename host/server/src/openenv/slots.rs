//! Who has a session, and when it is taken back.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use crate::openenv::Environment;
use crate::openenv::session::Session;
use crate::openenv::wire::{Code, Load, Problem};

pub struct Slots {
    pub environment: Arc<Environment>,
    /// A slot that nothing else points to has no socket and no request under way.
    taken: Mutex<HashMap<String, Arc<Slot>>>,
}

pub struct Slot {
    pub id: String,
    environment: Arc<Environment>,
    session: tokio::sync::Mutex<Session>,
    last_used: Mutex<Instant>,
}

/// A session's id is all that keeps other clients out of it.
pub fn random_id() -> Result<String, Problem> {
    soundstage_formats::random_id().map_err(|error| Problem::new(Code::ExecutionError, error))
}

impl Slots {
    pub fn new(environment: Environment) -> Self {
        Self { environment: environment.into(), taken: Mutex::default() }
    }

    pub fn load(&self) -> Load {
        self.load_of(&self.without_the_idle())
    }

    /// A full server first takes back the longest finished session of a client that never closed it.
    pub fn open(&self) -> Result<Arc<Slot>, Problem> {
        let (mut taken, most) = (self.without_the_idle(), self.environment.max_sessions);
        if taken.len() >= most {
            let finished = taken.values().filter(|slot| is_unattended(slot) && slot.is_finished());
            let Some(id) = finished.max_by_key(|slot| slot.idle_for()).map(|slot| slot.id.clone())
            else {
                let message = format!(
                    "the server is full, with {most} sessions; close one, try later, or raise --max-sessions"
                );
                let load = Some(self.load_of(&taken));
                return Err(Problem { load, ..Problem::new(Code::CapacityReached, message) });
            };
            taken.remove(&id);
        }
        let id = random_id()?;
        let slot = Arc::new(Slot {
            id: id.clone(),
            environment: self.environment.clone(),
            session: Session::new(id.clone()).into(),
            last_used: Instant::now().into(),
        });
        taken.insert(id, slot.clone());
        Ok(slot)
    }

    pub fn find(&self, id: Option<&str>) -> Result<Arc<Slot>, Problem> {
        let id = id.ok_or_else(|| {
            Problem::invalid("`session_id` is missing; it is in the `metadata` of a reset's reply")
        })?;
        self.taken.lock().get(id).filter(|slot| !has_expired(slot)).cloned().ok_or_else(|| {
            Problem::new(
                Code::SessionError,
                "there is no such session; it was closed, or idle too long",
            )
        })
    }

    pub fn close(&self, id: &str) {
        self.taken.lock().remove(id);
    }

    fn without_the_idle(&self) -> MutexGuard<'_, HashMap<String, Arc<Slot>>> {
        let mut taken = self.taken.lock();
        taken.retain(|_, slot| !has_expired(slot));
        taken
    }

    fn load_of(&self, taken: &HashMap<String, Arc<Slot>>) -> Load {
        Load { active_sessions: taken.len(), max_sessions: self.environment.max_sessions }
    }
}

fn is_unattended(slot: &Arc<Slot>) -> bool {
    Arc::strong_count(slot) == 1
}

fn has_expired(slot: &Arc<Slot>) -> bool {
    is_unattended(slot) && slot.time_left().is_zero()
}

impl Slot {
    /// Does blocking work on the session, after any that is under way.
    pub async fn with<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Session, &Environment) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let slot = self.clone();
        let done = tokio::task::spawn_blocking(move || {
            let mut session = slot.session.blocking_lock();
            let done = work(&mut session, &slot.environment);
            *slot.last_used.lock() = Instant::now();
            done
        });
        done.await.map_err(|error| Problem::new(Code::ExecutionError, error))?
    }

    /// Until it counts as idle. A step that takes long is not idleness.
    pub fn time_left(&self) -> Duration {
        self.environment.idle_timeout.saturating_sub(self.idle_for())
    }

    fn idle_for(&self) -> Duration {
        self.session.try_lock().map_or(Duration::ZERO, |_| self.last_used.lock().elapsed())
    }

    fn is_finished(&self) -> bool {
        self.session.try_lock().is_ok_and(|session| session.state().done)
    }
}
