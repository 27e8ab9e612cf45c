//! The answers to the server's questions about any step.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use soundstage_api::AppClass;
use soundstage_api::interfaces::Viewable;
use soundstage_api::wire::{CallSpec, Caller};
use soundstage_engine::{AppIx, Json, World};
use soundstage_episode::Route;
use soundstage_models::judge::CachedJudge;
use soundstage_worker::TraceForm;

use super::history::{Frame, History};
use super::{graph, verdict};
use crate::gui::protocol::{BranchPoint, Call, Command, Look};

pub fn look(history: &History, judge: &CachedJudge, question: Look) -> Result<Json> {
    let record = |form| history.record.as_ref().context("finish the episode first")?(form);
    Ok(match question {
        Look::About => Json::of(&about(history)),
        Look::App { step, app } => return app_at(&history.frame(step)?.world, app),
        Look::Call { step } => {
            let entry = history.frame(step)?.entry.as_ref().context("that call reached no app")?;
            let result = entry.outcome.as_ref().ok().map(Json::value);
            Json::of(&json!({"args": entry.args.value(), "result": result}))
        }
        Look::Graph { step } => Json::of(&graph::at(history, &judge.offline(), step)?),
        Look::Verdict => Json::of(&verdict::rows(history, judge)?),
        Look::Trace => Json::of(&record(TraceForm::Whole)?.trace.context("there is no trace")?),
        Look::Played => Json::of(&record(TraceForm::Linked(None))?),
        Look::BranchPoint { step, by_calls } => Json::of(&point(history, step, by_calls)?),
    })
}

fn about(history: &History) -> Value {
    let (scenario, world) = (&history.scenario, history.scenario.world());
    let apps = world.apps().members.iter().enumerate().map(|(at, member)| {
        let offered = history.offered.iter().filter(|(_, route)| match route {
            Route::Tool(target) => target.app == at,
            other => matches!(other, Route::Expert(app) if *app == at),
        });
        let offered = Vec::from_iter(offered.map(|(tool, _)| &tool.spec));
        let tools = member.class.tools.iter().filter(|tool| !tool.is_internal()).map(|tool| {
            json!({
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters,
                "callers": tool.callers,
                "role": tool.role,
            })
        });
        let summary = &member.class.component.info.summary;
        json!({"name": member.name, "summary": summary, "tools": tools.collect::<Vec<_>>(), "offered": offered})
    });
    let (plan, persona) = (world.plan(), world.plan().user().map(|user| &user.config));
    let goal = || Some(persona?["goals"][0].as_str()?.to_owned());
    json!({
        "scenario": scenario.id,
        "task": plan.tasks().next().map(|task| task.words()).or_else(goal),
        "turns": plan.turns.len(),
        "is_conversation": plan.conversation.is_some(),
        "persona": persona,
        "takes_seed": scenario.origin.is_some(),
        "judged_by_state": plan.judged_by_state,
        "seed": scenario.seed.to_string(),
        "start": plan.start,
        "duration": plan.duration,
        "judged_by_oracle": plan.judged_by_oracle,
        "instructions": plan.instructions,
        "apps": apps.collect::<Vec<_>>(),
    })
}

/// `{"view": ..}` if the app lays itself out, and otherwise `{"state": ..}`.
fn app_at(world: &World, app: AppIx) -> Result<Json> {
    let member = world.apps().members.get(app).with_context(|| format!("there is no app {app}"))?;
    let offers = |interface: &String| Some(interface.as_str()) == Viewable::CLASS.strip_prefix('@');
    let (key, contents) = if member.class.component.info.interfaces.iter().any(offers) {
        let view =
            CallSpec { app: member.name.clone(), tool: "view".into(), args: Default::default() };
        ("view", world.ask(&view)?)
    } else {
        ("state", world.snapshot(app)?)
    };
    Ok(Json::from_text(&format!(r#"{{"{key}":{contents}}}"#)))
}

fn point(history: &History, step: usize, by_calls: bool) -> Result<BranchPoint> {
    let frame = history.frame(step)?;
    let retrace = by_calls.then(|| {
        let calls = history.head.log().iter().take(frame.calls).map(|entry| {
            (entry.caller == Caller::Agent || entry.event.is_none()).then(|| Call {
                time: entry.time,
                caller: entry.caller,
                tool: history.head.apps().full_name(entry.target),
                args: entry.args.clone(),
            })
        });
        Command::Retrace { calls: calls.collect(), until: frame.time }
    });
    // One move may make several steps, and the last of them be the end.
    let is_same_move = |other: &&Frame| other.commands == frame.commands;
    let rest = Vec::from_iter(history.frames[step..].iter().take_while(is_same_move));
    let ends = |world: &World| world.is_over() || world.is_answered();
    let is_end = match by_calls {
        true => ends(&frame.world),
        false => {
            history.ended_after == Some(frame.commands) || rest.iter().any(|it| ends(&it.world))
        }
    };
    let mut so_far = history.frames[..=step].iter().rev().take_while(is_same_move);
    let is_amid_wait =
        rest.iter().any(|later| later.time > frame.time) && so_far.all(|it| it.is_idle);
    let amid_wait = is_amid_wait.then_some(frame.time);
    Ok(BranchPoint { commands: frame.commands, retrace, is_end, amid_wait })
}
