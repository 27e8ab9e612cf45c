use soundstage_api::prelude::*;

#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SimpleEnv {
    initial_value: u64,
    max_value: u64,
    counter: u64,
    /// When it last stepped.
    time: Option<f64>,
}

impl Default for SimpleEnv {
    fn default() -> Self {
        Self { initial_value: 0, max_value: 100, counter: 0, time: None }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Change {
    agent_id: AgentId,
    old_value: u64,
    new_value: u64,
    success: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    amount_added: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    amount_subtracted: Option<u64>,
}

/// A counter that all agents share.
#[app(tags("society"))]
impl SimpleEnv {
    /// Read the counter and its maximum.
    #[tool(observe)]
    pub fn get_counter(&self, ctx: &Context) -> Result<Value> {
        Ok(json!({"counter": self.counter, "max_value": self.max_value, "agent_id": ctx.agent()?}))
    }

    /// The counter's value.
    #[tool(statistics)]
    pub fn get_count(&self) -> u64 {
        self.counter
    }

    /// Raise the counter, as far as its maximum.
    pub fn increment(&mut self, ctx: &Context, #[default(1)] amount: u64) -> Result<Change> {
        let change = self.set(ctx, self.counter.saturating_add(amount))?;
        Ok(Change {
            amount_added: Some(change.new_value.saturating_sub(change.old_value)),
            ..change
        })
    }

    /// Lower the counter, as far as zero.
    pub fn decrement(&mut self, ctx: &Context, #[default(1)] amount: u64) -> Result<Change> {
        let change = self.set(ctx, self.counter.saturating_sub(amount))?;
        Ok(Change { amount_subtracted: Some(change.old_value - change.new_value), ..change })
    }

    /// Put the counter back to its initial value.
    pub fn reset_counter(&mut self, ctx: &Context) -> Result<Change> {
        self.set(ctx, self.initial_value)
    }

    #[hook(start)]
    fn start(&mut self, _: &mut Context) -> Result<()> {
        ensure!(self.initial_value <= self.max_value, "`initial_value` is above `max_value`");
        self.counter = self.initial_value;
        Ok(())
    }

    #[hook(step)]
    fn step(&mut self, ctx: &mut Context, _tick: f64) -> Result<()> {
        self.time = Some(ctx.now());
        Ok(())
    }

    fn set(&mut self, ctx: &Context, value: u64) -> Result<Change> {
        let old_value = std::mem::replace(&mut self.counter, value.min(self.max_value));
        Ok(Change {
            agent_id: ctx.agent()?,
            old_value,
            new_value: self.counter,
            success: true,
            amount_added: None,
            amount_subtracted: None,
        })
    }
}
