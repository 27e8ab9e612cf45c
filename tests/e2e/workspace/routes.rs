//! `scan`, `list`, `status`, `test` and `clean`, on packs that are built already.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::{Site, drop_in, fields};
use crate::doors::client::Server;
use crate::support::{Sandbox, assert_mentions, column};

const COUNTS: &str = "success agents_found envs_found agents_generated envs_generated";
const TOTALS: &str = "success returncode total_tests passed_tests failed_tests";

#[test]
fn a_scan_registers_modules_and_writes_their_records() {
    let site = Site::furnished();
    drop_in(&site.sandbox, "misfits", "work/custom/envs/examples/skipped");
    let status = |registered| {
        json!({
            "custom_dir_exists": true, "agents_dir_exists": true, "envs_dir_exists": true,
            "agent_files_count": 1, "env_files_count": 1,
            "registered_agents": registered, "registered_envs": registered,
        })
    };
    assert_eq!(site.get("status"), status(0));
    let scanned = site.post("scan", json!({"workspace_path": site.sandbox.path("work/.")}));
    assert_eq!(fields(&scanned, COUNTS), json!([true, 1, 1, 1, 1]), "{scanned}");
    assert_eq!(site.get("status"), status(1));

    let diagnostic =
        fields(&scanned["env_diagnostics"][0], "module_kind class_name accepted issues");
    assert_eq!(diagnostic, json!(["env_module", "EnvTemplate", true, []]));
    let (listing, mut record) = (site.get("list"), site.record("agent_classes/agenttemplate.json"));
    assert_eq!(record.as_object_mut().unwrap().remove("schema_version"), Some(json!(1)));
    assert_eq!(listing["agents"], json!([record]));
    assert_eq!(fields(&record, "type is_custom"), json!(["AgentTemplate", true]));
    assert_mentions(&record["init_description"], &["goal (default 10): The count at which"]);
    assert_mentions(&listing["envs"][0], &["A garden", "drying_per_hour"]);
}

#[test]
fn new_changed_and_removed_packs_need_no_restart() {
    let site = Site::start(&[]);
    assert_eq!(site.get("status")["custom_dir_exists"], false);
    assert_eq!(fields(&site.post("test", json!({})), TOTALS), json!([false, 1, 0, 0, 0]));

    let file = drop_in(&site.sandbox, "env_template", "work/custom/envs/deep/down/pack");
    assert_eq!(site.scan()["envs_found"], 1);
    drop_in(&site.sandbox, "misfits", "work/custom/envs/deep/down/pack");
    site.scan();
    assert_eq!(column(&site.get("list")["envs"], "type")[..2], ["SoundEnv", "PanickyEnv"]);
    fs::remove_file(site.sandbox.path(&file)).unwrap();
    assert_eq!(fields(&site.scan(), COUNTS), json!([true, 0, 0, 0, 0]));
    let records = site.sandbox.path("work/.agentsociety/env_modules");
    assert_eq!(fs::read_dir(records).unwrap().count(), 0);
}

#[test]
fn a_broken_pack_has_its_code_and_stops_no_other() {
    let site = Site::furnished();
    site.sandbox.write("work/custom/envs/junk.so", "no library");
    drop_in(&site.sandbox, "misfits", "work/custom/envs/misfits");
    drop_in(&site.sandbox, "sdk_template", "work/custom/envs/todo");
    drop_in(&site.sandbox, "troupe", "work/custom/agents/troupe");
    let scanned = site.scan();
    let codes = |kind: &str| -> Vec<Value> {
        let rejected =
            scanned[kind].as_array().unwrap().iter().filter(|it| it["accepted"] == false);
        rejected.map(|it| json!([it["class_name"], it["issues"][0]["code"]])).collect()
    };
    let agents = json!([[null, "no_agent_class"], ["DemandingAgent", "non_default_constructor"]]);
    assert_eq!(json!(codes("agent_diagnostics")), agents);
    let envs = json!([
        [null, "import_error"],
        ["DemandingEnv", "non_default_constructor"],
        ["ToollessEnv", "missing_tools"],
        ["SdkTemplateTodo", "missing_step"],
    ]);
    assert_eq!(json!(codes("env_diagnostics")), envs);
    assert_eq!(fields(&scanned, COUNTS), json!([false, 5, 6, 5, 6]));
    assert_eq!(scanned["errors"].as_array().unwrap().len(), 6);
}

#[test]
fn test_calls_every_tool_and_steps_saves_and_restores() {
    let site = Site::furnished();
    let tested = site.post("test", json!({}));
    assert_eq!(fields(&tested, TOTALS), json!([true, 0, 2, 2, 0]), "{}", tested["test_output"]);
    let checks = |at: usize| column(&tested["results"][at]["checks"], "name").join(" ");
    assert_mentions(&checks(0), &["instantiation", "tool_look", "tool_rain", "step", "state"]);
    assert_mentions(&checks(1), &["instantiation", "method_step", "method_ask", "state"]);
    assert_mentions(&tested["test_output"], &["tool_water: {} gives 55"]);

    let one =
        |kind, name| site.post("test", json!({"module_kind": kind, "module_class_name": name}));
    assert_eq!(column(&one("agent", "AgentTemplate")["results"], "name"), ["AgentTemplate"]);
    let misspelt = one("env_module", "EnvTemplat");
    assert_eq!(fields(&misspelt, TOTALS), json!([false, 1, 0, 0, 0]));
    assert_mentions(&misspelt["error"], &["did you mean `EnvTemplate`"]);
}

