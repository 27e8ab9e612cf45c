//! Whether a conversation's user can be built, which the oracle's run does not show.

use soundstage_engine::{Catalog, PackAgent};
use soundstage_episode::{Scenario, UserChoice, user_of};

use crate::Finding;

pub fn finding(scenario: &Scenario, catalog: &dyn Catalog) -> Option<Finding> {
    let build = || {
        let user = user_of(scenario, &UserChoice { component: None, has_model: true }, catalog)?;
        user.map(|(component, config)| PackAgent::new(component, &config)).transpose()
    };
    let error = build().err()?;
    let cure =
        "`soundstage list user` shows the users, and `soundstage show ID` the config of each";
    Some(Finding::error("user", format!("its user cannot be built: {error:#}"), cure))
}
