use soundstage_api::prelude::*;

use crate::counter::SimpleEnv;

/// Raises or lowers the counter by one at random, and needs no model.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WalkerAgent {
    /// How often it has raised the counter.
    raises: u64,
}

impl Resident for WalkerAgent {
    async fn step(&mut self, me: &mut Actor, _tick: f64) -> Result<()> {
        let counter = SimpleEnv::handle();
        if me.random_int(0..=1) == 0 {
            me.call(counter.decrement()).await?;
        } else {
            me.call(counter.increment()).await?;
            self.raises = self.raises.saturating_add(1);
        }
        Ok(())
    }

    async fn ask(&mut self, _: &mut Actor, _question: &str) -> Result<String> {
        Ok(format!("I have raised the counter {} times.", self.raises))
    }
}
