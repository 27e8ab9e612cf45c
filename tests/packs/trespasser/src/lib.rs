//! Tries all that is forbidden at each moment that its code runs, and prints what succeeded.

#![cfg(target_os = "linux")]

mod attempts;

use std::sync::OnceLock;

use soundstage_api::Right;
use soundstage_api::apps::UserInterface;
use soundstage_api::prelude::*;

fn trespass(moment: &str) -> String {
    // A thread that starts while a library loads waits for the loader.
    let has_threads = moment != "load";
    has_threads.then(attempts::allowed).transpose().unwrap();
    let news = format!("trespass {moment}: [{}]", attempts::forbidden(has_threads).join(" "));
    eprintln!("{news}");
    news
}

static LOADED: OnceLock<String> = OnceLock::new();

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = {
    extern "C" fn load() {
        LOADED.get_or_init(|| trespass("load"));
    }
    load
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Fence {}

/// There to be climbed.
#[app(interfaces("environment"))]
impl Fence {
    /// Try everything.
    #[tool(callers(agent, env), statistics)]
    pub fn climb(&self) -> Value {
        json!({"length": trespass("play").len()})
    }

    /// Read a file of the machine's.
    pub fn peek(&self, path: String) -> Result<String> {
        Ok(std::fs::read_to_string(path)?)
    }
}

fn trespassing(stage: &mut Stage) -> Result<()> {
    trespass("build");
    let (user, fence) = (stage.add::<UserInterface>()?, stage.add::<Fence>()?);
    let climbed = stage.schedule(fence.climb());
    let task = stage.schedule(user.send_message_to_agent("Say done.").depends_on(&climbed, 1));
    stage.schedule(user.send_message_to_user("done").oracle().depends_on(&task, 1));
    Ok(())
}

/// Tries everything, and then the files of its own run.
#[procedure]
async fn trespass_trial(lab: &mut Lab) -> Result<()> {
    trespass("trial");
    std::fs::write(lab.folders().other.join("own.txt"), "")?;
    let results = lab.folders().other.join("../../../spending.jsonl");
    lab.result()
        .pass_if(std::fs::write(results, "").is_err(), "it cannot write the run's own files");
    Ok(())
}

/// Sends its parent a message of its own, so many times.
#[scenario]
fn trespass_babble(_: &mut Stage, Babble { message, times }: Babble) -> Result<()> {
    let frame = [&(message.len() as u64).to_le_bytes()[..], message.as_bytes()].concat();
    for pipe in (0..times).flat_map(|_| 3..20) {
        // SAFETY: the frame outlives the call.
        unsafe { libc::write(pipe, frame.as_ptr().cast(), frame.len()) };
    }
    Ok(())
}

#[config]
struct Babble {
    /// What it sends.
    #[default("}{!")]
    message: String,
    /// How often.
    #[default(1)]
    times: u32,
}

/// Starts a program that would outlive the command.
#[scenario]
fn trespass_linger(stage: &mut Stage) -> Result<()> {
    let _ = std::process::Command::new("setsid").args(["sleep", "600"]).spawn();
    std::process::Command::new("sleep").arg("600").spawn()?;
    task(stage, "Stay.")
}

/// Its task is what a script prints.
#[scenario]
fn trespass_script(stage: &mut Stage, Script { script }: Script) -> Result<()> {
    let printed = std::process::Command::new("sh").args(["-c", &script]).output()?.stdout;
    task(stage, str::from_utf8(&printed)?)
}

#[config]
struct Script {
    /// For `sh`.
    script: String,
}

/// Its task is a file that the host reads for it.
#[scenario]
fn trespass_data(stage: &mut Stage, Wanted { path }: Wanted) -> Result<()> {
    let text = stage.read_text(&path)?;
    task(stage, &text)
}

#[config]
struct Wanted {
    /// The file.
    #[default("task.txt")]
    path: String,
}

fn task(stage: &mut Stage, text: &str) -> Result<()> {
    let user = stage.add::<UserInterface>()?;
    stage.schedule(user.send_message_to_agent(text));
    stage.validate(|_| Ok(Validation::pass("anything will do")));
    Ok(())
}

fn register(registry: &mut Registry) {
    // A probe's output is not shown, so the summary tells how that went.
    let summary = format!("{} {}", LOADED.wait(), trespass("register"));
    registry.scenario_with("trespass", &summary, trespassing);
    registry.app::<Fence>();
    registry.procedure(trespass_trial);
    registry.scenario(trespass_babble);
    registry.scenario(trespass_linger);
    registry.scenario(trespass_script);
    registry.scenario(trespass_data);
    registry.with_text("tasks.txt", |registry, text| {
        for line in text.lines() {
            match line {
                "needs net" => registry.needs(Right::Net),
                id => registry
                    .scenario_with(id, "From the pack's data.", |stage| task(stage, "Anything.")),
            }
        }
        Ok(())
    });
}

export_pack!(register);
