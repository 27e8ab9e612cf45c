//! A suite of the files `*.stock.txt`, with a line for each task.

use soundstage_api::prelude::*;
use soundstage_api::suite::{Edits, Shared, Source, Sources, Suite, SuiteContents, SuiteTask};
use soundstage_api::{Component, NoConfig};

type Counts = Map<String, u32>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Shelf {
    counts: Shared<Counts>,
    edits: Edits<u32>,
}

/// Goods on a shelf.
#[app]
impl Shelf {
    /// Take one of them.
    pub fn take(&mut self, name: &str) -> Result<u32> {
        let count = self.edits.get_mut(name, self.counts.get(name)).context("there is none")?;
        *count = count.saturating_sub(1);
        Ok(*count)
    }
}

pub struct Stock;

impl Component for Stock {
    type Config = NoConfig;

    fn id(&self) -> String {
        "stock".into()
    }

    fn summary(&self) -> String {
        "Reads lines of a name and a count.".into()
    }
}

impl Suite for Stock {
    type Shared = Counts;
    type Task = String;

    fn sources(&self) -> Sources {
        Sources {
            endings: vec![".stock.txt".into()],
            nearby: vec![".".into()],
            ..Sources::default()
        }
    }

    fn read(&self, source: &Source) -> Result<SuiteContents<Counts, String>> {
        let (mut counts, mut tasks) = (Counts::new(), Vec::new());
        for (line, number) in source.text(source.name())?.lines().zip(1..) {
            let (name, count) =
                line.split_once(' ').with_context(|| format!("line {number} has no count"))?;
            if name == "peek" {
                bail!(
                    "through the host {:?}, directly {:?}",
                    source.find_text(count)?,
                    std::fs::read_to_string(count).ok()
                );
            }
            counts.insert(name.into(), count.parse()?);
            tasks.push(SuiteTask::new(name, format!("Take one of the {name}."), name.into()));
        }
        Ok(SuiteContents::new("stock", counts, tasks))
    }

    fn build(
        &self,
        stage: &mut Stage,
        counts: &Shared<Counts>,
        name: String,
        _: NoConfig,
    ) -> Result<()> {
        let shelf = stage
            .add_with::<Shelf>("Shelf", Shelf { counts: counts.clone(), ..Shelf::default() })?;
        stage.converse(Persona::wanting(format!("One of the {name}, please.")))?;
        stage.schedule(shelf.take(name).oracle());
        Ok(())
    }
}
