//! Reads a suite in a worker, which can open its source and nothing else.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use soundstage_scenarios::registry::Pinned;
use soundstage_scenarios::suite::{Contents, ReadSuite};

use crate::{Context, Job, Launcher, Mode, Places, Pool, WorkerLimits};

const LIMITS: WorkerLimits = WorkerLimits { time: Duration::from_secs(300), memory: 8192 << 20 };

impl Job for ReadSuite {
    const NAME: &str = "read-suite";
    type Output = Contents;

    fn run(self, context: &Context) -> Result<Contents> {
        ReadSuite::run(&self, &context.registry)
    }

    fn places(&self) -> Places {
        let mut places = Places::default();
        self.readable.iter().for_each(|path| places.read_visible(Path::new(path)));
        places
    }
}

impl Launcher {
    pub(crate) fn read_suite(&self, libraries: &Pinned, read: &ReadSuite) -> Result<Contents> {
        Ok(Pool::new(self, libraries, 1, LIMITS)?.run(read, None, Mode::Once)?)
    }
}
