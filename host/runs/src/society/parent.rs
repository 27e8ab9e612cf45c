//! The parent's side of a society's run: it owns the run folder and the model.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use soundstage_api::wire::Criterion;
use soundstage_engine::{Broke, Json};
use soundstage_formats::files::{remove, remove_temporaries, write_json};
use soundstage_worker::{Failure, Pool, Services};

use crate::society::folder::Ending;
use crate::society::job::{Message, Position, SocietyJob};
use crate::society::model::ModelQueue;
use crate::society::{Request, SocietyFolder, checkpoint};
use crate::store::{Destination, FORMAT, Planned, Row, RunWriter, kind};

/// What a user is told as it happens.
pub enum News<'a> {
    Warning(&'a str),
    Moved(&'a Path, Position),
}

pub struct SocietyParent<'a> {
    destination: Destination,
    services: &'a Services,
    /// How many requests may be in flight.
    jobs: usize,
    tell: &'a mut dyn FnMut(News),
    /// A new folder is made only once the society is known to be sound.
    writer: Option<Arc<RunWriter>>,
    is_under_way: bool,
    /// What its one row is the result of.
    planned: Planned,
    model: Option<ModelQueue>,
}

impl<'a> SocietyParent<'a> {
    pub fn new(
        destination: Destination,
        services: &'a Services,
        jobs: usize,
        tell: &'a mut dyn FnMut(News),
    ) -> Result<Self> {
        let is_used =
            destination.resume && destination.folder.as_ref().is_some_and(|it| it.exists());
        let writer = is_used.then(|| destination.open(kind::SOCIETY)).transpose()?.map(Arc::new);
        let is_under_way =
            writer.as_ref().is_some_and(|writer| checkpoint::exists(writer.folder()));
        let (planned, model) = Default::default();
        Ok(Self { destination, services, jobs, tell, writer, is_under_way, planned, model })
    }

    pub fn run(mut self, pool: &Pool, request: Request) -> Result<SocietyFolder> {
        match pool.run_with(&self.job(request), |message| self.reply(message))? {
            Ok(output) => self.finish(output),
            Err(Failure::Broke(how) | Failure::Hung(how))
                if !how.contains("--resume") && self.writer.is_some() =>
            {
                Err(Broke(format!("{how}; then continue with --resume")).into())
            }
            Err(failure) => Err(failure.into()),
        }
    }

    pub fn job(&self, request: Request) -> SocietyJob {
        let folder =
            self.writer.as_ref().filter(|_| self.is_under_way).map(|it| it.folder().into());
        SocietyJob { request, under_way: folder }
    }

    pub fn reply(&mut self, message: Message) -> Result<Json> {
        match message {
            Message::Opened { manifest, earlier, is_branch, warnings } => {
                let open = || self.destination.open(kind::SOCIETY).map(Arc::new);
                let writer = self.writer.clone().map_or_else(open, Ok)?;
                self.writer = Some(writer.clone());
                remove(&writer.folder().join(Ending::FILE))?;
                remove_temporaries(&writer.folder().join(checkpoint::FOLDER));
                writer.set_manifest(&manifest)?;
                self.planned = manifest.episodes.into_iter().next().unwrap_or_default();
                let is_resumed = self.is_under_way && !is_branch;
                let queue = |client| {
                    ModelQueue::new(client, self.jobs, writer.clone(), &earlier, is_resumed)
                };
                self.model = self.services.agent_model().map(queue).transpose()?;
                warnings.iter().for_each(|warning| (self.tell)(News::Warning(warning)));
                return Ok(Json::of(&writer.folder().as_os_str()));
            }
            Message::Think(number, requests) => {
                let model = self.model.as_mut().context("there is no model")?;
                return Ok(Json::of(&model.answer(number, requests)?));
            }
            Message::Moved(position) => {
                self.writer.iter().for_each(|it| (self.tell)(News::Moved(it.folder(), position)));
            }
            Message::Saved => self.model.iter_mut().try_for_each(ModelQueue::forget)?,
            Message::Alive => {}
        }
        Ok(Json::of(&()))
    }

    pub fn finish(self, (row, criteria): (Row, Vec<Criterion>)) -> Result<SocietyFolder> {
        let writer = self.writer.context("the society was never opened")?;
        let (key, cost) = (self.planned.key.clone(), self.services.cost(row.tokens, None));
        writer.add(&self.planned, Row { key, cost, ..row }.into())?;
        write_json(&writer.folder().join(Ending::FILE), &Ending { format: FORMAT, criteria })?;
        SocietyFolder::open(writer.folder())
    }
}
