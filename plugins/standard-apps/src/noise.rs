//! What the apps' `noise` hooks share.

use soundstage_api::Call;
use soundstage_api::prelude::*;

/// A call of one of this app's own tools, whatever the app is named in this world.
pub fn own_call(ctx: &Context, tool: &str) -> Call {
    Call::new(ctx.app_name(), tool)
}

/// The records in a seeded random order.
pub fn shuffled<R>(ctx: &mut Context, records: impl IntoIterator<Item = R>) -> Vec<R> {
    let mut records: Vec<R> = records.into_iter().collect();
    soundstage_api::random::shuffle(&mut records, |range| ctx.random_int(range));
    records
}
