//! Putting the same questions to many agents, and reading their answers as data.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soundstage_api::wire::AgentId;

use crate::society::{Access, Society, SocietyIo, reading};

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
        io: &mut SocietyIo,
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
            let said = self.ask(agents, &question.wording(), Access::ReadOnly, io)?;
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
                let (value, reason) = unwrap(text, self.response_type == ResponseType::Json);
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
        let is_whole = self.response_type == ResponseType::Integer;
        match self.response_type {
            ResponseType::Text => Ok(words.into()),
            ResponseType::Json => value.ok_or("it is not JSON".into()),
            ResponseType::Integer | ResponseType::Float => match value.and_then(|it| it.as_f64()) {
                Some(number) => reading::typed(number, is_whole),
                None => reading::number(&words, &self.prompt, is_whole),
            },
            ResponseType::Choice => reading::choice(&words, &self.choices).map(|it| json!(it)),
        }
    }
}

/// The `answer` in a reply, which may stand in a fence or among words; and its reason, if it has one.
/// Other JSON counts only if any will do, since the words around it may deny it.
fn unwrap(text: &str, takes_any: bool) -> (Option<Value>, Option<String>) {
    let between =
        |open, close| serde_json::from_str(text.get(text.find(open)?..=text.rfind(close)?)?).ok();
    let whole = serde_json::from_str(text).ok();
    match whole.or_else(|| between('{', '}')).or_else(|| between('[', ']')) {
        Some(Value::Object(mut fields)) if fields.contains_key("answer") => {
            let reason = fields.get("reason").and_then(Value::as_str).map(String::from);
            (fields.remove("answer"), reason)
        }
        other => (other.filter(|_| takes_any), None),
    }
}

#[cfg(test)]
mod tests {
    use super::ResponseType::*;
    use super::*;

    fn read(response_type: ResponseType, choices: &str, said: &str) -> Value {
        let (id, prompt) = ("q".into(), "How many hours, if not all?".into());
        let choices = choices.split('|').map(String::from).collect();
        let answer = Question { id, prompt, response_type, choices }.read(Ok(said.into()));
        assert_eq!(answer.parse_success, !answer.parsed_value.is_null(), "{said}");
        answer.parsed_value
    }

    #[test]
    fn answers_are_read_as_models_write_them() {
        for (response_type, said, expected) in [
            (Integer, "```json\n{\"reason\": \"2 of 3\", \"answer\": 7}\n```", json!(7)),
            (Integer, "I would say 7.", json!(7)),
            (Integer, "I am 34 years old.", json!(34)),
            (Integer, "About 8 hours", json!(8)),
            (Integer, "$1,250", json!(1250)),
            (Integer, "我给７分。", json!(7)),
            (Integer, "٧", json!(7)),
            (Integer, "**−3**", json!(-3)),
            (Float, "{\"answer\": \"-0.5\"}", json!(-0.5)),
            (Float, "2.345", json!(2.345)),
            (Float, ".5", json!(0.5)),
            (Json, "Here: [1, 2]", json!([1, 2])),
            (Json, "} no {", Value::Null),
            (Text, " {\"answer\": 1} ", json!("{\"answer\": 1}")),
        ] {
            assert_eq!(read(response_type, "", said), expected, "{said}");
        }
    }

    #[test]
    fn a_number_is_never_guessed() {
        let doubtful = "7 or 8|3-5|3–5|7/10|Not 7|less than 5|<5|5+|~|5k|2 million|minus 3|- 3|8 minutes|\
            50%|2²|3万|不是7|7ではない|nicht 7|не 7|7?|1,5|infinity|I decline question 3|Never [3]|7 not";
        for said in doubtful.split('|') {
            assert_eq!(
                [Integer, Float].map(|it| read(it, "", said)),
                [Value::Null, Value::Null],
                "{said}"
            );
        }
        for (response_type, said) in [(Integer, "7.5"), (Integer, "1.000"), (Float, "1,250")] {
            assert_eq!(read(response_type, "", said), Value::Null, "{said}");
        }
    }

    #[test]
    fn a_choice_is_read_rightly_or_not_at_all() {
        const SCALE: &str = "Agree|Strongly agree|Disagree|Do not know";
        for (choices, said, expected) in [
            (SCALE, "strongly agree!", Some("Strongly agree")),
            (SCALE, "I strongly agree.", Some("Strongly agree")),
            (SCALE, "I disagree.", Some("Disagree")),
            (SCALE, "I do not know.", Some("Do not know")),
            (SCALE, "My answer: **Agree**", Some("Agree")),
            (SCALE, "I do not agree.", None),
            (SCALE, "I don’t agree", None),
            (SCALE, "I strongly disagree", None),
            (SCALE, "Agree or disagree", None),
            (SCALE, "Agree? Hardly.", None),
            (SCALE, "Anything but [\"Agree\"]", None),
            (SCALE, "{\"answer\": \"Can't agree\"}", None),
            ("Yes|No", "No idea", None),
            ("同意|不同意", "我不同意。", Some("不同意")),
            ("同意|不同意", "我不太同意", None),
            ("是|否", "答案是否", Some("否")),
            ("是|否", "不是", None),
            ("賛成|反対", "私は賛成です。", Some("賛成")),
            ("賛成|反対", "賛成しません", None),
            ("Согласен|Против", "Я не согласен", None),
            ("सहमत|असहमत", "सहमत।", Some("सहमत")),
            ("सहमत|असहमत", "सहमत नहीं", None),
            ("Café|Thé", "cafe\u{301}", Some("Café")),
            ("C|C++|C#", "c++.", Some("C++")),
            ("<5|>5", "5", None),
            ("👍|👎", "👎", Some("👎")),
            ("👍|👎", "...", None),
            ("1|2|5", "{\"answer\": 2.0}", Some("2")),
            ("1|2|5", "-1", None),
            ("1|2|5", ".5", None),
            ("1|2|5", "1-2", None),
            ("A|B|I", "I choose B", Some("B")),
        ] {
            assert_eq!(read(Choice, choices, said), json!(expected), "{said}");
        }
    }
}
