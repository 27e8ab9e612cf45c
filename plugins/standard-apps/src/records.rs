//! Records that are kept by id.

use soundstage_api::prelude::*;

/// Finds a record, or says which kind of record is missing.
pub fn get<'a, R>(records: &'a Map<String, R>, kind: &str, id: &str) -> Result<&'a R> {
    records.get(id).with_context(|| missing(kind, id))
}

pub fn get_mut<'a, R: Clone>(
    records: &'a mut Map<String, R>,
    kind: &str,
    id: &str,
) -> Result<&'a mut R> {
    records.get_mut(id).with_context(|| missing(kind, id))
}

pub fn remove<R: Clone>(records: &mut Map<String, R>, kind: &str, id: &str) -> Result<R> {
    records.remove(id).with_context(|| missing(kind, id))
}

fn missing(kind: &str, id: &str) -> String {
    format!("there is no {kind} with the id {id:?}")
}

/// Gives a new record an id unless it brought its own, and returns that id.
pub fn assign_id(ctx: &mut Context, id: &mut String) -> String {
    if id.is_empty() {
        *id = ctx.new_id();
    }
    id.clone()
}

/// Lets `complete` fill in what a scenario file left out of each record, such as the id that is
/// already its key.
pub fn complete_each<R: Clone>(
    records: &mut Map<String, R>,
    mut complete: impl FnMut(String, &mut R),
) {
    for id in records.keys().cloned().collect::<Vec<_>>() {
        if let Some(record) = records.get_mut(&id) {
            complete(id, record);
        }
    }
}

/// For [`complete_each`]: a record's own id stands, even if its key differs.
pub fn default_id(id: &mut String, key: String) {
    if id.is_empty() {
        *id = key;
    }
}
