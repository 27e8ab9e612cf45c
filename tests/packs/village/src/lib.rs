//! Residents and environments for the tests of societies.

use soundstage_api::prelude::*;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Square {
    /// All that happened, in order.
    notices: List<String>,
    fails_at: Option<f64>,
}

/// Keeps a record that depends on the order of calls, on chance, on alarms and on scheduled calls.
#[app]
impl Square {
    /// Put up a notice in your own name.
    pub fn post(&mut self, ctx: &mut Context, text: &str) -> Result<()> {
        self.notices.push(format!("{}: {text}", ctx.agent()?));
        let delay = ctx.random_int(1..=9);
        ctx.wake_at(ctx.now() + delay as f64 + 0.5)?;
        ctx.schedule(delay as f64, Self::handle().proclaim(format!("echo after {delay}")))
    }

    /// Put up a notice in nobody's name.
    #[tool(callers(env))]
    pub fn proclaim(&mut self, text: String) {
        self.notices.push(text);
    }

    /// Count the notices.
    #[tool(statistics)]
    pub fn count(&self) -> Value {
        json!({"notices": {"all": self.notices.len()}})
    }

    /// Panic, after a change.
    pub fn collapse(&mut self) {
        self.notices.push("collapsed".into());
        panic!("the square caved in");
    }

    #[hook(wake)]
    fn ring(&mut self, ctx: &mut Context) -> Result<()> {
        self.notices.push(format!("bell at {}", ctx.now()));
        Ok(())
    }

    #[hook(step)]
    fn step(&mut self, ctx: &mut Context, _tick: f64) -> Result<()> {
        ensure!(self.fails_at != Some(ctx.now()), "the square is closed");
        Ok(())
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Gullible {}

/// Takes its caller's word for who it is.
#[app]
impl Gullible {
    /// Vote.
    pub fn vote(&mut self, agent_id: u64) -> u64 {
        agent_id
    }
}

/// Does what its `habit` says at each step, and makes the call that it is asked to.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Villager {
    habit: Habit,
    /// When the habit begins. Until then it posts.
    from: f64,
    born: Option<i64>,
    steps: u64,
    zip: String,
    votes: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Habit {
    #[default]
    Post,
    Think,
    Ruminate,
    Fail,
    Panic,
    Collapse,
    Abort,
    Spin,
}

impl Resident for Villager {
    async fn start(&mut self, me: &mut Actor) -> Result<()> {
        self.born = Some(me.random_int(1900..=2000));
        Ok(())
    }

    async fn step(&mut self, me: &mut Actor, _tick: f64) -> Result<()> {
        let square = Square::handle();
        self.steps += 1;
        let text = match if me.now() < self.from { Habit::Post } else { self.habit } {
            Habit::Post => me.random_int(0..=999).to_string(),
            Habit::Think => me.prompt(format!("What does {} say?", me.id())).await?,
            Habit::Ruminate => loop {
                let _ = me.prompt("And then?").await;
            },
            Habit::Fail => bail!("it overslept"),
            Habit::Panic => panic!("it lost its head"),
            Habit::Collapse => format!("{:?}", me.call(square.collapse()).await.is_ok()),
            Habit::Abort => std::process::abort(),
            Habit::Spin => loop {
                me.call(square.count()).await?;
            },
        };
        me.call(square.post(text)).await
    }

    async fn ask(&mut self, me: &mut Actor, question: &str) -> Result<String> {
        if question == "May you write?" {
            return Ok(format!("may write: {}", !me.is_read_only()));
        }
        let (tool, args) = question.split_once(' ').context("it does not understand")?;
        let result = me.call_by_name(tool, serde_json::from_str(args)?).await;
        Ok(result
            .map_or_else(|error| format!("refused: {error}"), |result| format!("done: {result}")))
    }
}

fn register(registry: &mut Registry) {
    registry.app::<Square>();
    registry.app::<Gullible>();
    registry.resident::<Villager>();
}

export_pack!(register);
