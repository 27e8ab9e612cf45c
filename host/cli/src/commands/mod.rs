mod bench;
mod check;
mod completions;
mod experiment;
mod export;
mod gui;
mod install;
mod judge;
mod list;
mod mcp;
mod new;
mod play;
mod replay;
mod report;
mod run;
mod serve;
mod show;
mod society;
mod suite;

use anyhow::Result;
use soundstage_api::Pack;

use crate::Exit;
use crate::args::{Cli, Command, Experiment, Society};
use crate::console::Console;
use crate::session::Session;

pub fn dispatch(
    Cli { command, global }: Cli,
    console: Console,
    built_in: &'static [Pack],
) -> Result<Exit> {
    let session = |console| Session::open(&global, console, built_in, false);
    match command {
        Command::List(args) => list::components(session(console)?, &global, &args),
        Command::Packs => list::packs(Session::open(&global, console, built_in, true)?, &global),
        Command::Show(args) => show::show(session(console)?, &global, &args),
        Command::Run(args) => run::run(session(console)?, &global, &args),
        Command::Bench(args) => bench::bench(session(console)?, &global, &args),
        Command::Experiment(Experiment::Build(args)) => experiment::build(session(console)?, &args),
        Command::Experiment(Experiment::Run(args)) => {
            experiment::run(session(console)?, &global, &args)
        }
        Command::Society(Society::Run(args)) => society::run(session(console)?, &global, &args),
        Command::Society(Society::Show(args)) => society::show(console, &args),
        Command::Report(args) => report::report(console, &args),
        Command::Export(args) => export::export(session(console)?, &global, &args),
        Command::Serve(args) => serve::serve(session(console)?, &global, &args),
        Command::Mcp(args) => mcp::mcp(session(console)?, &global, &args),
        Command::Gui(args) => gui::gui(session(console)?, &global, built_in, *args),
        Command::Play(args) => play::play(session(console)?, &global, &args),
        Command::Check(args) => check::check(global.clone(), console, built_in, &args),
        Command::Judge(args) => judge::judge(session(console)?, &global, &args),
        Command::Replay(args) => replay::replay(session(console)?, &global, &args),
        Command::New(args) => new::new(console, &args),
        Command::Install(args) => install::install(console, &global, built_in, &args),
        Command::Completions { shell } => completions::completions(console, shell),
    }
}
