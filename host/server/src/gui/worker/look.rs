//! The answers to the server's questions about any step.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use soundstage_api::AppClass;
use soundstage_api::interfaces::Viewable;
use soundstage_api::wire::{CallSpec, Caller};
use soundstage_engine::{AppIx, Json, World};
use soundstage_episode::Route;
use soundstage_models::judge::CachedJudge;

use super::history::History;
use super::{graph, verdict};
use crate::gui::protocol::{BranchPoint, Call, Command, Look};

pub fn look(history: &History, judge: &CachedJudge, question: Look) -> Result<Json> {
    Ok(match question {
        Look::About => Json::of(&about(history)),
        Look::App { step, app } => return app_at(&history.frame(step)?.world, app),
        Look::Call { step } => {
            let entry = history.frame(step)?.entry.as_ref().context("that call reached no app")?;
            let result = entry.outcome.as_ref().ok().map(Json::value);
            Json::of(&json!({"args": entry.args.value(), "result": result}))
        }
        Look::Graph { step } => Json::of(&graph::at(history, &judge.offline(), step)?),
        Look::Verdict => Json::of(&verdict::rows(history, judge)),
        Look::Trace => return history.trace.as_ref().context("finish the episode first")?(),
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
    json!({
        "scenario": scenario.id,
        "seed": scenario.seed.to_string(),
        "start": world.plan().start,
        "duration": world.plan().duration,
        "judged_by_oracle": world.plan().judged_by_oracle,
        "instructions": world.plan().instructions,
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
    let mut same_move =
        history.frames[step..].iter().take_while(|later| later.commands == frame.commands);
    let ends = |world: &World| world.is_over() || world.is_answered();
    let is_end =
        if by_calls { ends(&frame.world) } else { same_move.any(|later| ends(&later.world)) };
    Ok(BranchPoint { commands: frame.commands, retrace, is_end })
}
