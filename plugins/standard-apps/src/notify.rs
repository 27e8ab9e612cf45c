//! Notifications. Each names its app and says where to look, but never holds the content: the agent
//! has to go and read it.

use std::fmt::Display;

use soundstage_api::prelude::*;

pub fn normal(ctx: &mut Context, news: impl Display) {
    ctx.notify(headed(ctx, news));
}

pub fn minor(ctx: &mut Context, news: impl Display) {
    ctx.notify_minor(headed(ctx, news));
}

pub fn alarm(ctx: &mut Context, news: impl Display) {
    ctx.alarm(headed(ctx, news));
}

/// For a tool that the agent can call too: its own deeds are no news to it.
pub fn unless_by_agent(ctx: &mut Context, news: impl Display) {
    if ctx.caller() != Caller::Agent {
        normal(ctx, news);
    }
}

fn headed(ctx: &Context, news: impl Display) -> String {
    format!("{}: {news}", ctx.app_name())
}
