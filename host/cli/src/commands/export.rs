//! `export`

use anyhow::Result;
use soundstage_episode::judge::Verdict;
use soundstage_formats::text::counted;
use soundstage_runs::chats::{ChatExport, Shape, TestSets};

use crate::args::{ChatFormat, Export, Global, VerdictName};
use crate::session::Session;
use crate::{Exit, workers};

pub fn export(
    Session { mut console, registry }: Session,
    global: &Global,
    args: &Export,
) -> Result<Exit> {
    let verdicts = args.verdict.iter().map(|name| match name {
        VerdictName::Pass => Verdict::Pass,
        VerdictName::Fail => Verdict::Fail,
        VerdictName::Undecided => Verdict::Undecided,
        VerdictName::Error => Verdict::Error,
    });
    let export = ChatExport {
        runs: &args.runs,
        verdicts: &Vec::from_iter(verdicts),
        shape: match args.format {
            ChatFormat::Chat => Shape::ChatTemplate,
            ChatFormat::Openai => Shape::OpenAi,
        },
        pairs: args.pairs,
        test_sets: match (args.force, args.skip_held_out) {
            (true, _) => TestSets::Include,
            (_, true) => TestSets::Skip,
            _ => TestSets::Refuse,
        },
        out: &args.out,
    };
    let pool = workers::pool(global, &registry, workers::cores(), args.limits.of_workers())?;
    let exported = export.write(&pool, workers::cores())?;

    for (why, scenarios) in &exported.left_out {
        let count = counted(scenarios.len(), "episode");
        console.warn(&format!("left out {count}, first one of `{}`: {why}", scenarios[0]));
    }
    if !args.pairs && args.verdict.is_empty() && exported.verdicts.keys().any(|it| it != "pass") {
        console.warn("not all of these episodes passed; to train on them, give --verdict pass");
    }
    if console.json {
        console.value(&exported)?;
    } else {
        let lines = counted(exported.lines, if args.pairs { "pair" } else { "conversation" });
        let tally = exported.verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}"));
        let tally = Vec::from_iter(tally).join(", ");
        console.line(format!("{}: {lines}, from {tally}", args.out.display()))?;
    }
    Ok(Exit::Done)
}
