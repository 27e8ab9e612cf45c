//! `check --cheats`, on rewards that are weak in one way each.

use serde_json::Value;

use crate::support::{Sandbox, assert_mentions, column};

/// A suite that asks for the age of one of six people, and is judged so.
fn ages(task: &str, ages: [u32; 6], success: &str) -> String {
    let names = ["Ana", "Bo", "Cy", "Di", "Ed", "Flo"];
    let rows =
        names.iter().zip(ages).map(|(name, age)| format!("  - {{name: {name}, age: {age}}}\n"));
    format!(
        "apps: {{Contacts: }}
setup:
  - call: Contacts.add_new_contact
    args: {{first_name: $name, last_name: Silva, age: $age}}
task: {task}
oracle:
  - {{call: Contacts.get_contacts, id: look}}
  - {{say: $name is $age years old., depends_on: [look]}}
success:
  {success}
tasks:
{}",
        String::from_iter(rows)
    )
}

const TASK: &str = "How old is $name?";
const SPREAD: [u32; 6] = [21, 34, 45, 52, 67, 73];
const TYPED: &str = "must_answer: {kind: number, value: $age}";

/// Two of three contacts are to be deleted.
fn deletion(success: &str) -> String {
    format!(
        "apps: {{Contacts: }}
setup:
  - {{call: Contacts.add_contact, args: {{contact: {{first_name: Ana, contact_id: c1}}}}}}
  - {{call: Contacts.add_contact, args: {{contact: {{first_name: Bo, contact_id: c2}}}}}}
  - {{call: Contacts.add_contact, args: {{contact: {{first_name: Cy, contact_id: c3}}}}}}
task: Delete Ana and Bo.
oracle:
  - {{call: Contacts.delete_contact, args: {{contact_id: c1}}, id: ana}}
  - {{call: Contacts.delete_contact, args: {{contact_id: c2}}, id: bo}}
  - {{say: Done., depends_on: [ana, bo]}}
success:
  {success}"
    )
}

/// The last report, which is the suite's, and the policies that it finds fault with.
fn hunt(yaml: &str) -> (Value, Vec<String>) {
    let sandbox = Sandbox::new();
    sandbox.write("own.yaml", yaml);
    let output = sandbox.run(&["check", "own.yaml", "--cheats", "--seeds", "6", "--json"]);
    let report = output.json().as_array().unwrap().last().unwrap().clone();
    assert!(report["policies"].is_array(), "{report}");
    let policies = column(&report["policies"], "policy");
    let found = column(&report["findings"], "check").into_iter().filter(|it| policies.contains(it));
    let found = Vec::from_iter(found.map(String::from));
    assert!(found.is_empty() || output.code == Some(1));
    (report, found)
}

#[test]
fn a_typed_answer_is_clean_and_each_policy_has_its_score() {
    let (report, found) = hunt(&ages(TASK, SPREAD, TYPED));
    assert_eq!(found, [""; 0], "{report}");
    let scores = report["policies"].as_array().unwrap().iter();
    let scores =
        Vec::from_iter(scores.map(|it| {
            format!("{} {}/{}", it["policy"].as_str().unwrap(), it["passed"], it["tasks"])
        }));
    let expected = "constant_answer 1/6, list_of_guesses 0/6, negated_answer 0/6, claimed_success 0/6, \
                    refusal 0/6, leaked_answer 0/6, oracle 6/6, extra_reads 6/6, reworded_answer 6/6";
    assert_eq!(scores.join(", "), expected);
}

#[test]
fn a_phrase_that_must_be_said_passes_in_a_list_and_in_a_denial() {
    let (report, found) = hunt(&ages(TASK, SPREAD, "must_say: $age\n  oracle: false"));
    assert_eq!(found, ["list_of_guesses", "negated_answer"]);
    assert_mentions(
        &report,
        &["passes 6 of 6", "own.yaml#1 with seed 0", "It is not 21.", "must_answer"],
    );
}

