//! An agent makes the oracle's steps in a random order that their graph allows, and then in one that it forbids.

use std::collections::HashMap;
use std::sync::Arc;

use fastrand::Rng;
use fuzz::improvise;
use fuzz::rig::{self, TOWN, TOWN_FILE};
use serde_json::{Value, json};
use soundstage_api::wire::{Caller, Role, When};
use soundstage_engine::{Entry, EventIx, Json, PlayedBy, Target};
use soundstage_episode::judge::{Ruling, Verdict};
use soundstage_episode::{Episode, Scenario, Settings};

use super::{BUILT_IN, Case, seeds};

const CALENDAR: &str = "Calendar";
/// Attachments make these share one state.
const WITH_FILES: [&str; 4] = ["Files", "Emails", "Chats", "MessagingApp"];

fn event(id: &str, after: &[String], kind: &str, delay: u8, tool: &str, args: &Value) -> Value {
    let (app, function) = tool.split_once("__").unwrap();
    let args = args.as_object().unwrap().iter();
    let args: Vec<_> = args.map(|(name, value)| json!({"name": name, "value": value})).collect();
    json!({
        "event_id": id, "event_type": kind, "dependencies": after, "event_relative_time": delay,
        "action": {"app": app, "function": function, "args": args},
    })
}

/// A write of the agent's that succeeds, in any app but the calendar.
fn random_write(town: &mut Episode, rng: &mut Rng) -> (String, Value) {
    let apps = TOWN.world().apps();
    loop {
        let target = improvise::target(town.world(), rng);
        let (tool, name) = (apps.tool(target), apps.full_name(target));
        let is_wanted = tool.write && tool.is_for(Caller::Agent) && tool.role.is_none();
        if is_wanted && !name.starts_with(CALENDAR) {
            let args = improvise::arguments(town.world(), target, rng);
            let is_plain = tool.faults(&args, |_| false).is_empty()
                && tool.writes(&tool.with_defaults(args.clone()))
                && !json!(args).to_string().contains("{{");
            if is_plain && town.call(Caller::Agent, target, Json::of(&args)).is_ok() {
                return (name, args.into());
            }
        }
    }
}

/// One or two turns of random writes, with random dependencies and delays. Writes to one app keep their
/// order, or they might fail; but the calendar's are free, so its ids differ from order to order.
fn random_scenario(rng: &mut Rng) -> Arc<Scenario> {
    let (mut town, mut events, mut answered) = (rig::debug(&TOWN), Vec::new(), Vec::new());
    let mut booked: Vec<String> = Vec::new();
    for turn in 0..rng.u8(1..=2) {
        let [task, news, answer] = ["task", "news", "answer"].map(|id| format!("{id}{turn}"));
        let (ask, tell) = ("send_message_to_agent", "send_message_to_user");
        let [ask, tell] = [ask, tell].map(|tool| format!("AgentUserInterface__{tool}"));
        events.push(event(&task, &answered, "USER", 0, &ask, &json!({})));
        let limit = json!({"zip_code": "1", "violent_crime_rate": 1, "property_crime_rate": 2});
        let mut earlier = vec![task.clone()];
        events.push(event(&news, &earlier, "ENV", 20, "City__add_crime_rate", &limit));
        earlier.push(news);

        let mut latest_in_app = HashMap::new();
        for step in 0..rng.u8(4..9) {
            let id = format!("step{turn}.{step}");
            let mut after: Vec<_> = earlier.iter().filter(|_| rng.u8(..6) == 0).cloned().collect();
            after.push(task.clone());
            let (tool, args) = match rng.u8(..5) {
                0 if !booked.is_empty() => {
                    let booking = booked.swap_remove(rng.usize(..booked.len()));
                    let args = json!({"event_id": format!("{{{{{booking}}}}}")});
                    after.push(booking);
                    (format!("{CALENDAR}__delete_calendar_event"), args)
                }
                0 | 1 => {
                    booked.push(id.clone());
                    let args = json!({"tag": rng.choice(["home", "work"])});
                    (format!("{CALENDAR}__add_calendar_event"), args)
                }
                _ => {
                    let (tool, args) = random_write(&mut town, rng);
                    let app = tool.split("__").next().filter(|app| !WITH_FILES.contains(app));
                    after.extend(latest_in_app.insert(app.map(String::from), id.clone()));
                    (tool, args)
                }
            };
            let delay = rng.choice([0, 0, 0, 1, 40]).unwrap();
            events.push(event(&id, &after, "AGENT", delay, &tool, &args));
            earlier.push(id);
        }
        events.push(event(&answer, &earlier, "AGENT", 0, &tell, &json!({})));
        answered = vec![answer];
    }
    let mut file: Value = serde_json::from_slice(TOWN_FILE).unwrap();
    file["events"] = events.into();
    rig::scenario(file.to_string().as_bytes()).unwrap()
}

fn begin(scenario: &Arc<Scenario>) -> Episode {
    // Only a validation's check of content is left to a judge model here.
    let judge = if scenario.world().plan().validates { Ruling::Accept } else { Ruling::Undecided };
    Episode::at_start(scenario.clone(), PlayedBy::Agent, Settings::default(), Arc::new(judge))
}

