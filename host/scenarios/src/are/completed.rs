//! From `completed_events` to a log.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde_json::Value;
use soundstage_api::wire::Caller;
use soundstage_engine::{Entry, Json, Log, World};

use crate::are::{Document, Event, python};

/// The types of event that ARE logs without their being calls.
const NO_CALLS: [&str; 3] = ["CONDITION", "VALIDATION", "STOP"];

impl Document {
    /// The calls of the recorded run, in order. `world` is the one that this document describes.
    pub fn recorded(&self, world: &World) -> Result<Log> {
        let calls =
            self.completed_events.iter().filter(|event| !NO_CALLS.contains(&&*event.event_type));
        let mut entries = Vec::new();
        for event in calls {
            let entry = event
                .to_entry(world)
                .with_context(|| format!("completed event `{}`", event.event_id))?;
            entries.extend(entry);
        }
        entries.sort_by(|a, b| a.time.total_cmp(&b.time));
        Ok(entries.into_iter().map(Arc::new).collect())
    }
}

impl Event {
    fn to_entry(&self, world: &World) -> Result<Option<Entry>> {
        let (plan, apps) = (world.plan(), world.apps());
        let (ours, completion) =
            (self.soundstage.as_ref(), self.metadata.clone().unwrap_or_default());
        let by_type = match self.event_type.as_str() {
            "AGENT" => Caller::Agent,
            "USER" => Caller::User,
            "ENV" => Caller::Env,
            other => bail!("its event_type is {other:?}; expected AGENT, USER or ENV"),
        };
        let caller = ours.map_or(by_type, |ours| ours.caller);
        let is_read = self.action.as_ref().and_then(|action| action.operation_type.as_deref())
            == Some("READ");
        let could_matter = caller == Caller::Agent && completion.exception.is_none() && !is_read;
        let (target, call) =
            match self.call().and_then(|call| Ok((apps.target(&call.app, &call.tool)?, call))) {
                Ok(found) => found,
                Err(error) if could_matter || ours.is_some() => return Err(error),
                Err(_) => return Ok(None),
            };
        // ARE logs what a tool does inside an agent's call as the agent's too.
        if ours.is_none() && caller == Caller::Agent && !apps.tool(target).is_for(Caller::Agent) {
            return Ok(None);
        }

        let result = match (ours, completion.return_value, completion.return_value_type.as_deref())
        {
            // If the two have been edited apart, the field that ARE reads is the record.
            (Some(ours), printed, _)
                if printed == Value::from(python::print(&ours.result).map(|(text, _)| text)) =>
            {
                ours.result.clone()
            }
            (_, Value::String(text), Some(kind)) if kind != "str" => {
                python::parse(&text).unwrap_or(text.into())
            }
            (_, printed, _) => printed,
        };
        // ARE gives an agent's call the id of the oracle step that it matched; that is for us to find.
        let planned = ours.map_or(caller != Caller::Agent, |ours| ours.planned);
        Ok(Some(Entry {
            time: self.event_time.context("it has no `event_time`")?,
            caller,
            event: plan.position(&self.event_id).filter(|_| planned),
            target,
            args: Json::of(&call.args),
            outcome: completion.exception.map_or(Ok(Json::of(&result)), Err),
        }))
    }
}
