//! The questions for a value of any shape.

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use soundstage_api::suggest;
use soundstage_api::wire::{ComponentInfo, Object};
use soundstage_formats::config::{Bounds, Checker, MAX_DEPTH, Node, Place, Schema, Shape};

use super::{Interview, Question};
use crate::experiment::variant::{is_for_procedures, shown};

/// The answer that leaves an optional setting out.
const NONE: &str = "none";

impl Interview<'_> {
    /// `earlier` comes before the schema's own default.
    pub(super) fn value(
        &mut self,
        schema: Schema,
        path: &str,
        earlier: Option<&Value>,
    ) -> Result<Value> {
        let (text, hint) = schema.question_and_hint();
        self.asked_as(Question { hint, ..Question::new(path, &text) }, schema, earlier)
    }

    fn asked_as(
        &mut self,
        question: Question,
        schema: Schema,
        earlier: Option<&Value>,
    ) -> Result<Value> {
        let path = question.path.clone();
        ensure!(path.split('.').count() < MAX_DEPTH / 4, "`{path}` is nested too deep");
        let earlier = earlier.or(schema.default()).filter(|value| !value.is_null());
        match schema.shape() {
            Shape::Component(slot) => {
                let fits = |info: &&ComponentInfo| {
                    slot.takes(info) && (slot.interface.is_some() || !is_for_procedures(info))
                };
                let fitting: Vec<_> = self.registry.infos().filter(fits).collect();
                self.component(question, &fitting, schema.nullable, earlier, &path)
            }
            Shape::List(item, length) => {
                // With no default, an empty list is seldom meant.
                let min = length.min.or((earlier.is_none() && !schema.nullable).then_some(1.0));
                let items = self.list(&question, item, Bounds { min, ..length }, earlier)?;
                Ok(if items.is_empty() && schema.nullable { Value::Null } else { items.into() })
            }
            Shape::Mapping(fields, None) => {
                if schema.nullable
                    && !self.confirm(
                        &question,
                        &format!("{} Give it?", question.text),
                        &path,
                        earlier.is_some(),
                    )?
                {
                    return Ok(Value::Null);
                }
                let mut answers = Object::new();
                for field in fields {
                    let path = if path.is_empty() {
                        field.name.into()
                    } else {
                        format!("{path}.{}", field.name)
                    };
                    let value = self.value(
                        field.schema,
                        &path,
                        earlier.and_then(|its| its.get(field.name)),
                    )?;
                    if !value.is_null()
                        || field.required
                        || field.schema.default().is_some_and(|d| !d.is_null())
                    {
                        answers.insert(field.name.into(), value);
                    }
                }
                Ok(answers.into())
            }
            shape => self.scalar(question, schema, &shape, earlier),
        }
    }

    fn scalar(
        &mut self,
        mut question: Question,
        schema: Schema,
        shape: &Shape,
        earlier: Option<&Value>,
    ) -> Result<Value> {
        let bare = |choice: String| (choice, String::new());
        let stop = if question.hint.ends_with(char::is_alphanumeric) { "." } else { "" };
        let hint = format!("{}{stop}", question.hint);
        match shape {
            Shape::Choice(choices) => {
                question.choices = choices.iter().map(|c| bare(shown(c))).collect()
            }
            Shape::Dataset => {
                question.choices =
                    self.inventory.ids().into_iter().map(|id| bare(id.into())).collect()
            }
            Shape::Text { multiline } => question.multiline = *multiline,
            Shape::Boolean => question.hint = format!("{hint} Yes or no."),
            Shape::Integer(_) | Shape::Number(_) => question.hint = format!("{hint} Give {shape}."),
            _ => question.hint = format!("{hint} Give it as JSON."),
        }
        question.default = match earlier {
            Some(Value::Bool(yes)) => Some(if *yes { "yes" } else { "no" }.into()),
            Some(Value::String(text)) => Some(text.clone()),
            Some(other) => Some(other.to_string()),
            None if schema.nullable => Some(NONE.into()),
            None => matches!(shape, Shape::Boolean).then(|| "no".into()),
        };
        let (registry, inventory) = (self.registry, &self.inventory);
        self.dialogue.ask(&question, |answer| {
            let node = match shape {
                _ if schema.nullable && answer == NONE => return Ok(Value::Null),
                Shape::Text { .. } | Shape::Dataset => Node::of(&answer.into(), &Place::of("")),
                _ => Node::of_words("the answer", answer)?,
            };
            if let Shape::Dataset = shape {
                inventory.find(answer)?;
            }
            Ok(Checker::new(registry.infos()).check_part(&node, schema, &question.path)?)
        })
    }

    /// Asks which, and then that one's own questions, whose paths begin with `path`.
    pub(super) fn component(
        &mut self,
        mut question: Question,
        among: &[&ComponentInfo],
        is_optional: bool,
        earlier: Option<&Value>,
        path: &str,
    ) -> Result<Value> {
        ensure!(
            is_optional || !among.is_empty(),
            "no pack has a component for `{}`",
            question.path
        );
        let earlier_id = earlier.and_then(|its| its.get("factory_id").unwrap_or(its).as_str());
        question.choices =
            among.iter().map(|info| (info.id.clone(), info.summary.clone())).collect();
        question.default = earlier_id.or(is_optional.then_some(NONE)).map(String::from);
        let chosen = self.dialogue.ask(&question, |answer| {
            match among.iter().find(|info| info.id == answer) {
                None if is_optional && answer == NONE => Ok(None),
                None => bail!(
                    "`{answer}` is none of these{}",
                    suggest::hint(answer, among.iter().map(|info| &*info.id))
                ),
                found => Ok(found),
            }
        })?;
        let Some(chosen) = chosen else { return Ok(Value::Null) };
        self.note_needs(chosen);
        let earlier = earlier
            .filter(|_| earlier_id == Some(&chosen.id))
            .and_then(|its| its.get("init_config"));
        let schema = Schema::new(&chosen.config);
        let settings = match schema.shape() {
            Shape::Any => json!({}),
            _ => self.value(schema, path, earlier)?,
        };
        Ok(json!({"factory_id": chosen.id, "init_config": settings}))
    }

    fn list(
        &mut self,
        question: &Question,
        item: Schema,
        length: Bounds,
        earlier: Option<&Value>,
    ) -> Result<Vec<Value>> {
        let least = length.min.unwrap_or(0.0);
        let mut items = Vec::new();
        while length.max.is_none_or(|most| (items.len() as f64) < most) {
            let earlier = earlier.and_then(|its| its.get(items.len()));
            let offer = match items.len() {
                0 => format!("{} Add one?", question.text),
                count => format!("Add another to the {count} so far?"),
            };
            let path = format!("{}.{}", question.path, items.len());
            if items.len() as f64 >= least
                && !self.confirm(question, &offer, &path, earlier.is_some())?
            {
                break;
            }
            items.push(self.asked_as(Question { path, ..question.clone() }, item, earlier)?);
        }
        Ok(items)
    }

    fn confirm(
        &mut self,
        about: &Question,
        offer: &str,
        next: &str,
        default: bool,
    ) -> Result<bool> {
        let question = Question {
            default: Some(if default { "yes" } else { "no" }.into()),
            leads_to: Some(next.into()),
            ..Question::new(&about.path, offer.trim())
        };
        self.dialogue.ask(&question, |answer| match &*answer.to_lowercase() {
            "yes" | "y" | "true" | "more" => Ok(true),
            "no" | "n" | "false" | "done" => Ok(false),
            _ => bail!("answer yes or no"),
        })
    }
}
