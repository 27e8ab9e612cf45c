//! The factors of the reward, but for the databases, which the host compares.

use soundstage_api::Line;
use soundstage_api::prelude::*;
use soundstage_api::wire::Object;

use crate::scenario::{Apps, GREETING};
use crate::task::{Action, Criteria, Function, Part};

pub fn validate(
    world: &World,
    apps: Apps,
    criteria: &Criteria,
    is_solo: bool,
) -> Result<Validation> {
    let counts = |part| criteria.reward_basis.contains(&part);
    let has_assertions = counts(Part::NlAssertion) && !criteria.nl_assertions.is_empty();
    let lines = match has_assertions || counts(Part::Action) {
        true => world.transcript_with_calls()?,
        false => world.transcript()?,
    };

    let is_ended = lines.iter().any(|line| matches!(line, Line::End(_)));
    let mut validation =
        Validation::new().check("ended", is_ended).because(match (is_solo, is_ended) {
            (true, true) => "the agent called `done`",
            (true, false) => "the agent never called `done`",
            (false, true) => "the user ended the conversation",
            (false, false) => "the user did not end the conversation",
        });
    if is_solo {
        let is_silent = !lines.iter().any(|line| matches!(line, Line::Agent(_)));
        validation =
            validation.check("calls_only", is_silent).because("a solo agent may not write text");
    }
    for text in criteria.communicate_info.iter().filter(|_| counts(Part::Communicate)) {
        validation = validation
            .check("communicate", is_said(text, &lines, is_solo))
            .because(format!("{text:?}"));
    }
    for assertion in criteria.env_assertions.iter().flatten().filter(|_| counts(Part::EnvAssertion))
    {
        let Function { env_type, func_name, arguments, assert_value } = assertion;
        let holds: bool = world.ask(apps.call(*env_type, func_name, arguments))?;
        validation = validation
            .check("env_assertion", holds == assert_value.unwrap_or(true))
            .because(format!("{func_name} with {}", json!(arguments)));
    }
    for action in criteria.actions.iter().flatten().filter(|_| counts(Part::Action)) {
        let is_it = |line: &Line| matches!(line, Line::Call { tool, args, .. } if matches(action, tool, args));
        validation = validation
            .check("action", lines.iter().any(is_it))
            .because(format!("a call of {}", action.name));
    }
    if has_assertions {
        let all: String = criteria.nl_assertions.iter().map(|it| format!("\n- {it}")).collect();
        let requirement = format!("This conversation bears out each of these:{all}");
        validation = validation.check_content("nl_assertions", written_out(&lines), requirement);
    }
    Ok(validation)
}

/// Inside any word too, so `4` is found in `140`.
fn is_said(text: &str, lines: &[Line], is_solo: bool) -> bool {
    let said = lines.iter().filter_map(|line| match line {
        Line::Agent(words) | Line::Aside(words) => Some(&**words),
        _ => None,
    });
    let (mut said, text) = (said.chain((!is_solo).then_some(GREETING)), text.to_lowercase());
    said.any(|words| words.to_lowercase().replace(',', "").contains(&text))
}

/// By default on the keys of the call, so one with no arguments matches any of its name.
fn matches(action: &Action, tool: &str, args: &Object) -> bool {
    let agrees = |key: &String| match (args.get(key), action.arguments.get(key)) {
        (Some(given), Some(wanted)) => crate::python::are_equal(given, wanted),
        (given, wanted) => given == wanted,
    };
    action.name == tool
        && action
            .compare_args
            .as_ref()
            .map_or_else(|| args.keys().all(agrees), |keys| keys.iter().all(agrees))
}

/// Each text is quoted, so that none can pass for another's line.
fn written_out(lines: &[Line]) -> String {
    let line = |line: &Line| match line {
        Line::Agent(words) | Line::Aside(words) => format!("agent: {}\n", json!(words)),
        Line::User(words) | Line::End(words) => format!("user: {}\n", json!(words)),
        Line::Call { by, tool, args, result } => {
            let by = if *by == Caller::User { "user" } else { "agent" };
            let result = result
                .as_ref()
                .map_or_else(|error| format!("error {error:?}"), |it| it.replace('\n', " "));
            format!("{by} calls {tool} with {}: {result}\n", json!(args))
        }
        _ => String::new(),
    };
    lines.iter().map(line).collect()
}
