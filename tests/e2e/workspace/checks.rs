//! `check` finds each fault that is planted in the `misfits` pack, and no other.

use serde_json::{Value, json};

use super::drop_in;
use crate::support::{Sandbox, assert_mentions, column};

/// A module, and its one finding: severity, check, and words of its message or cure.
const PLANTED: [(&str, &str, &str, &str); 10] = [
    ("PanickyEnv", "error", "tool_write", "index out of bounds"),
    ("CrashingEnv", "error", "step", "crashed"),
    ("ForgetfulEnv", "error", "state", "`skip`"),
    ("FickleEnv", "error", "determinism", "differ"),
    ("DemandingEnv", "error", "instantiation", "`size` must be set"),
    ("ToollessEnv", "error", "registered_tools", "no tool for agents"),
    ("ForgetfulAgent", "error", "state", "`skip`"),
    ("DependentAgent", "error", "method_step", "NEEDS_MODEL"),
    ("PickyAgent", "warning", "method_step", "when the model replies"),
    ("DemandingAgent", "error", "instantiation", "missing field `count`"),
];

fn check(sandbox: &Sandbox, args: &[&str], code: i32) -> Value {
    sandbox.run(&[&["check", "--json"], args].concat()).exits(code).json()
}

#[test]
fn each_planted_fault_is_the_one_finding_of_its_module() {
    let sandbox = Sandbox::new();
    drop_in(&sandbox, "misfits", "custom/envs/misfits");
    let mut reports = check(&sandbox, &[], 1).as_array().unwrap().clone();
    for (module, severity, check, words) in PLANTED {
        let report = reports.iter().position(|report| report["scenario"] == module).unwrap();
        let report = reports.remove(report);
        let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
        assert_eq!([&finding["severity"], &finding["check"]], [severity, check], "{report}");
        assert_mentions(&format!("{} {}", finding["message"], finding["cure"]), &[words]);
    }
    let sound = ["SoundEnv", "SoundAgent"];
    assert_eq!(reports, sound.map(|id| json!({"scenario": id, "ok": true, "findings": []})));
}

#[test]
fn a_module_that_hangs_is_a_finding() {
    let sandbox = Sandbox::new();
    sandbox.add_pack("misfits");
    sandbox.write("hang", "");
    let reports = check(&sandbox, &["CrashingEnv", "--timeout=2"], 1);
    assert_mentions(&reports[0]["findings"], &["did not end within 2 seconds", "--timeout"]);
}

/// `CommonerAgent` passes only if it is given the pool that it calls.
#[test]
fn every_bundled_module_is_clean() {
    let sandbox = Sandbox::new();
    let residents = sandbox.run(&["list", "resident", "--json"]).json();
    let agents = column(&residents, "id");
    assert!(agents.contains(&"CommonerAgent"));
    check(&sandbox, &[&["--strict"], &agents[..]].concat(), 0);
    let printed = sandbox.run(&["check", "--strict", "SimpleEnv", "AdvancedEnv"]).exits(0).stdout;
    assert_mentions(&printed, &["2 modules checked: 0 errors"]);
}

#[test]
fn a_pack_must_hold_what_its_folder_promises() {
    let sandbox = Sandbox::new();
    drop_in(&sandbox, "env_template", "work/custom/agents/garden");
    drop_in(&sandbox, "misfits", "work/custom/agents/examples/skipped");
    sandbox.write(".env", "WORKSPACE_PATH=work\r\n");
    let reports = check(&sandbox, &[], 1);
    assert_mentions(&reports[0], &["garden", "registers no agent"]);
    assert_eq!(reports[1], json!({"scenario": "EnvTemplate", "ok": true, "findings": []}));
    assert_eq!(reports[2], Value::Null);
}
