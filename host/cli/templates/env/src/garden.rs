use soundstage_api::prelude::*;

const FULL: f64 = 100.0;

// The struct is all that is saved of an environment. A society's `kwargs` set its fields.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EnvTemplate {
    litres: f64,
    drying_per_hour: f64,
    poured_by: Map<AgentId, f64>,
}

impl Default for EnvTemplate {
    fn default() -> Self {
        Self { litres: 50.0, drying_per_hour: 2.0, poured_by: Map::new() }
    }
}

// Each `pub` method is a tool, and its comment is what a model is told. `&self` makes it read-only.

/// A garden that dries out unless someone waters it.
#[app]
impl EnvTemplate {
    /// See how many litres are in the soil, and how many you have poured.
    #[tool(observe)]
    pub fn look(&self, ctx: &Context) -> Result<Value> {
        let poured = self.poured_by.get(&ctx.agent()?).copied().unwrap_or_default();
        Ok(json!({"litres": self.litres, "you_poured": poured}))
    }

    /// The litres in the soil, and how many agents have watered it.
    #[tool(statistics)]
    pub fn soil(&self) -> Value {
        json!({"litres": self.litres, "gardeners": self.poured_by.len()})
    }

    /// Water the garden. Returns the litres now in the soil.
    pub fn water(&mut self, ctx: &Context, #[default(5.0)] litres: f64) -> Result<f64> {
        // A call that fails changes nothing.
        ensure!(litres > 0.0, "pour more than 0 litres");
        *self.poured_by.get_or_insert_with(ctx.agent()?, || 0.0) += litres;
        Ok(self.rain(litres))
    }

    /// Let it rain. No agent can do this, but an intervention can.
    #[tool(callers(env))]
    pub fn rain(&mut self, litres: f64) -> f64 {
        self.litres = (self.litres + litres).clamp(0.0, FULL);
        self.litres
    }

    #[hook(step)]
    fn step(&mut self, _: &mut Context, tick: f64) -> Result<()> {
        self.litres = (self.litres - self.drying_per_hour * tick / 3600.0).max(0.0);
        Ok(())
    }
}
