//! The job that holds one episode, and a fork of its world at every step.

mod channel;
mod frames;
mod graph;
mod history;
mod look;
mod play;
mod review;
mod step;
mod stepper;
mod thoughts;
mod verdict;

use anyhow::{Context as _, Result, anyhow};
use soundstage_episode::Settings;
use soundstage_scenarios::trace::Trace;
use soundstage_worker::{Context, Job, Places};

use self::channel::ServerChannel;
use self::review::FromAre;
use crate::gui::protocol::{Mode, Opening};

const UNKNOWN_APP: &str = "To open it, put a pack with that app in a plugin folder; without one, \
                           `soundstage show FILE` prints what the file holds";

impl Job for Opening {
    const NAME: &str = "page";
    type Output = ();

    fn places(&self) -> Places {
        self.task.places()
    }

    /// It stays to be looked at, for as long as the server wants.
    fn run(self, context: &Context) -> Result<()> {
        let (Self { mut task, mode }, catalog) = (self, &*context.registry);
        let (built, recorded) = match task.source.file().filter(|_| mode != Mode::Play) {
            None => (task.build_in(context)?, None),
            Some(file) => {
                let mut document = file.document()?;
                let from_are = FromAre::take(&mut document, mode == Mode::Review);
                let lacks_app = document.apps.iter().any(|app| catalog.get(app.class()).is_none());
                let trace =
                    Trace::open(&document, catalog, context.files(), &task.build.evaluators)
                        .map_err(|error| {
                            if lacks_app { anyhow!("{error:#}\n{UNKNOWN_APP}") } else { error }
                        })
                        .with_context(|| task.name.clone())?;
                (trace.built(document), Some((trace, from_are)))
            }
        };
        let channel = ServerChannel::new(context.parent.clone(), built.scenario.clone(), task.soft);
        if let Some((trace, _)) = &recorded {
            let settings = trace.settings().unwrap_or(task.settings);
            task.settings = Settings { debug: settings.debug || task.settings.debug, ..settings };
            channel
                .judge()
                .remember(trace.record().into_iter().flat_map(|(_, answers, _)| answers.to_vec()));
        }
        channel.conclude(match recorded {
            Some((trace, from_are)) if mode == Mode::Review => {
                review::review(&channel, &trace, from_are)
            }
            _ => play::play(&channel, task, built, context.registry.clone()),
        });
        Ok(())
    }
}
