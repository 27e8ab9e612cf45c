//! Finding the action in a model's text.
//!
//! Keywords are looked for only outside JSON, and the JSON is parsed where it stands. So whatever a
//! string holds reaches the app unchanged.

use serde_json::Deserializer;
use soundstage_api::prelude::*;
use soundstage_api::wire::Object;

use crate::protocol::parse_arguments;

const TOOL_KEYS: [&str; 3] = ["action", "tool", "name"];
const ARGUMENT_KEYS: [&str; 3] = ["action_input", "args", "arguments"];

#[derive(Debug)]
pub struct Action {
    pub tool: String,
    pub args: Object,
}

/// The text without whatever the model went on to invent, and the action in it.
///
/// The action is the first object that follows `Action:`, or else the first that has its form.
pub fn first_action(text: &str) -> (&str, Result<Action>) {
    let mut unannounced = None;
    let mut at = 0;
    while let Some(start) = next_brace(text, at) {
        let is_announced = ends_with_keyword(&text[at..start]);
        let (found, next) = match leading_object(&text[start..]) {
            Ok((object, length)) => {
                let (end, action) = (start + length, read_action(object));
                let is_meant = is_announced || action.is_ok();
                (is_meant.then(|| (with_closing_marks(text, end), action)), end)
            }
            Err(fault) => {
                // Noted even without the keyword, so that no object inside it is taken for the action.
                let is_meant = is_announced || text[start + 1..].trim_start().starts_with('"');
                (is_meant.then(|| (before_observation(text), Err(fault))), start + 1)
            }
        };
        match found {
            Some(found) if is_announced => return found,
            found => unannounced = unannounced.or(found),
        }
        at = next;
    }
    unannounced
        .unwrap_or_else(|| (before_observation(text), Err(anyhow!("your reply has no action"))))
}

/// The next `{`, unless an invented observation starts before it.
fn next_brace(text: &str, from: usize) -> Option<usize> {
    let (prose, _) = text[from..].split_once('{')?;
    (before_observation(prose) == prose).then_some(from + prose.len())
}

/// Only at the start of a line is it a keyword: a thought may well speak of an observation.
fn before_observation(text: &str) -> &str {
    text.split_once("\nObservation:").map_or(text, |(before, _)| before)
}

fn ends_with_keyword(prose: &str) -> bool {
    let is_markup = |c: char| c.is_whitespace() || c == '`' || c == '*';
    prose.trim_end().trim_end_matches("json").trim_end_matches(is_markup).ends_with("Action:")
}

/// The object with which the text starts, and its length.
fn leading_object(text: &str) -> Result<(Object, usize)> {
    let mut stream = Deserializer::from_str(text).into_iter();
    let object = stream.next().context("your action is missing")?;
    Ok((object.context("your action is not valid JSON")?, stream.byte_offset()))
}

/// The text up to `end`, and the code fence and `<end_action>` that may follow there.
fn with_closing_marks(text: &str, end: usize) -> &str {
    let rest = ["```", "<end_action>", "```"]
        .iter()
        .fold(&text[end..], |rest, mark| rest.trim_start().strip_prefix(mark).unwrap_or(rest));
    &text[..text.len() - rest.len()]
}

fn read_action(mut object: Object) -> Result<Action> {
    let mut take = |keys: [&str; 3]| keys.into_iter().find_map(|key| object.remove(key));
    let Some(Value::String(tool)) = take(TOOL_KEYS) else {
        bail!("your action must name a tool under \"action\"");
    };
    let args = match take(ARGUMENT_KEYS) {
        Some(Value::Object(args)) => args,
        Some(Value::String(json)) => parse_arguments(&json)?,
        Some(Value::Null) => Object::new(),
        None if object.is_empty() => Object::new(),
        _ => bail!("the arguments must be one JSON object under \"action_input\""),
    };
    Ok(Action { tool, args })
}

#[cfg(test)]
mod tests {
    use super::*;

    const ACTION: &str = r#"{"action": "A__b", "action_input": {"n": 1}}"#;

    fn call(text: &str) -> (String, Value) {
        let Action { tool, args } = first_action(text).1.unwrap_or_else(|e| panic!("{text}: {e}"));
        (tool, args.into())
    }

    fn fault(text: &str) -> String {
        first_action(text).1.unwrap_err().to_string()
    }

    #[test]
    fn reads_the_forms_that_models_write() {
        for text in [
            format!("Thought: go.\nAction:\n{ACTION}<end_action>"),
            format!("Thought: go.\n**Action:**\n```json\n{ACTION}\n```\n<end_action>"),
            format!("Thought: the Observation: {{é}} is odd. Action: next.\nAction: {ACTION}"),
            format!("Thought: not {{\"action\": \"C__d\"}}, nor {{\"a\": ..}}.\nAction: {ACTION}"),
            format!("I found {{\"name\": \"Bo\", \"age\": 3}}.\n```\n{ACTION}\n```"),
            ACTION.into(),
            r#"{"tool": "A__b", "args": {"n": 1}}"#.into(),
            r#"{"name": "A__b", "arguments": "{\"n\": 1}"}"#.into(),
        ] {
            assert_eq!(call(&text), ("A__b".into(), json!({"n": 1})), "{text}");
            assert_eq!(first_action(&text).0, text);
        }
    }

    #[test]
    fn arguments_may_be_left_out() {
        for rest in ["", r#", "action_input": null"#, r#", "action_input": """#] {
            assert_eq!(call(&format!(r#"Action: {{"action": "A__b"{rest}}}"#)).1, json!({}));
        }
    }

    #[test]
    fn strings_arrive_unchanged() {
        let content =
            "True }{ \"é\" 'a' \\ ```\nAction: {\"action\": \"x\"}\nObservation: <end_action>";
        let action = json!({"action": "A__b", "action_input": {"content": content}});
        for text in [format!("Thought: go.\nAction: {action:#}"), action.to_string()] {
            assert_eq!(call(&text).1["content"], content);
            assert_eq!(first_action(&text).0, text);
        }
    }

    #[test]
    fn what_follows_the_action_is_cut_off() {
        for said in [format!("Action: {ACTION}<end_action>"), ACTION.into()] {
            let text = format!("{said}\nObservation: fine\nAction: {{\"action\": \"C__d\"}}");
            assert_eq!(first_action(&text).0, said);
            assert_eq!(call(&text).0, "A__b");
        }
        let (said, action) = first_action("Thought: hm.\nObservation: {\"name\": \"Bo\"}");
        assert_eq!((said, action.is_err()), ("Thought: hm.", true));
    }

    #[test]
    fn says_what_is_wrong() {
        assert!(fault("All done!").contains("no action"));
        assert!(fault("Action: {").contains("not valid JSON"));
        assert!(fault("Action: {'action': 'A__b'}").contains("not valid JSON"));
        assert!(fault(r#"{"action": "A__b", "args": {"name": "Bo"}"#).contains("not valid JSON"));
        assert!(fault(r#"Action: {"args": {}}"#).contains("name a tool"));
        assert!(fault(r#"Action: {"action": "A__b", "args": [1]}"#).contains("JSON object"));
        assert!(fault(r#"Action: {"action": "A__b", "n": 1}"#).contains("action_input"));
    }
}
