use soundstage_api::prelude::*;
use soundstage_api::wire::Object;

// The struct is all that is saved of an agent. Its comments are what `soundstage show` prints.

/// Raises a shared counter until it has reached a goal.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AgentTemplate {
    /// The count at which it stops.
    goal: u64,
    /// Its chance of acting in a step, from 0 to 1.
    zeal: f64,
    /// How often it has acted.
    deeds: u64,
}

impl Default for AgentTemplate {
    fn default() -> Self {
        Self { goal: 10, zeal: 0.5, deeds: 0 }
    }
}

impl Resident for AgentTemplate {
    async fn step(&mut self, me: &mut Actor, _tick: f64) -> Result<()> {
        // `SimpleEnv` is built in. `soundstage show SimpleEnv` lists its tools.
        let seen = me.call_by_name("SimpleEnv__get_counter", Object::new()).await?;
        let count = seen["counter"].as_u64().context("the counter is no number")?;
        if count < self.goal && me.random_float(0.0..1.0) < self.zeal {
            // With a model, `me.instruct("Raise the counter a little.")` would choose the call.
            me.call_by_name("SimpleEnv__increment", Object::new()).await?;
            me.note(format!("raised it from {count}"));
            self.deeds += 1;
        }
        Ok(())
    }

    async fn ask(&mut self, me: &mut Actor, question: &str) -> Result<String> {
        let account = format!("Times that I raised the counter: {}.", self.deeds);
        match me.has_model() {
            true => me.prompt(format!("{account}\n\n{question}")).await,
            false => Ok(account),
        }
    }
}
