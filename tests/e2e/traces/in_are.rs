//! ARE itself loads our exports, and its judge passes the right ones.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::story::{self, FILE};
use crate::support::{Output, ROOT, shared};

const ARE: &str = "meta-agents-research-environments==1.2.0";
/// ARE refuses a trace whose events call an app that it does not ship.
const UNKNOWN_TO_ARE: [&str; 2] = ["Library", "UserConversation"];
/// Its loader leaves out the first, and adds the second itself.
const NOT_LOADED: [&str; 2] = ["Reminders", "SystemApp"];
const FAMILIES: [&str; 3] = ["life_add_contact", "life_forward_email", "life_which_person"];
const REFERENCE_SCENARIOS: [&str; 6] = [
    "execution_091",
    "execution_111",
    "execution_206",
    "adaptability_better_flat_1",
    "ambiguity_namesakes_1",
    "time_two_nudges_1",
];

/// `SOUNDSTAGE_ARE_PYTHON`, else the interpreter of an environment that is made once.
fn python() -> PathBuf {
    env::var_os("SOUNDSTAGE_ARE_PYTHON").map(PathBuf::from).unwrap_or_else(|| {
        let venv = Path::new(env!("CARGO_TARGET_TMPDIR")).join("are");
        let python = venv.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
        if !python.exists() {
            Output::of(Command::new("python3").args(["-m", "venv"]).arg(&venv)).exits(0);
        }
        Output::of(Command::new(&python).args(["-m", "pip", "install", "--quiet", ARE])).exits(0);
        python
    })
}

fn each(list: &Value, key: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

fn sorted(mut ids: Vec<Value>) -> Value {
    ids.sort_by_key(Value::to_string);
    ids.into()
}

#[test]
#[ignore = "installs ARE from PyPI"]
fn are_loads_our_exports_and_passes_the_right_runs() {
    let sandbox = story::sandbox();
    // With each export, what ARE's judge must say. It needs a contact for the user, which the examples lack.
    let mut exports: Vec<(String, Option<bool>)> = Vec::new();
    let mut export_oracle = |scenario: &str, verdict: Option<bool>| {
        let name = format!("{}{}.json", verdict.map_or("", |_| "judged"), exports.len());
        sandbox.run(&["run", scenario, "--oracle", "--export", &name]).exits(0);
        exports.push((name, verdict));
    };
    story::bundled(&sandbox).iter().for_each(|scenario| export_oracle(scenario, None));
    FAMILIES.iter().for_each(|family| export_oracle(family, Some(true)));
    if let Some(folder) = shared("scenarios/scenarios") {
        for name in REFERENCE_SCENARIOS {
            export_oracle(folder.join(format!("{name}.json.gz")).to_str().unwrap(), Some(true));
        }
    }

    let mut lines = story::first_turn();
    lines[1] = story::with(story::book(), "description", "");
    let right = story::whole_run(&sandbox, lines);
    for (name, lines, verdict) in
        [("judged_right.json", &right[..], true), ("judged_wrong.json", &right[1..], false)]
    {
        sandbox.play(&[FILE, "--export", name], lines);
        exports.push((name.into(), Some(verdict)));
    }

    let mut script = Command::new(python());
    script.arg(Path::new(ROOT).join("tests/e2e/traces/load_in_are.py"));
    script.args(exports.iter().map(|(name, _)| name)).current_dir(sandbox.path(""));
    Output::of(&mut script).exits(0);

    let reports = story::load(&sandbox, "report.json");
    for (name, verdict) in exports {
        let (trace, report) = (story::load(&sandbox, &name), &reports[&name]);
        let id = &trace["metadata"]["definition"]["scenario_id"];
        let mut apps = each(&trace["apps"], "name");
        if apps.iter().any(|app| UNKNOWN_TO_ARE.contains(&app.as_str().unwrap())) {
            continue;
        }
        apps.retain(|app| !NOT_LOADED.contains(&app.as_str().unwrap()));
        assert_eq!(report["apps"], json!(apps), "{id}: {report}");
        assert_eq!(report["events"], sorted(each(&trace["events"], "event_id")), "{id}");
        assert_eq!(
            report["completed"],
            json!(each(&trace["completed_events"], "event_id")),
            "{id}"
        );
        assert_eq!(report["passes"], json!(verdict), "{id}: {report}");
    }
}
