//! When ARE plays an event, it overwrites the event's placeholders with their values, and some of its
//! traces hold the plan in that state. Those values are ids of one run, which no other run makes.

use std::collections::HashMap;

use serde_json::Value;
use soundstage_api::wire::{Action, EventSpec};

use crate::are::Document;

impl Document {
    /// Turns each such id back into a placeholder for the event that made it.
    pub(crate) fn restore_placeholders(&self, events: &mut [EventSpec]) {
        if self.soundstage.is_some() || self.completed_events.is_empty() {
            return;
        }
        let positions: HashMap<String, usize> =
            events.iter().enumerate().map(|(at, event)| (event.id.clone(), at)).collect();
        let mut makers: HashMap<&str, &str> = HashMap::new();
        for completed in &self.completed_events {
            let Some(&at) = positions.get(&completed.event_id) else { continue };
            if let Action::World { call, .. } = &mut events[at].action {
                for value in call.args.values_mut() {
                    let id = value
                        .as_str()
                        .filter(|id| makers.contains_key(id) && !self.holds_initially(id));
                    if let Some(id) = id {
                        *value = format!("{{{{{}}}}}", makers[id]).into();
                    }
                }
            }
            let given = || completed.action.iter().flat_map(|action| &action.args);
            if let Some(returned @ Value::String(id)) =
                completed.metadata.as_ref().map(|its| &its.return_value)
                && given().all(|argument| argument.value != *returned)
            {
                makers.entry(id).or_insert(&completed.event_id);
            }
        }
    }

    fn holds_initially(&self, id: &str) -> bool {
        self.apps
            .iter()
            .filter_map(|app| app.app_state.as_ref())
            .any(|state| state.get().contains(id))
    }
}
