use soundstage_api::prelude::*;

const LEADERS: usize = 10;

#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AdvancedEnv {
    total_resources: f64,
    /// The share of the total that grows back in each step.
    regeneration_rate: f64,
    /// The most that one call may take.
    quota: Option<f64>,
    current_resources: f64,
    accounts: Map<AgentId, Account>,
}

impl Default for AdvancedEnv {
    fn default() -> Self {
        Self {
            total_resources: 1000.0,
            regeneration_rate: 0.1,
            quota: None,
            current_resources: 1000.0,
            accounts: Map::new(),
        }
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Account {
    contributed: f64,
    consumed: f64,
}

impl Account {
    fn net(self) -> f64 {
        self.contributed - self.consumed
    }
}

#[derive(Serialize, Deserialize)]
pub struct Resources {
    current_resources: f64,
    total_resources: f64,
    /// The percentage that remains.
    utilization: String,
    outlook: String,
    agent_id: AgentId,
}

impl Resources {
    pub fn level(&self) -> f64 {
        self.current_resources / self.total_resources
    }
}

#[derive(Serialize, Deserialize)]
pub struct Harvest {
    success: bool,
    pub amount_consumed: f64,
    remaining_resources: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

/// A common pool of resources that grows back a little at each step.
#[app(tags("society"))]
impl AdvancedEnv {
    /// See how much is left in the pool.
    #[tool(observe)]
    pub fn get_resources(&self, ctx: &Context) -> Result<Resources> {
        let level = self.current_resources / self.total_resources;
        let outlook = match level {
            0.7.. => "good",
            0.3.. => "fair",
            _ => "bad",
        };
        Ok(Resources {
            current_resources: self.current_resources,
            total_resources: self.total_resources,
            utilization: format!("{:.1}%", level * 100.0),
            outlook: outlook.into(),
            agent_id: ctx.agent()?,
        })
    }

    /// See what you have given and taken so far.
    #[tool(observe)]
    pub fn get_agent_stats(&self, ctx: &Context) -> Result<Value> {
        let agent = ctx.agent()?;
        let account = self.accounts.get(&agent).copied().unwrap_or_default();
        Ok(json!({
            "agent_id": agent,
            "total_contributed": account.contributed,
            "total_consumed": account.consumed,
            "net_contribution": account.net(),
            "status": if account.net() >= 0.0 { "contributor" } else { "consumer" },
        }))
    }

    /// The ten agents who have given most, net of what they took.
    #[tool(statistics)]
    pub fn get_leaderboard(&self) -> Value {
        let mut leaders: Vec<(AgentId, f64)> = Vec::new();
        for (agent, account) in self.accounts.iter() {
            let place = leaders.partition_point(|(_, net)| *net >= account.net());
            leaders.insert(place, (*agent, account.net()));
            leaders.truncate(LEADERS);
        }
        let leaders =
            leaders.iter().map(|(id, net)| json!({"agent_id": id, "net_contribution": net}));
        json!({"leaderboard": leaders.collect::<Vec<_>>(), "total_agents": self.accounts.len()})
    }

    /// What is in the pool.
    #[tool(statistics)]
    pub fn get_stock(&self) -> f64 {
        self.current_resources
    }

    /// Take from the pool. If it holds less than you ask for, you get nothing.
    pub fn consume_resources(
        &mut self,
        ctx: &Context,
        #[default(10)] amount: f64,
    ) -> Result<Harvest> {
        ensure!(amount >= 0.0, "the amount must be 0 or more");
        let amount = self.quota.map_or(amount, |quota| amount.min(quota));
        let success = amount <= self.current_resources;
        // One who is refused counts in the average too.
        let account = self.account(ctx)?;
        if success {
            account.consumed += amount;
            self.current_resources -= amount;
        }
        Ok(Harvest {
            success,
            amount_consumed: if success { amount } else { 0.0 },
            remaining_resources: self.current_resources,
            message: (!success).then(|| "the pool does not hold that much".into()),
        })
    }

    /// Give to the pool.
    pub fn contribute_resources(
        &mut self,
        ctx: &Context,
        #[default(10)] amount: f64,
    ) -> Result<Value> {
        ensure!((0.0..=1e15).contains(&amount), "the amount must be from 0 to 1e15");
        self.account(ctx)?.contributed += amount;
        self.current_resources += amount;
        Ok(json!({
            "success": true,
            "amount_contributed": amount,
            "total_resources": self.current_resources,
        }))
    }

    /// Limit what one call may take from the pool, or lift the limit.
    #[tool(callers(env))]
    pub fn set_quota(&mut self, quota: Option<f64>) -> Result<()> {
        ensure!(quota.is_none_or(|quota| quota >= 0.0), "the quota must be 0 or more");
        self.quota = quota;
        Ok(())
    }

    #[hook(start)]
    fn fill(&mut self, _: &mut Context) -> Result<()> {
        ensure!(self.total_resources > 0.0, "`total_resources` must be above 0");
        // So that no sum of what is taken becomes infinite, which a checkpoint could not hold.
        ensure!(self.total_resources <= 1e15, "`total_resources` must be at most 1e15");
        ensure!(self.regeneration_rate >= 0.0, "`regeneration_rate` must be 0 or more");
        self.current_resources = self.total_resources;
        self.set_quota(self.quota)
    }

    #[hook(step)]
    fn regenerate(&mut self, _: &mut Context, _tick: f64) -> Result<()> {
        let grown = self.current_resources + self.total_resources * self.regeneration_rate;
        self.current_resources = grown.min(self.total_resources);
        Ok(())
    }

    fn account(&mut self, ctx: &Context) -> Result<&mut Account> {
        Ok(self.accounts.get_or_insert_with(ctx.agent()?, Account::default))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Fairness {
    /// The largest multiple of the average that any one agent may have taken.
    max_ratio: f64,
}

impl Default for Fairness {
    fn default() -> Self {
        Self { max_ratio: 3.0 }
    }
}

/// Fail a society in which one agent took far more from the common pool than the average.
#[evaluator(tags("society"))]
pub fn fair_shares(world: &World, fairness: &Fairness) -> Result<Validation> {
    let AdvancedEnv { accounts, .. } = world.state()?;
    let taken = || accounts.values().map(|account| account.consumed);
    let (most, mean) =
        (taken().fold(0.0, f64::max), taken().sum::<f64>() / accounts.len().max(1) as f64);
    Ok(Validation::new()
        .check("fair_shares", most <= fairness.max_ratio * mean)
        .because(format!("the most taken is {most:.1}, and the average {mean:.1}")))
}
