//! `experiment`

mod build;
mod respondent;
mod run;

use std::path::Path;

use anyhow::Result;
use soundstage_experiment::Comparison;

pub use build::build;
pub use run::run;

use crate::args::Format;
use crate::console::Console;

/// Prints a comparison, and writes its report, sheets and plots into a folder if there is one.
pub fn report(
    console: &mut Console,
    comparison: &Comparison,
    format: Format,
    folder: Option<&Path>,
) -> Result<()> {
    let written = folder.map_or(Ok(()), |folder| comparison.write(folder));
    let Some(format) = format.of_text().filter(|_| !console.json) else {
        return console.value(comparison).and(written);
    };
    comparison.render(format).lines().try_for_each(|line| console.line(line))?;
    written?;
    if let (Some(folder), soundstage_report::Format::Table) = (folder, format) {
        console.line("")?;
        console.line(format!("The report, sheets and plots are in {}", folder.display()))?;
    }
    Ok(())
}
