//! The parent's side of a society's run: it owns the run folder and the model.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use soundstage_api::wire::Criterion;
use soundstage_engine::{Broke, Json};
use soundstage_formats::files::run_folder::LOCK;
use soundstage_formats::files::{remove, remove_temporaries, write_json};
use soundstage_worker::{Failure, Pool, Services};

use crate::society::folder::Ending;
use crate::society::job::{FOLDERS, Message, Position, SocietyJob};
use crate::society::model::ModelQueue;
use crate::society::{Request, SocietyFolder, checkpoint, files};
use crate::store::{
    Destination, FORMAT, Manifest, Planned, RUNS, Row, RunWriter, is_run_folder, kind,
};

/// What a user is told as it happens.
pub enum News<'a> {
    Warning(&'a str),
    Moved(&'a Path, Position),
}

pub struct SocietyParent<'a> {
    services: &'a Services,
    /// How many requests may be in flight.
    jobs: usize,
    tell: &'a mut dyn FnMut(News),
    writer: Arc<RunWriter>,
    is_under_way: bool,
    /// What its one row is the result of, once the society is known to be sound.
    planned: Option<Planned>,
    model: Option<ModelQueue>,
    _made: MadeFolders,
}

/// A worker can be let only into folders that exist. Those that stay empty are removed again.
struct MadeFolders {
    run: PathBuf,
    /// The nearest folder above it, or itself, that was there before.
    existing: PathBuf,
}

impl Drop for MadeFolders {
    fn drop(&mut self) {
        FOLDERS.iter().for_each(|name| drop(fs::remove_dir(self.run.join(name))));
        if fs::read_dir(&self.run)
            .is_ok_and(|mut files| files.all(|it| it.is_ok_and(|it| it.file_name() == LOCK)))
        {
            let _ = fs::remove_file(self.run.join(LOCK));
            let _ = self
                .run
                .ancestors()
                .take_while(|it| *it != self.existing)
                .try_for_each(fs::remove_dir);
        }
    }
}

impl<'a> SocietyParent<'a> {
    pub fn new(
        destination: Destination,
        services: &'a Services,
        jobs: usize,
        tell: &'a mut dyn FnMut(News),
    ) -> Result<Self> {
        let named = destination.folder.as_deref().unwrap_or(RUNS.as_ref());
        let existing =
            named.ancestors().find(|folder| folder.exists()).unwrap_or("".as_ref()).into();
        let writer = Arc::new(destination.open(kind::SOCIETY)?);
        let made = MadeFolders { run: writer.folder().into(), existing };
        for folder in FOLDERS.map(|name| made.run.join(name)) {
            fs::create_dir_all(&folder).with_context(|| files::cannot_write(&folder))?;
        }
        let is_under_way = checkpoint::exists(writer.folder());
        Ok(Self {
            services,
            jobs,
            tell,
            writer,
            is_under_way,
            planned: None,
            model: None,
            _made: made,
        })
    }

    pub fn run(mut self, pool: &Pool, request: Request) -> Result<SocietyFolder> {
        match pool.run_with(&self.job(request), |message| self.reply(message))? {
            Ok(output) => self.finish(output),
            Err(Failure::Broke(how) | Failure::Hung(how))
                if !how.contains("--resume") && is_run_folder(self.writer.folder()) =>
            {
                Err(Broke(format!("{how}; then continue with --resume")).into())
            }
            Err(failure) => Err(failure.into()),
        }
    }

    pub fn job(&self, request: Request) -> SocietyJob {
        SocietyJob { request, folder: self.writer.folder().into(), is_under_way: self.is_under_way }
    }

    pub fn reply(&mut self, message: Message) -> Result<Json> {
        let writer = &self.writer;
        match message {
            Message::Opened { manifest, earlier, is_branch, warnings } => {
                remove(&writer.folder().join(Ending::FILE))?;
                remove_temporaries(&writer.folder().join(checkpoint::FOLDER));
                let manifest = Manifest { kind: kind::SOCIETY.into(), shard: None, ..*manifest };
                writer.set_manifest(&manifest)?;
                self.planned = manifest.episodes.into_iter().next();
                let is_resumed = self.is_under_way && !is_branch;
                let queue = |client| {
                    ModelQueue::new(client, self.jobs, writer.clone(), &earlier, is_resumed)
                };
                if self.model.is_none() {
                    self.model = self.services.agent_model().map(queue).transpose()?;
                }
                warnings.iter().for_each(|warning| (self.tell)(News::Warning(warning)));
            }
            Message::Think(number, requests) => {
                let model = self.model.as_mut().context("there is no model")?;
                return Ok(Json::of(&model.answer(number, requests)?));
            }
            Message::Moved(position) => (self.tell)(News::Moved(writer.folder(), position)),
            Message::Saved => self.model.iter_mut().try_for_each(ModelQueue::forget)?,
            Message::Alive => {}
        }
        Ok(Json::of(&()))
    }

    pub fn finish(self, (row, criteria): (Row, Vec<Criterion>)) -> Result<SocietyFolder> {
        let (writer, planned) =
            (&self.writer, self.planned.as_ref().context("the society was never opened")?);
        let (key, cost) = (planned.key.clone(), self.services.cost(row.tokens, None));
        writer.add(planned, Row { key, cost, ..row }.into())?;
        write_json(&writer.folder().join(Ending::FILE), &Ending { format: FORMAT, criteria })?;
        SocietyFolder::open(writer.folder())
    }
}
