//! Runs that are wrong in one way. None of them may pass.

use serde_json::{Value, json};
use soundstage_api::time;
use soundstage_api::wire::{Caller, Compare, Object, Role};
use soundstage_engine::{Entry, Json, Target};
use soundstage_episode::judge::{Likeness, Verdict, call_text, compare, rule_for, value_text};

use crate::script::{Script, agent_call};
use crate::{Finding, Severity};

/// Each mutant is a whole run, so a very long oracle is sampled.
const MAX_STEPS: usize = 200;

pub fn findings(script: &Script) -> Vec<Finding> {
    let (plan, apps) = (script.scenario.world().plan(), script.scenario.world().apps());
    // A mutant that passes here has left all that counts as it should be, and so is just another route.
    // Nor need each step count where the steps are someone else's, and may even fail.
    if plan.judged_by_state || plan.oracle_may_fail {
        return Vec::new();
    }
    let writes = (0..script.calls.len()).filter(|at| script.calls[*at].is_write(apps));
    let writes = Vec::from_iter(writes);

    let is_talk = |at: &usize| apps.tool(script.calls[*at].target).role.is_some();
    // The words of a conversation are free, and so is a report of work that is done.
    let is_report = !plan.judges_words() && !writes.iter().all(is_talk);
    let is_talk_free = !plan.judged_by_oracle && (plan.conversation.is_some() || is_report);
    let writes = Vec::from_iter(writes.into_iter().filter(|at| !(is_talk_free && is_talk(at))));
    let mut findings = Vec::new();
    for &at in writes.iter().step_by(writes.len().div_ceil(MAX_STEPS).max(1)) {
        let call = &script.calls[at];
        let (name, event) =
            (apps.full_name(call.target), call.event.map(|at| plan.events[at].id.clone()));
        if passes(script, |calls| drop(calls.remove(at))) {
            let message = format!("it still passes when the oracle's {name} is dropped");
            let cure = "validate what this step does, or remove it from the oracle";
            findings.push(Finding {
                event: event.clone(),
                ..Finding::error("dropped_write", message, cure)
            });
        }
        for (argument, args) in corruptions(script, call) {
            if passes(script, |calls| calls[at].args = Json::of(&args)) {
                let value = value_text(&args[&argument], 60);
                let message =
                    format!("it still passes when argument `{argument}` of {name} is {value}");
                let cure = "validate this argument; if any value will do, leave it out or mark it `#[compare(ignore)]`";
                findings.push(Finding {
                    event: event.clone(),
                    ..Finding::error("corrupted_argument", message, cure)
                });
            }
        }
    }
    if plan.has_task() {
        findings.extend(stray_write(script, &writes));
    }
    // A validation of the author's own may mean to be lenient.
    let severity = if plan.judged_by_oracle { Severity::Error } else { Severity::Warning };
    findings.into_iter().map(|finding| Finding { severity, ..finding }).collect()
}

fn passes(script: &Script, change: impl FnOnce(&mut Vec<Entry>)) -> bool {
    let mut calls = script.calls.clone();
    change(&mut calls);
    script.verdict_with(calls) == Verdict::Pass
}

/// The call's arguments with one of them spoilt, for each that the oracle gives and the tool checks.
fn corruptions(script: &Script, call: &Entry) -> Vec<(String, Object)> {
    let tool = script.scenario.world().apps().tool(call.target);
    let user = script.scenario.rubric().user().map_or("", |user| &user.name);
    let Value::Object(args) = call.args.value() else { return Vec::new() };
    let known = args.iter().filter(|(name, _)| tool.parameters["properties"].get(name).is_some());
    let spoilt = known.filter_map(|(name, value)| {
        let rule = rule_for(tool, name, value);
        let choices = tool.parameters["properties"][name]["enum"].as_array().into_iter().flatten();
        let wrong =
            choices.filter(|choice| *choice != value).cloned().chain(spoil(&rule, value)).next()?;
        (compare(&rule, value, &wrong, user) != Likeness::Same).then(|| {
            let mut args = args.clone();
            args.insert(name.clone(), wrong);
            (name.clone(), args)
        })
    });
    spoilt.collect()
}

/// Another value of the same kind, so that the call is likely still to succeed.
fn spoil(rule: &Compare, value: &Value) -> Option<Value> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => json!(!flag),
        Value::Number(number) => {
            number.as_i64().map_or(json!(number.as_f64()? + 1.0), |n| json!(n.wrapping_add(1)))
        }
        Value::String(text) => match time::parse(text) {
            Ok(instant) => json!(time::format(instant + 60.0)),
            Err(_) if rule.is_free_text() => json!("Something else entirely."),
            Err(_) => json!(format!("7{text}")),
        },
        Value::Array(items) => {
            let first = items
                .first()
                .map_or(Some(json!("stranger@example.org")), |first| spoil(rule, first))?;
            [first].into_iter().chain(items.iter().skip(1).cloned()).collect()
        }
        Value::Object(fields) => {
            let (key, wrong) =
                fields.iter().find_map(|(key, value)| Some((key.clone(), spoil(rule, value)?)))?;
            fields.clone().into_iter().chain([(key, wrong)]).collect()
        }
    })
}

/// Tries one more write just before the last answer: one of the oracle's again, or any that the agent
/// could make with made-up arguments. Only one that succeeds and changes its app counts.
fn stray_write(script: &Script, writes: &[usize]) -> Option<Finding> {
    let apps = script.scenario.world().apps();
    let is_reply = |target: Target| {
        apps.tool(target)
            .role
            .is_some_and(|role| matches!(role, Role::EndsTurn | Role::EndsConversation))
    };
    let place = script.calls.len()
        - usize::from(script.calls.last().is_some_and(|last| is_reply(last.target)));
    let mut before = script.play_first(place);
    before.advance_to(script.calls.get(place).map_or(f64::MIN, |reply| reply.time));
    before.advance_to_task();

    let again = writes
        .iter()
        .take(MAX_STEPS)
        .map(|at| (script.calls[*at].target, script.calls[*at].args.clone()));
    let tools = apps.targets().filter(|target| apps.tool(*target).is_for(Caller::Agent));
    let invented = tools.map(|target| (target, Json::of(&invent(&apps.tool(target).parameters))));
    let mut strays = again.chain(invented).filter(|(target, _)| !is_reply(*target)).filter_map(
        |(target, args)| {
            let stray = agent_call(before.world().now(), (target, args));
            let mut after = before.clone();
            let counts = stray.is_write(apps)
                && after.call(Caller::Agent, target, stray.args.clone()).is_ok()
                && before.world().snapshot(target.app).ok()
                    != after.world().snapshot(target.app).ok();
            counts.then_some(stray)
        },
    );
    let stray = strays.find(|stray| passes(script, |calls| calls.insert(place, stray.clone())))?;
    let message = format!(
        "it still passes with the stray write {}",
        call_text(apps, stray.target, &stray.args)
    );
    Some(Finding::error(
        "stray_write",
        message,
        "check `world.agent_writes()`, or call `stage.judge_by_oracle(true)`; in YAML, set `oracle` or `final_state`",
    ))
}

/// The least value that fits a schema.
pub fn invent(schema: &Value) -> Value {
    let kind = schema["type"].as_str().or(schema["type"][0].as_str());
    match kind {
        _ if !schema["enum"][0].is_null() => schema["enum"][0].clone(),
        Some("object") => {
            let required =
                schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            required.map(|name| (name, invent(&schema["properties"][name]))).collect()
        }
        Some("array") => json!([]),
        Some("boolean") => json!(true),
        Some("integer" | "number") => json!(1),
        _ => json!("stray"),
    }
}
