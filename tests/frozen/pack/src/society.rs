use soundstage_api::prelude::*;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FrozenHarbourEnv {
    fish: i64,
    landed: Map<AgentId, i64>,
}

/// A bay that gains a fish an hour.
#[app]
impl FrozenHarbourEnv {
    /// How much you have landed.
    #[tool(observe)]
    pub fn tally(&self, ctx: &Context) -> Result<i64> {
        Ok(self.landed.get(&ctx.agent()?).copied().unwrap_or(0))
    }

    /// The fish in the bay.
    #[tool(statistics)]
    pub fn stock(&self) -> i64 {
        self.fish
    }

    /// Catch so many fish.
    pub fn land(&mut self, ctx: &Context, fish: i64) -> Result<()> {
        ensure!(fish <= self.fish, "there are not so many");
        self.fish -= fish;
        *self.landed.get_or_insert_with(ctx.agent()?, || 0) += fish;
        Ok(())
    }

    #[hook(start)]
    fn spawn(&mut self, _: &mut Context) -> Result<()> {
        self.fish *= 2;
        Ok(())
    }

    #[hook(step)]
    fn grow(&mut self, _: &mut Context, tick: f64) -> Result<()> {
        self.fish += tick as i64 / 3600;
        Ok(())
    }
}

/// Fishes at every step.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FrozenSkipperAgent {
    /// The most that it catches at once.
    net: i64,
    tools: usize,
    catches: List<i64>,
}

impl Resident for FrozenSkipperAgent {
    async fn start(&mut self, me: &mut Actor) -> Result<()> {
        self.tools = me.tools().await?.len();
        Ok(())
    }

    async fn step(&mut self, me: &mut Actor, _tick: f64) -> Result<()> {
        let fish = me.random_int(1..=self.net);
        me.call(FrozenHarbourEnv::handle().land(fish)).await?;
        self.catches.push(fish);
        let seen = me.observe().await?;
        me.note(seen.to_string());
        Ok(())
    }

    async fn ask(&mut self, me: &mut Actor, question: &str) -> Result<String> {
        let stock = me.statistics().await?;
        match me.has_model() {
            true => me.prompt(format!("{stock} {question}")).await,
            false => Ok(format!("{} has fished {} times", me.name(), self.catches.len())),
        }
    }
}
