//! Calls recorded against ARE's own apps. The recordings are not part of this repository; without
//! them these tests pass with a note.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Map, Value, json};
use soundstage_api::Bytes;

use super::expectation::Bindings;
use super::session::{Session, World, file_tree};

const FILE_APPS: [&str; 3] = ["SandboxLocalFileSystem", "Files", "VirtualFileSystem"];

fn recordings() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/apps");
    if !folder.is_dir() {
        eprintln!("skipped: there are no recordings in {}", folder.display());
        return None;
    }
    Some(folder)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
fn every_recorded_case_plays_alike() {
    let Some(folder) = recordings() else { return };
    let (mut cases, mut failures) = (0, Vec::new());
    for file in fs::read_dir(folder.join("calls")).unwrap() {
        for line in fs::read_to_string(file.unwrap().path()).unwrap().lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            cases += 1;
            failures.extend(play(&case).err().map(|fault| format!("{} {fault}", case["id"])));
        }
    }
    assert!(cases > 0);
    assert!(failures.is_empty(), "{} of {cases} differ:\n{}", failures.len(), failures.join("\n"));
}

fn play(case: &Value) -> Result<(), String> {
    let (class, start) = (text(&case["class"]), case["start_time"].as_f64().unwrap());
    let file_app = if FILE_APPS.contains(&class) { class } else { FILE_APPS[0] };
    let mut world = World::starting_at(start).app(class, case["state"].clone());
    if let Some(files) = case["files"].as_object() {
        let mut paths = Vec::new();
        for (path, content) in files {
            paths.push(format!("{path}{}", if content.is_null() { "/" } else { "" }));
            if let Some(base64) = content.as_str() {
                world = world.supply(path, &Bytes::from_base64(base64).unwrap());
            }
        }
        if file_app != class {
            let paths: Vec<_> = paths.iter().map(String::as_str).collect();
            world = world.app(file_app, file_tree(&paths));
        }
    }

    let (mut session, mut ids) = (world.play(), Bindings::default());
    for (number, step) in items(&case["steps"]).iter().enumerate() {
        session.wait(start + step["at"].as_f64().unwrap() - session.time);
        take_step(&mut session, &mut ids, class, step)
            .and_then(|()| match step.get("ends_at") {
                Some(end) => ids.check(end, &json!(session.time - start)),
                None => Ok(()),
            })
            .map_err(|fault| format!("step {number}, {}({}){fault}", step["tool"], step["args"]))?;
    }
    ids.check(&case["final_state"], &session.state(class)).map_err(|at| format!("state{at}"))?;
    if let Some(expected) = case.get("final_files") {
        let actual = files_below(&mut session, file_app, "/").into();
        ids.check(expected, &actual).map_err(|at| format!("files{at}"))?;
    }
    Ok(())
}

fn take_step(
    session: &mut Session,
    ids: &mut Bindings,
    app: &str,
    step: &Value,
) -> Result<(), String> {
    let tool = format!("{app}__{}", text(&step["tool"]));
    match (session.try_call(&tool, ids.fill(&step["args"])), step.get("result")) {
        (Err(_), None) => Ok(()),
        (Err(error), Some(_)) => Err(format!(" failed: {error}")),
        (Ok(actual), None) => Err(format!(" should have failed, but gave {actual}")),
        (Ok(actual), Some(expected)) if step["unordered"] == true => {
            ids.check_unordered(expected, &actual)
        }
        (Ok(actual), Some(expected)) => ids.check(expected, &actual),
    }
}

/// From path to contents in base64, or to null for a folder.
fn files_below(session: &mut Session, app: &str, folder: &str) -> Map<String, Value> {
    let mut files = Map::new();
    let entries = session.call(&format!("{app}__ls"), json!({"path": folder, "detail": true}));
    for entry in items(&entries) {
        let path = text(&entry["name"]);
        if entry["type"] == "directory" {
            files.insert(path.into(), Value::Null);
            files.extend(files_below(session, app, path));
        } else {
            let mut content = session.call(&format!("{app}__cat"), json!({"path": path}));
            files.insert(path.into(), content["$bytes"].take());
        }
    }
    files
}

#[test]
fn every_class_has_the_recorded_tools() {
    let Some(folder) = recordings() else { return };
    let recorded: Value =
        serde_json::from_slice(&fs::read(folder.join("tools.json")).unwrap()).unwrap();
    for (class, recorded) in recorded["classes"].as_object().unwrap() {
        let mut show = Command::new(env!("CARGO_BIN_EXE_soundstage"));
        let shown = show.args(["show", class, "--json"]).output().unwrap();
        let shown: Value = serde_json::from_slice(&shown.stdout).unwrap();
        let (recorded, tools) = (items(&recorded["tools"]), items(&shown["tools"]));
        // ARE labels this class's tools as the agent's, and withholds them elsewhere.
        if class == "InternalContacts" {
            assert_eq!(count_for_agent(tools), 0);
            continue;
        }

        for expected in recorded {
            let place = format!("{class}.{}", expected["name"]);
            let tool = tools.iter().find(|tool| tool["name"] == expected["name"]);
            let tool = tool.unwrap_or_else(|| panic!("{place} is missing"));
            let outcome = Bindings::default().check(&recorded_outline(expected), &outline(tool));
            outcome.unwrap_or_else(|fault| panic!("{place}{fault}"));
        }
        assert_eq!(count_for_agent(tools), count_for_agent(recorded), "agent tools of {class}");
    }
}

fn count_for_agent(tools: &[Value]) -> usize {
    tools.iter().filter(|tool| items(&tool["callers"]).contains(&json!("agent"))).count()
}

fn recorded_outline(tool: &Value) -> Value {
    let callers = items(&tool["callers"]).iter().map(text);
    let parameter = |p: &Value| json!([p["name"], p["required"], p["default"]]);
    json!({
        "callers": sorted(callers.map(|caller| if caller == "data" { "setup" } else { caller })),
        "write": tool["operation"] == "write",
        "extra_args": tool["takes_extra_args"],
        "parameters": items(&tool["params"]).iter().map(parameter).collect::<Value>(),
    })
}

fn outline(tool: &Value) -> Value {
    let schema = &tool["parameters"];
    let parameters = schema["properties"].as_object().unwrap().iter().map(|(name, property)| {
        json!([name, items(&schema["required"]).contains(&json!(name)), property["default"]])
    });
    json!({
        "callers": sorted(items(&tool["callers"]).iter().map(text)),
        "write": tool["write"],
        "extra_args": schema["additionalProperties"],
        "parameters": parameters.collect::<Value>(),
    })
}

fn sorted<'a>(callers: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    callers.collect()
}
