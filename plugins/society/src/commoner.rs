use soundstage_api::prelude::*;

use crate::pool::AdvancedEnv;

/// Lives off the common pool by a fixed rule, and needs no model.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CommonerAgent {
    /// What it takes in a step, on average.
    appetite: f64,
    /// It takes nothing while the pool is below this share of its size, from 0 to 1.
    restraint: f64,
    /// All that it has taken.
    wealth: f64,
}

impl Default for CommonerAgent {
    fn default() -> Self {
        Self { appetite: 1.0, restraint: 0.0, wealth: 0.0 }
    }
}

impl Resident for CommonerAgent {
    async fn step(&mut self, me: &mut Actor, _tick: f64) -> Result<()> {
        let pool = AdvancedEnv::handle();
        if self.restraint > 0.0 && me.call(pool.get_resources()).await?.level() < self.restraint {
            return Ok(());
        }
        let wanted = self.appetite * me.random_float(0.5..1.5);
        self.wealth += me.call(pool.consume_resources().amount(wanted)).await?.amount_consumed;
        Ok(())
    }

    async fn ask(&mut self, _: &mut Actor, _question: &str) -> Result<String> {
        Ok(format!("I have taken {:.1} so far.", self.wealth))
    }
}
