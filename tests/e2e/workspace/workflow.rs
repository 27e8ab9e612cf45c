//! Workflow runs.

use std::env::consts::DLL_SUFFIX;
use std::fs;

use serde_json::json;

use super::{Site, drop_in, fields};
use crate::doors::client::Server;
use crate::support::assert_mentions;

#[test]
fn a_run_keeps_its_request_design_and_report_beyond_the_server() {
    let mut site = Site::furnished();
    let id = site.start_run();
    let designed = site.post("workflow/runs", json!({"run_id": id, "design_spec": {"tools": 3}}));
    assert_eq!(
        fields(&designed, "status stage validation_report"),
        json!(["active", "design", null])
    );

    let module =
        json!({"module_path": format!("custom/envs/env{DLL_SUFFIX}"), "class_name": "EnvTemplate"});
    let report = site.post(&format!("workflow/runs/{id}/validate"), module);
    assert_eq!(fields(&report, "success errors"), json!([true, []]));
    assert_eq!(report["test_reports"][0]["success"], true);
    assert_eq!(
        fields(&report["registry"], "registered visible_in_registry metadata_file"),
        json!([true, true, ".agentsociety/env_modules/envtemplate.json"])
    );

    site.server = Server::start(&site.sandbox, &["serve", "--workspace=work"]);
    let run = site.post("workflow/runs", json!({"run_id": id}));
    assert_eq!(
        fields(&run, "status stage class_name"),
        json!(["completed", "validate", "EnvTemplate"])
    );
    assert_eq!(run["request"]["user_request"], "a garden");
    assert_eq!(run["design_spec"]["tools"], 3);
    assert_mentions(&run["design_spec"]["as_built"]["tools"]["water"], &["Water the garden"]);
    let stored = site.record(&format!("custom_env_skill/runs/{id}/validation_report.json"));
    assert_eq!(run["validation_report"], stored);
    assert_eq!(stored["test_reports"], report["test_reports"]);
    let artifacts = run["artifacts"].as_object().unwrap();
    assert_eq!(artifacts.len(), 6);
    assert!(
        artifacts.values().all(|path| site
            .sandbox
            .path("work")
            .join(path.as_str().unwrap())
            .is_file())
    );
}

#[test]
fn a_failed_validation_says_why_in_the_report_and_the_state() {
    let site = Site::start(&[]);
    let pack = drop_in(&site.sandbox, "misfits", "work/custom/envs/misfits").replace("work/", "");
    let id = site.start_run();
    for (path, class, why) in [
        (&*pack, "ForgetfulEnv", "state is lost"),
        (&pack, "SoundEnw", "did you mean `SoundEnv`"),
        ("custom/envs/my_env.py", "SoundEnv", "is no pack"),
    ] {
        let body = json!({"module_path": path, "class_name": class});
        assert_eq!(site.post(&format!("workflow/runs/{id}/validate"), body)["success"], false);
        let record = |name| site.record(&format!("custom_env_skill/runs/{id}/{name}.json"));
        assert_mentions(&record("validation_report")["errors"], &[why]);
        assert_mentions(&record("run_state"), &[r#""status":"failed""#, why]);
    }
}

#[test]
fn an_unknown_run_is_404_and_a_damaged_one_is_left_as_it_is() {
    let site = Site::start(&[]);
    let module = json!({"module_path": "custom/envs/env", "class_name": "EnvTemplate"});
    assert_eq!(site.send("workflow/runs/0123456789ab/validate", module).status, 404);
    assert_eq!(site.send("workflow/runs", json!({"run_id": "../../custom"})).status, 404);

    let id = site.start_run();
    let state = format!("work/.agentsociety/custom_env_skill/runs/{id}/run_state.json");
    for text in ["{", r#"{"schema_version": 2}"#] {
        let state = site.sandbox.write(&state, text);
        let response = site.send("workflow/runs", json!({"run_id": id}));
        assert_eq!(response.status, 500);
        assert_mentions(&response.body["detail"], &["run_state.json"]);
        assert_eq!(fs::read_to_string(state).unwrap(), text);
    }
}
