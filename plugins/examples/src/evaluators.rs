use soundstage_api::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// How many calls the agent may make, reads and failed calls included.
    max_calls: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { max_calls: 80 }
    }
}

/// Fail any run in which the agent makes too many calls.
#[evaluator(tags("efficiency"))]
pub fn call_budget(world: &World, budget: &Budget) -> Result<Validation> {
    let calls = world.log()?.iter().filter(|call| call.caller == Caller::Agent).count();
    Ok(Validation::new()
        .check("call_budget", calls <= budget.max_calls)
        .because(format!("{calls} of {} calls", budget.max_calls)))
}