/// Makes any step that is due, with the results of its own calls; and answers last in each turn.
fn play_in_random_order(scenario: &Arc<Scenario>, rng: &mut Rng) -> (Episode, Vec<Entry>) {
    let (mut episode, reference) = (begin(scenario), scenario.rubric().reference());
    let events = &reference.plan().events;
    let ran = |at: &EventIx| reference.time_of(*at).is_some();
    let mut left: Vec<_> = (0..events.len()).filter(|at| events[*at].is_oracle()).collect();
    left.retain(ran);
    let mut made: Vec<Entry> = Vec::new();

    while !left.is_empty() {
        let world = episode.world();
        let own = |at: EventIx| made.iter().find(|entry| entry.event == Some(at));
        let time_of = |at: &EventIx| own(*at).map(|entry| entry.time).or(world.time_of(*at));
        let due = |at: EventIx| {
            let event = &events[at];
            let mut in_turn = (0..events.len()).filter(|at| events[*at].turn == event.turn);
            let is_open =
                |at: EventIx| events[at].precedes_reply() && ran(&at) && time_of(&at).is_none();
            if event.is_reply() && in_turn.any(is_open) {
                return None;
            }
            let mut times = event.dependencies.iter().map(time_of);
            let ready = times.try_fold(reference.plan().start, |a, b| Some(a.max(b?)))?;
            Some(match event.when {
                When::After(delay) if delay > 1.0 => ready + delay,
                When::After(_) => ready,
                When::At(time) => time,
            })
        };
        let is_due = |at: &&EventIx| due(**at).is_some_and(|due| due <= world.now());
        let Some(&step) = rng.choice(left.iter().filter(is_due).collect::<Vec<_>>()) else {
            assert!(!world.is_over(), "it ended with steps left: {:?}", episode.finish().reasons);
            let next = reference.log().iter().map(|entry| entry.time);
            let dues = next.chain(left.iter().filter_map(|at| due(*at)));
            let next = dues.filter(|time| *time > world.now()).reduce(f64::min);
            episode.advance_to(next.unwrap_or(world.now() + 1.0));
            continue;
        };

        let call = events[step].call().unwrap();
        let mut args = call.written_args();
        for source in &call.references {
            let result = own(source.event).and_then(|entry| entry.outcome.as_ref().ok());
            let result = result.or(world.result_of(source.event)).unwrap();
            args.insert(source.argument.clone(), source.pick(result).unwrap());
        }
        let (time, target, args) = (world.now(), call.target, Json::of(&args));
        // The oracle's waits take no time, since its steps have times of their own.
        let outcome = match call.role {
            Some(Role::Waits) => Ok(Json::of(&())),
            _ => episode.call(Caller::Agent, target, args.clone()),
        };
        episode.advance_to(time);
        made.push(Entry { time, caller: Caller::Agent, event: Some(step), target, args, outcome });
        left.retain(|at| *at != step);
    }
    (episode, made)
}

/// Tells whether the order was another than the oracle's own.
fn assert_passes(scenario: &Arc<Scenario>, rng: &mut Rng) -> bool {
    let (mut episode, made) = play_in_random_order(scenario, rng);
    let reference = scenario.rubric().reference();
    episode.advance_to(reference.now());
    let outcome = episode.finish();
    assert_eq!(outcome.verdict, Verdict::Pass, "{:#?} for {made:#?}", outcome.reasons);
    let oracle = reference.log().iter().filter(|entry| entry.caller == Caller::Agent);
    !made.iter().map(|entry| entry.event).eq(oracle.map(|entry| entry.event))
}

#[test]
fn any_valid_order_of_the_oracles_steps_passes() {
    let mut reordered = 0;
    for seed in seeds(50) {
        let case = Case("a random graph", seed);
        let rng = &mut case.rng();
        let scenario = random_scenario(rng);
        reordered += (0..4).filter(|_| assert_passes(&scenario, rng)).count();
    }
    assert!(reordered > 100, "only {reordered} orders were not the oracle's own");

    for scenario in BUILT_IN.iter() {
        let case = Case(&scenario.id, scenario.seed);
        assert_passes(scenario, &mut case.rng());
    }
}

#[test]
fn a_step_before_one_that_it_depends_on_fails() {
    let apps = TOWN.world().apps();
    let kind = |target: Target| {
        let tool = apps.tool(target);
        (target.app, tool.judged_as.as_ref().unwrap_or(&tool.name))
    };
    let mut named = 0;
    for seed in seeds(50) {
        let case = Case("a random graph", seed);
        let rng = &mut case.rng();
        let scenario = random_scenario(rng);
        let (_, mut calls) = play_in_random_order(&scenario, rng);

        // A call that has a look-alike could be taken for it.
        let is_alone = |at: &usize| {
            calls.iter().filter(|other| kind(other.target) == kind(calls[*at].target)).count() == 1
        };
        let needs = |(early, late): &(usize, usize)| {
            let step = &scenario.world().plan().events[calls[*late].event.unwrap()];
            !step.is_reply() && step.dependencies.contains(&calls[*early].event.unwrap())
        };
        let alone = || (0..calls.len()).filter(is_alone);
        let pairs = alone().flat_map(|early| alone().map(move |late| (early, late))).filter(needs);
        let Some((early, late)) = rng.choice(pairs.collect::<Vec<_>>()) else { continue };
        calls[late].time = calls[early].time;
        calls[early..=late].rotate_right(1);

        let mut episode = begin(&scenario);
        for Entry { time, target, args, .. } in calls {
            episode.advance_to(time);
            let _ = episode.call(Caller::Agent, target, args);
        }
        let outcome = episode.finish();
        // The verdict of the whole is `error` if a call read a file that has no contents.
        let outcome = &outcome.criteria[0];
        assert_eq!(outcome.verdict, Verdict::Fail, "{:#?}", outcome.reasons);
        named += usize::from(outcome.reasons.iter().any(|reason| reason.contains("out of order")));
    }
    assert!(named > 20, "only {named} runs failed for their order");
}
