//! Putting the same questions to many agents, and reading their answers as data.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soundstage_api::wire::AgentId;

use crate::{Access, Outside, Society};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    pub id: String,
    pub prompt: String,
    #[serde(default)]
    pub response_type: ResponseType,
    #[serde(default)]
    pub choices: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ResponseType {
    #[default]
    Text,
    Integer,
    Float,
    Choice,
    Json,
}

#[derive(Debug, Serialize)]
pub struct Response {
    pub agent_id: AgentId,
    pub agent_name: String,
    pub answers: Vec<Answer>,
}

#[derive(Debug, Serialize)]
pub struct Answer {
    pub question_id: String,
    /// `None` if the agent failed.
    pub raw_text: Option<String>,
    pub parsed_value: Value,
    pub reason: Option<String>,
    pub parse_success: bool,
    pub parse_error: Option<String>,
}

impl Society {
    /// Read-only. An agent that fails is listed with its error, so that nobody drops out unseen.
    pub fn poll(
        &mut self,
        agents: &[AgentId],
        questions: &[Question],
        outside: &mut Outside,
    ) -> Result<Vec<Response>> {
        let mut responses = Vec::with_capacity(agents.len());
        for &agent_id in agents {
            let profile: Value =
                serde_json::from_str(self.agents[self.position(agent_id)?].profile.get())?;
            let name = profile["name"].as_str().map(String::from);
            let agent_name = name.unwrap_or_else(|| format!("Agent {agent_id}"));
            responses.push(Response { agent_id, agent_name, answers: Vec::new() });
        }
        for question in questions {
            let said = self.ask(agents, &question.wording(), Access::ReadOnly, outside)?;
            for (response, said) in responses.iter_mut().zip(said) {
                response.answers.push(question.read(said));
            }
        }
        Ok(responses)
    }
}

impl Question {
    fn wording(&self) -> String {
        let wanted = match self.response_type {
            ResponseType::Text => return self.prompt.clone(),
            ResponseType::Integer => "a whole number".into(),
            ResponseType::Float => "a number".into(),
            ResponseType::Choice => format!("one of {}", json!(self.choices)),
            ResponseType::Json => "any JSON value".into(),
        };
        let form = r#"{"reason": "...", "answer": ...}"#;
        format!("{}\n\nReply with {form} and nothing else. The answer is {wanted}.", self.prompt)
    }

    fn read(&self, said: Result<String, String>) -> Answer {
        let (parsed, reason) = match &said {
            Ok(text) if self.response_type == ResponseType::Text => (Ok(text.trim().into()), None),
            Ok(text) => {
                let (value, reason) = unwrap(text);
                (self.interpret(value, text), reason)
            }
            Err(error) => (Err(format!("the agent failed: {error}")), None),
        };
        Answer {
            question_id: self.id.clone(),
            raw_text: said.ok(),
            parse_success: parsed.is_ok(),
            parse_error: parsed.as_ref().err().cloned(),
            parsed_value: parsed.unwrap_or_default(),
            reason,
        }
    }

    /// An answer that could mean two things is an error, never a guess.
    fn interpret(&self, value: Option<Value>, text: &str) -> Result<Value, String> {
        let words = match &value {
            Some(Value::String(words)) => words.clone(),
            Some(other) => other.to_string(),
            None => text.into(),
        };
        match self.response_type {
            ResponseType::Text => Ok(words.into()),
            ResponseType::Json => value.ok_or("it is not JSON".into()),
            ResponseType::Float => only(numbers(&words), "number").map(Value::from),
            ResponseType::Integer => match only(numbers(&words), "number")? {
                whole if whole.fract() == 0.0 && whole.abs() < 9e15 => Ok((whole as i64).into()),
                _ => Err("it is not a whole number".into()),
            },
            ResponseType::Choice => {
                let said = spaced(&words);
                let choices = |fits: &dyn Fn(&str) -> bool| -> Vec<&String> {
                    self.choices.iter().filter(|choice| fits(choice)).collect()
                };
                let exact = only(choices(&|choice| choice == words.trim()), "choice");
                let alike = || only(choices(&|choice| spaced(choice) == said), "choice");
                let named = || only(choices(&|choice| said.contains(&spaced(choice))), "choice");
                exact.or_else(|_| alike()).or_else(|_| named()).map(|choice| json!(choice))
            }
        }
    }
}

/// The JSON in a reply, which may stand in a fence or among words; and its reason, if it has one.
fn unwrap(text: &str) -> (Option<Value>, Option<String>) {
    let between =
        |open, close| serde_json::from_str(text.get(text.find(open)?..=text.rfind(close)?)?).ok();
    let whole = serde_json::from_str(text).ok();
    match whole.or_else(|| between('{', '}')).or_else(|| between('[', ']')) {
        Some(Value::Object(mut fields)) if fields.contains_key("answer") => {
            let reason = fields.get("reason").and_then(Value::as_str).map(String::from);
            (fields.remove("answer"), reason)
        }
        other => (other, None),
    }
}

fn numbers(text: &str) -> Vec<f64> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !".-+".contains(c));
    let numbers = words.filter_map(|word| word.trim_end_matches('.').parse::<f64>().ok());
    numbers.filter(|number| number.is_finite()).collect()
}

/// Lower-case words with one space around each, so that `contains` matches whole words.
fn spaced(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase())
}

fn only<T>(mut found: Vec<T>, what: &str) -> Result<T, String> {
    match found.len() {
        0 => Err(format!("it holds no {what}")),
        1 => Ok(found.remove(0)),
        _ => Err(format!("it holds more than one {what}")),
    }
}

#[cfg(test)]
mod tests {
    use super::ResponseType::*;
    use super::*;

    #[test]
    fn answers_are_read_as_models_write_them_and_never_guessed() {
        let cases = [
            (Integer, "```json\n{\"reason\": \"2 of 3\", \"answer\": 7}\n```", json!(7)),
            (Integer, "I would say 7.", json!(7)),
            (Integer, "7 or 8", Value::Null),
            (Integer, "7.5", Value::Null),
            (Float, "{\"answer\": \"-0.5\"}", json!(-0.5)),
            (Float, "infinity", Value::Null),
            (Choice, "strongly agree!", json!("Strongly agree")),
            (Choice, "I disagree.", json!("Disagree")),
            (Choice, "Agree or disagree", Value::Null),
            (Json, "Here: [1, 2]", json!([1, 2])),
            (Json, "} no {", Value::Null),
            (Text, " {\"answer\": 1} ", json!("{\"answer\": 1}")),
        ];
        for (response_type, said, expected) in cases {
            let choices = ["Agree", "Strongly agree", "Disagree"].map(String::from).into();
            let question = Question { id: "q".into(), prompt: "?".into(), response_type, choices };
            let answer = question.read(Ok(said.into()));
            assert_eq!(answer.parsed_value, expected, "{said}");
            assert_eq!(answer.parse_success, !expected.is_null(), "{said}");
        }
    }
}
