//! `report`

use anyhow::Result;
use soundstage_report::Report;
use soundstage_store::Run;

use crate::Exit;
use crate::args::{self, Format};
use crate::console::Console;

pub fn report(mut console: Console, args: &args::Report) -> Result<Exit> {
    let runs = args.runs.iter().map(Run::open).collect::<Result<Vec<_>>>()?;
    print(&mut console, &runs, args.format)?;
    Ok(Exit::Done)
}

pub fn print(console: &mut Console, runs: &[Run], format: Format) -> Result<()> {
    let report = Report::of(runs);
    let format = match if console.json { Format::Json } else { format } {
        Format::Json => return console.value(&report),
        Format::Table => soundstage_report::Format::Table,
        Format::Csv => soundstage_report::Format::Csv,
        Format::Markdown => soundstage_report::Format::Markdown,
    };
    report.render(format).lines().try_for_each(|line| console.line(line))
}