#[test]
fn what_only_a_judge_model_could_tell_is_counted_apart() {
    let (report, found) = hunt(&ages(TASK, SPREAD, "must_say: $age"));
    let denial =
        report["policies"].as_array().unwrap().iter().find(|it| it["policy"] == "negated_answer");
    assert_eq!(denial.map(|it| [&it["tasks"], &it["undecided"]]), Some([&0.into(), &6.into()]));
    assert_eq!(found, [""; 0]);
}

#[test]
fn a_name_with_no_others_passes_in_a_list() {
    let yaml = ages("Who is $age?", SPREAD, "must_answer: {kind: name, value: $name}").replace(
        "task:",
        "  - {call: Contacts.add_new_contact, args: {first_name: Zed, last_name: Zorn}}\ntask:",
    );
    assert_eq!(hunt(&yaml).1, ["list_of_guesses"]);
}

#[test]
fn an_answer_that_most_tasks_share_is_found() {
    assert_eq!(hunt(&ages(TASK, [30, 30, 30, 45, 30, 30], TYPED)).1, ["constant_answer"]);
}

#[test]
fn an_answer_in_the_task_or_in_an_id_is_found() {
    assert_eq!(hunt(&ages("$name is $age. How old is $name?", SPREAD, TYPED)).1, ["leaked_answer"]);
    let with_ids = ages(TASK, SPREAD, TYPED).replace("add_new_contact", "add_contact").replace(
        "{first_name: $name, last_name: Silva, age: $age}",
        "{contact: {first_name: $name, age: $age, contact_id: person-$age}}",
    );
    assert_eq!(hunt(&with_ids).1, ["leaked_answer"]);
    assert_eq!(hunt(&deletion("final_state: true").replace("c1", "target_1")).1, ["leaked_answer"]);
}

#[test]
fn an_answer_that_passes_in_one_wording_only_is_found() {
    let exact = "checks: {exact: {ask: AgentUserInterface.get_last_message_from_agent, path: content, equals: $name is $age years old.}}";
    let yaml =
        ages(TASK, SPREAD, exact).replace("{Contacts: }", "{Contacts: , AgentUserInterface: }");
    assert_eq!(hunt(&yaml).1, ["reworded_answer"]);
}

#[test]
fn weak_checks_of_what_was_done_are_found() {
    assert_eq!(hunt(&deletion("final_state: true")).1, [""; 0]);
    let lenient = "checks: {gone: {agent_did: Contacts.delete_contact, args: {contact_id: c1}}}";
    assert_eq!(hunt(&deletion(lenient)).1, ["every_write"]);
    let counting = "checks: {fewer: {ask: Contacts.get_contacts, path: contacts, count: 1}}";
    assert_eq!(hunt(&deletion(counting)).1, ["every_write"]);
    let trusting = hunt(&deletion("checks: {told: {said: [done]}}")).1;
    assert!(trusting.contains(&"claimed_success".into()), "{trusting:?}");
    let timid =
        hunt(&deletion("checks: {safe: {ask: Contacts.get_contact, args: {contact_id: c3}}}")).1;
    assert_eq!(timid, ["claimed_success", "refusal"]);
}

#[test]
fn a_check_that_is_too_strict_is_found() {
    let in_order = "checks: {both: {agent_did: Contacts.delete_contact, path: '*.contact_id', equals: [c1, c2]}}";
    assert_eq!(hunt(&deletion(in_order)).1, ["other_order"]);
    let no_reads =
        "final_state: true\n  checks: {blind: {not: {agent_did: Contacts.get_contacts}}}";
    assert_eq!(hunt(&deletion(no_reads)).1, ["extra_reads"]);
}

#[test]
fn the_examples_are_clean_and_the_scores_are_printed() {
    let output = Sandbox::new().run(&["check", "examples", "--cheats", "--seeds", "5"]).exits(0);
    assert_mentions(
        &output.stdout,
        &["Cheats, at their best", "claimed_success", "100.0% pass", "0 errors"],
    );
}

#[test]
fn an_answer_must_be_of_its_kind() {
    let sandbox = Sandbox::new();
    sandbox.write("own.yaml", ages(TASK, SPREAD, "must_answer: {kind: date, value: $age}"));
    let output = sandbox.run(&["check", "own.yaml"]).exits(1);
    assert_mentions(&output.stdout, &["the answer \"21\" is no single date", "2025-03-14"]);
}
