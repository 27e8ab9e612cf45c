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

/// For a record in a scenario file, which may leave out the id that is already its key. Its own id
/// stands, even if the key differs.
pub fn default_id(id: &mut String, key: &str) {
    if id.is_empty() {
        *id = key.into();
    }
}
