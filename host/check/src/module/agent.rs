//! The checks of an agent.

use std::cell::Cell;

use anyhow::Result;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};
use soundstage_api::model::Reply;
use soundstage_api::wire::{ActReason, ComponentInfo, group};
use soundstage_episode::society::{Access, Event, Immediate, Model, Society, SocietyIo, What};

use super::test_society::{Move, TICK, TestSociety, Witness, society};
use super::{CheckLog, Depth, Description, Fault, News, Subject, excerpt};

const QUESTION: &str = "What have you done so far?";
/// All that the stand-in for a model ever says.
const STOCK_REPLY: &str = "I will wait and see.";

pub fn examine(Subject { catalog, info, companions, depth }: Subject, log: &mut CheckLog) {
    let open = |environments: &[String]| -> Result<Society> {
        let mut society = society(catalog, environments)?;
        let kind = catalog.component(group::RESIDENT, &info.id)?;
        for id in [1, 2] {
            society.add(id, &kind, to_raw_value(&json!({}))?.into())?;
        }
        Ok(society)
    };
    log.check("instantiation", || {
        const CURE: &str = "give every field a default, with `#[serde(default)]`";
        open(&[]).map_err(|error| Fault::error(error, CURE))?;
        Ok("it is made from an empty profile".into())
    });
    let settings = settings(info);
    log.check("init_description", || {
        match fields(info).any(|(_, its)| its.get("description").is_some()) {
            false if fields(info).next().is_some() => Err(Fault::warning(
                "none of its fields is described",
                "describe each field that a profile may set: in a doc comment, or under `Attributes:` in the docstring",
            )),
            _ => Ok(excerpt(&settings)),
        }
    });
    (log.tell)(News::Described(Description { settings, tools: Vec::new() }));
    if depth == Depth::Shape || log.has_failed {
        return;
    }

    // An agent does not declare the environments that it needs. It shows them by calling them.
    let (moves, mut environments) = (moves(info), companions.to_vec());
    while let Some(missed) = open(&environments).ok().and_then(|society| {
        let is_missed =
            |class: &String| !environments.contains(class) && catalog.app_class(class).is_ok();
        refusers(society, &moves, log).into_iter().find(is_missed)
    }) {
        environments.push(missed);
    }
    TestSociety { catalog, open: &|| open(&environments), moves: &moves }.run(log);
}

fn fields(info: &ComponentInfo) -> impl Iterator<Item = (&String, &Value)> {
    info.config["properties"].as_object().into_iter().flatten()
}

fn settings(info: &ComponentInfo) -> String {
    let field = |(name, schema): (&String, &Value)| {
        let default = schema.get("default").map(|value| format!(" (default {value})"));
        let about = schema["description"].as_str().map(|text| format!(": {text}"));
        format!("\n- {name}{}{}", default.unwrap_or_default(), about.unwrap_or_default())
    };
    match fields(info).map(field).collect::<String>() {
        fields if fields.is_empty() => "`kwargs` are its profile.".into(),
        fields => format!("`kwargs` are its profile, and set these fields:{fields}"),
    }
}

/// The names of the apps whose tools could not be called.
fn refusers(mut society: Society, moves: &[Move], log: &mut CheckLog) -> Vec<String> {
    let mut apps = Vec::new();
    for Move { check, make } in moves {
        (log.tell)(News::Began(check.clone()));
        let _ = make(&mut society, &mut |event| {
            if let What::Called { tool, outcome: Err(_), .. } = event.what {
                apps.extend(tool.split_once("__").map(|(app, _)| app.to_owned()));
            }
        });
    }
    apps
}

/// One that does not say that it needs a model must start and step without.
fn moves(info: &ComponentInfo) -> Vec<Move> {
    let needs_model = info.tags.iter().any(|tag| tag == "model");
    let ask = || ("method_ask", ActReason::Ask(QUESTION.into()), true);
    let step = |has_model| ("method_step", ActReason::Step(TICK), has_model);
    let cues = [
        ("method_start", ActReason::Start, needs_model),
        step(needs_model),
        ask(),
        step(true),
        step(true),
        ask(),
    ];
    let to_move = |(check, cue, has_model): (&str, ActReason, bool)| Move {
        check: check.into(),
        make: Box::new(move |society, witness| act(society, &cue, has_model, witness)),
    };
    cues.into_iter().map(to_move).collect()
}

fn act(
    society: &mut Society,
    cue: &ActReason,
    has_model: bool,
    witness: Witness,
) -> Result<String, Fault> {
    let (has_thought, mut said) = (Cell::new(false), Ok(None));
    let mut stand_in = Immediate::new(|_: &_| {
        has_thought.set(true);
        Ok(Reply::of_text(STOCK_REPLY))
    });
    let mut watch = |event: Event| {
        if let (What::Acted { outcome, .. }, Ok(_)) = (event.what, &said) {
            said = outcome.map(|words| words.map(excerpt)).map_err(String::from);
        }
        witness(event);
    };
    let model = has_model.then_some(&mut stand_in as &mut dyn Model);
    let outside = &mut SocietyIo { model, witness: Some(&mut watch) };
    match cue {
        ActReason::Start => society.start(outside)?,
        ActReason::Step(tick) => society.step(*tick, outside)?,
        ActReason::Ask(question) => drop(society.ask(&[1], question, Access::ReadOnly, outside)?),
    }
    said.map(|words| words.unwrap_or_else(|| "done".into())).map_err(|error| {
        if has_thought.get() && !error.contains(" panicked") {
            let message = format!("it fails when the model replies {STOCK_REPLY:?}: {error}");
            Fault::warning(message, "cope with a reply of any form, as real models stray too")
        } else if error.contains("there is no model") {
            Fault::error(error, "set `NEEDS_MODEL`, or look at `has_model()` first")
        } else {
            Fault::error(error, Fault::MEND)
        }
    })
}
