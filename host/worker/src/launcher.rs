//! How a worker is started, and with what rights.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use soundstage_scenarios::registry::{Pinned, Rights, Trust};

use crate::confinement::{self, Confinement, Places, can_confine};
use crate::private_folder::PrivateFolder;
use crate::process::Worker;
use crate::protocol::{self, Setup};
use crate::relay::Print;

/// The program that embeds the host need not be `soundstage`.
#[derive(Clone)]
pub struct Launcher {
    /// With `args`, a command that calls [`serve`](crate::serve).
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub has_built_in: bool,
    pub trust: Trust,
    /// Hears of every worker that is lost, even if its jobs then succeed in another. A job that is run
    /// only once tells of that itself.
    pub report: fn(&str),
}

/// All that a worker may reach. Only jobs for which this is equal share one.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Reach {
    pub places: Places,
    /// It has only the libraries that were granted just these, so that none gets another's.
    pub granted: Rights,
}

impl Launcher {
    /// For the command `soundstage` in this file.
    pub fn of(program: impl Into<PathBuf>) -> Self {
        let (program, args) = (program.into(), vec!["worker".into()]);
        Self { program, args, has_built_in: true, trust: Trust::default(), report: |_| () }
    }

    /// The interpreter that the command runs in, if it needs more than `worker` to be one.
    pub(crate) fn python(&self) -> Option<&Path> {
        (self.args.len() > 1).then_some(&self.program)
    }

    pub(crate) fn confines(&self) -> bool {
        !self.trust.is_unconfined && can_confine()
    }

    pub(crate) fn launch(&self, libraries: &Pinned, reach: &Reach, print: Print) -> Result<Worker> {
        let (Reach { mut places, granted }, is_free) = (reach.clone(), self.trust.is_unconfined);
        let libraries = libraries.hold(|library| is_free || library.granted == granted)?;
        libraries.iter().flat_map(|library| &library.copies).for_each(|it| places.read_pack(it));
        let (mut command, mut temporary) = (Command::new(&self.program), None);
        command.args(&self.args);
        if !is_free {
            // The built-in packs need none, and without one only a pack that wants it fails.
            temporary = (!places.read.is_empty()).then(PrivateFolder::new).and_then(Result::ok);
            let own = temporary
                .iter()
                .flat_map(|it| ["HOME", "TEMP", "TMPDIR"].map(|name| (name, it.path())));
            command.env_clear().envs(own).envs(confinement::variables(&granted));
        }
        places.write.extend(temporary.as_ref().map(|folder| folder.path().into()));
        let setup = Setup {
            libraries,
            has_built_in: self.has_built_in,
            confinement: self.confines().then(|| Confinement::new(places, &granted)),
            granted: (!is_free).then_some(granted),
        };
        Worker::spawn(&mut command, protocol::encode(&setup)?, temporary, print)
            .with_context(|| format!("cannot start {} as a worker", self.program.display()))
    }
}