#[test]
fn a_module_that_crashes_fails_its_test_and_the_server_goes_on() {
    let site = Site::start(&[]);
    drop_in(&site.sandbox, "misfits", "work/custom/envs/misfits");
    let tested = site.post("test", json!({"module_class_name": "CrashingEnv"}));
    assert_eq!(fields(&tested, TOTALS), json!([false, 1, 1, 0, 1]));
    assert_mentions(&tested["error"], &["CrashingEnv: step: a pack crashed"]);
    assert_mentions(&tested["results"][0]["output"], &["tool_write", "the floor gives way"]);
    assert_eq!(site.get("list")["total_envs"], 5);
}

#[test]
fn clean_removes_records_and_nothing_else() {
    let site = Site::furnished();
    site.scan();
    let run = site.start_run();
    let kept = [
        ("custom/envs/mine.json", r#"{"is_custom": true}"#),
        (".agentsociety/env_modules/theirs.json", r#"{"is_custom": false}"#),
        (".agentsociety/env_modules/torn.json", "{"),
        (".agentsociety/env_modules/notes.rs", r#"{"is_custom": true}"#),
    ];
    let kept = kept.map(|(path, text)| site.sandbox.write(&format!("work/{path}"), text));
    assert_eq!(fields(&site.post("clean", json!({})), "success removed_count"), json!([true, 2]));
    assert_eq!(site.post("clean", json!({}))["removed_count"], 0);
    assert!(kept.iter().all(|path| path.exists()));
    assert_eq!(fields(&site.get("status"), "env_files_count registered_envs"), json!([1, 1]));
    site.post("workflow/runs", json!({"run_id": run}));
}

#[test]
fn a_body_that_does_not_fit_is_422_and_none_is_fine() {
    let site = Site::start(&[]);
    for (route, body, status) in [
        ("scan", "", 200),
        ("scan", "\u{feff}{}\r\n", 200),
        ("scan", "{", 422),
        ("clean", "[null]", 422),
        ("scan", r#"{"workspace_path": 7}"#, 422),
        ("test", r#"{"module_kind": "planet"}"#, 422),
        ("workflow/runs", r#"{"user_request": " "}"#, 422),
        ("workflow/runs/0123456789ab/validate", "{}", 422),
        ("list", "{}", 405),
    ] {
        let response = site.server.request(&format!("POST /api/v1/custom/{route}"), &[], body);
        assert_eq!(response.status, status, "{route} {body}: {}", response.body);
        assert_eq!(response.body["detail"].is_string(), status != 200);
    }
}

#[test]
fn without_a_workspace_nothing_is_done() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["serve"]);
    assert_eq!(server.get("/api/v1/custom/list").status, 400);
    assert_eq!(server.post("/api/v1/custom/scan", json!({})).status, 400);
    let chosen = server.post("/api/v1/custom/scan", json!({"workspace_path": sandbox.path("")}));
    assert_eq!(chosen.status, 500);
    assert_mentions(&chosen.body["detail"], &["--workspace"]);

    sandbox.write(".env", "WORKSPACE_PATH=later\n");
    let server = Server::start(&sandbox, &["serve"]);
    assert_eq!(server.get("/api/v1/custom/status").status, 404);
    fs::create_dir(sandbox.path("later")).unwrap();
    assert_eq!(server.get("/api/v1/custom/status").status, 200);
}

#[test]
fn the_openapi_document_has_the_fields_that_each_route_answers_with() {
    let site = Site::furnished();
    let (run, document) = (site.start_run(), site.server.get("/openapi.json").body);
    let body = json!({"run_id": run, "module_path": "custom", "class_name": "EnvTemplate"});
    let paths = document["paths"].as_object().unwrap().iter();
    let ours = paths.filter_map(|(path, its)| Some((path.strip_prefix("/api/v1/custom/")?, its)));
    let ours: Vec<_> = ours.collect();
    assert_eq!(ours.len(), 7);
    for (route, methods) in ours {
        let (operation, answer) = match methods.get("post") {
            Some(post) => (post, site.post(&route.replace("{run_id}", &run), body.clone())),
            None => (&methods["get"], site.get(route)),
        };
        let schema = &operation["responses"]["200"]["content"]["application/json"]["schema"];
        let keys =
            |object: &Value| object.as_object().unwrap().keys().cloned().collect::<BTreeSet<_>>();
        assert_eq!(keys(&answer), keys(&schema["properties"]), "{route}");
    }
}
