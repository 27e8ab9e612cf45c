//! Has one module examined in a worker of its own.

use std::sync::Arc;

use anyhow::{Context as _, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use soundstage_engine::Json;
use soundstage_scenarios::registry::Pinned;
use soundstage_worker::{Context, Failure, Job, Launcher, Pool, WorkerLimits};

use crate::module::{Depth, Examination, Subject, examine};

const MAX_PRINTED_BYTES: usize = 64 << 10;

pub struct Examiner {
    pub launcher: Launcher,
    pub limits: WorkerLimits,
    /// The flag that set the limit on time.
    pub flag: &'static str,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ExamineModule {
    id: String,
    companions: Vec<String>,
    depth: Depth,
}

impl Job for ExamineModule {
    const NAME: &str = "examine module";
    type Output = ();

    fn run(self, Context { registry, parent, .. }: &Context) -> Result<()> {
        let Self { id, companions, depth } = self;
        let info = &registry.get(&id).with_context(|| format!("no pack has `{id}` now"))?.info;
        let subject = Subject { catalog: &**registry, info, companions: &companions, depth };
        examine(subject, &mut |news| drop(parent.tell_client::<()>(&news)));
        Ok(())
    }
}

impl Examiner {
    /// Also returns what the pack printed. An `Err` is a failure of ours, and says nothing about it.
    pub fn examine(
        &self,
        libraries: &Pinned,
        id: &str,
        companions: &[String],
        depth: Depth,
    ) -> Result<(Examination, String)> {
        let (mut examination, printed) = (Examination::default(), Arc::<Mutex<String>>::default());
        let kept = printed.clone();
        let pool = Pool::new(&self.launcher, libraries, 1, self.limits)?.printing_to(move |text| {
            let mut kept = kept.lock();
            if kept.len() < MAX_PRINTED_BYTES {
                kept.push_str(text);
            }
        });
        let job = ExamineModule { id: id.into(), companions: companions.into(), depth };
        let ended = pool.run_with(&job, |news| {
            examination.hear(news);
            Ok(Json::of(&()))
        });
        match ended? {
            Ok(()) => {}
            Err(Failure::Hung(_)) => examination.cut_short(
                format!("it did not end within {} seconds", self.limits.time.as_secs_f64()),
                &format!(
                    "look in the module's code for an endless loop or a wait, or raise {}",
                    self.flag
                ),
            ),
            Err(Failure::Broke(how) | Failure::Refused(how)) => {
                examination.cut_short(how, "mend the module's code")
            }
            Err(ours) => return Err(ours.into()),
        }
        Ok((examination, std::mem::take(&mut printed.lock())))
    }
}
