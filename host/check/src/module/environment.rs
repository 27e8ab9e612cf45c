//! The checks of an environment.

use anyhow::Result;
use soundstage_api::wire::{AgentId, Caller, ENVIRONMENT, ToolKind};
use soundstage_engine::{AppClass, Catalog, Json, Target, Tool};
use soundstage_episode::society::{Society, module_faults};

use super::test_society::{Move, TICK, TestSociety, Witness, society, watched_by};
use super::{CheckLog, Depth, Description, Fault, News, Subject, excerpt};
use crate::mutants::invent;

pub fn examine(Subject { catalog, info, depth, .. }: Subject, log: &mut CheckLog) {
    log.check("step", || match info.interfaces.iter().any(|its| its == ENVIRONMENT) {
        true => Ok("it steps".into()),
        false => Err(Fault::error("it has no step", "mark a method with `#[hook(step)]`")),
    });
    let mut class = None;
    log.check("registered_tools", || registered(class.insert(catalog.app_class(&info.id)?)));
    // A society refuses a class with faulty tools, which would be told twice.
    let Some(class) = class.filter(|class| module_faults(class).is_empty()) else { return };

    let open = || society(catalog, std::slice::from_ref(&info.id));
    let mut first = None;
    log.check("instantiation", || {
        const CURE: &str = "give every setting a default that works, with `#[serde(default)]`";
        first = Some(open().map_err(|error| Fault::error(error, CURE))?);
        Ok("it starts with no settings".into())
    });
    let Some(first) = first else { return };
    let mut settings = String::new();
    log.check("init_description", || {
        let state = first.environment_state(&info.id)?;
        settings = format!("`kwargs` set its first state, which is by default {state}");
        Ok(excerpt(&settings))
    });
    let tools = offered(&class).map(|tool| (tool.name.clone(), tool.description.clone())).collect();
    (log.tell)(News::Described(Description { settings, tools }));

    if depth == Depth::Behaviour {
        TestSociety { catalog, open: &open, moves: &moves(&class) }.run(log);
    }
}

/// The state that an environment starts in if it is given no `kwargs`.
pub fn default_state(catalog: &dyn Catalog, class: &str) -> Result<Json> {
    society(catalog, &[class.into()])?.environment_state(class)
}

fn offered(class: &AppClass) -> impl Iterator<Item = &Tool> {
    class.tools.iter().filter(|tool| tool.is_for(Caller::Agent))
}

fn registered(class: &AppClass) -> Result<String, Fault> {
    let (faults, names) = (module_faults(class), offered(class).map(|tool| tool.name.as_str()));
    match names.collect::<Vec<_>>().join(", ") {
        _ if !faults.is_empty() => Err(Fault::error(faults.join("; "), Fault::MEND)),
        names if names.is_empty() => {
            Err(Fault::error("it has no tool for agents", "give its `impl` a `pub` method"))
        }
        names => Ok(names),
    }
}

/// Two agents take turns to call every tool. Each write is followed by every read, where a field that
/// was not saved would show.
fn moves(class: &AppClass) -> Vec<Move> {
    let tools = || class.tools.iter().enumerate().filter(|(_, tool)| !tool.is_internal());
    let reads = |agent| {
        tools().filter(|(_, tool)| tool.read_only).map(move |(at, tool)| call(agent, at, tool))
    };
    let mut moves = vec![Move { check: "router_smoke".into(), make: Box::new(survey) }];
    for agent in [1, 2, 1] {
        for (at, tool) in tools().filter(|(_, tool)| !tool.read_only) {
            moves.push(call(agent, at, tool));
            moves.extend(reads(agent));
        }
        moves.push(Move { check: "step".into(), make: Box::new(step) });
        moves.extend(reads(agent));
    }
    moves
}

fn call(agent: AgentId, at: usize, tool: &Tool) -> Move {
    let caller = tool.is_for(Caller::Agent).then_some(agent);
    let args = Json::of(&invent(&tool.parameters));
    let make = move |society: &mut Society, witness: Witness| {
        let target = Target { app: 0, tool: at };
        match society.call(caller, target, args.text(), &mut watched_by(witness)) {
            Ok(Ok(result)) => Ok(excerpt(&format!("{args} gives {result}"))),
            // The arguments are made up, so a refusal is a fair answer.
            Ok(Err(refusal)) => Ok(excerpt(&format!("{args} is refused: {refusal}"))),
            Err(broke) => Err(Fault::error(
                format!("given {args}, {broke}"),
                "return an `Err` for what the tool cannot do",
            )),
        }
    };
    Move { check: format!("tool_{}", tool.name), make: Box::new(make) }
}

fn step(society: &mut Society, witness: Witness) -> Result<String, Fault> {
    society.step(TICK, &mut watched_by(witness))?;
    Ok("it steps".into())
}

/// One tool's refusal fails an agent's whole `observe`, in every other environment too.
fn survey(society: &mut Society, witness: Witness) -> Result<String, Fault> {
    let (apps, outside) = (society.world().apps(), &mut watched_by(witness));
    let observers = apps.targets().filter(|at| apps.tool(*at).kind == Some(ToolKind::Observe));
    let observers: Vec<_> = observers.map(|at| (at, apps.tool(at).name.clone())).collect();
    for (target, name) in &observers {
        // A panic is found when the tool has its own turn.
        if let Ok(Err(refusal)) = society.call(Some(1), *target, "{}", outside) {
            return Err(Fault::warning(
                format!(
                    "`{name}` refuses an agent that has done nothing yet: {}",
                    excerpt(&refusal)
                ),
                "answer a newcomer too, or its `observe` fails",
            ));
        }
    }
    Ok(format!("`observe` tools that a newcomer can call: {}", observers.len()))
}
