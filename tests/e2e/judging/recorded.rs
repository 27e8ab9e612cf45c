//! Traces that ARE wrote: the reference runs, and real ones of Gaia2 and of a derived project.

use std::collections::HashMap;
use std::fs;

use serde_json::Value;

use crate::support::{Sandbox, assert_mentions, shared};

#[test]
fn every_reference_trace_gets_its_expected_verdict() {
    let Some(folder) = shared("scenarios") else { return };
    let traces = folder.join("traces");
    let rows = Sandbox::new().run(&["judge", "--json", traces.to_str().unwrap()]).exits(1).json();
    let rows: HashMap<_, _> =
        rows.as_array().unwrap().iter().map(|row| (row["trace"].as_str().unwrap(), row)).collect();

    let expectations = fs::read_to_string(folder.join("expected.jsonl")).unwrap();
    assert_eq!(rows.len(), expectations.lines().count());
    for line in expectations.lines() {
        let known: Value = serde_json::from_str(line).unwrap();
        let row = rows[folder.join(known["file"].as_str().unwrap()).to_str().unwrap()];
        let expected = match known.get("are_fault") {
            Some(_) => "pass",
            None => known["expected"].as_str().unwrap(),
        };
        assert_eq!(row["verdict"], expected, "{line}\n{row}");
        assert!(row["reasons"][0].is_string(), "{row}");
    }
}

#[test]
fn real_traces_are_shown_and_judge_says_what_they_lack() {
    let Some(folder) = shared("gaia2") else { return };
    let files = [
        ("gaia2_universe_23_iy0pbp_run_1", ["world is missing", "scenario_universe_23_iy0pbp"]),
        ("pare_add_missing_group_contacts_run_1", ["StatefulContactsApp", "HomeScreenSystemApp"]),
        ("pare_apartment_feature_comparison_query_run_4", ["StatefulApartmentApp", "no pack"]),
        ("pare_duplicate_order_cancellation_check_run_4", ["StatefulShoppingApp", "CONDITION"]),
    ];
    let sandbox = Sandbox::new();
    for (name, lacks) in files {
        let path = folder.join(format!("{name}.json.gz")).display().to_string();
        assert_mentions(&sandbox.run(&["show", &path]).exits(0).stdout, &lacks);
        let sheet = sandbox.run(&["show", &path, "--json"]).exits(0).json();
        assert!(sheet["events"][0]["id"].is_string(), "{name}");

        let row = &sandbox.run(&["judge", &path, "--json"]).exits(2).json()[0];
        assert_eq!(row["verdict"], "error");
        assert_mentions(&row["reasons"], &lacks);
    }
}
