//! A pack that writes control characters wherever it can, and whose timers never stop.

use soundstage_api::prelude::*;

/// Clears the screen, rings, goes back, begins a C1 sequence, and reverses what follows.
const SPRAY: &str = "<\u{1b}[2J\u{7}\u{8}\r\u{9b}\u{202e}>";

fn register(registry: &mut Registry) {
    println!("registered {SPRAY}");
    registry.app::<Wall>();
    registry.resident::<Sprayer>();
    registry.scenario(graffiti);
    registry.procedure(mural);
    registry.scenario(polls_for_ever);
    registry.scenario(wakes_for_ever);
}

export_pack!(register);

fn spray(how: &str) -> Result<String> {
    println!("printed {SPRAY}");
    eprintln!("{how} {SPRAY}");
    match how {
        "error" => bail!("failed {SPRAY}"),
        "panic" => panic!("panicked {SPRAY}"),
        "abort" => std::process::abort(),
        "hang" => loop {
            std::thread::park();
        },
        _ => Ok(SPRAY.into()),
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Wall {
    paint: String,
}

#[doc = "A wall <\u{1b}[2J\u{9b}\u{202e}>."]
#[app]
impl Wall {
    #[doc = "Spray it <\u{1b}[2J\u{9b}\u{202e}>."]
    pub fn spray(&mut self, how: String) -> Result<String> {
        self.paint = spray(&how)?;
        Ok(self.paint.clone())
    }

    /// Count the layers.
    #[tool(statistics)]
    pub fn layers(&self) -> Value {
        json!({SPRAY: self.paint.len()})
    }

    /// Wake every second, for ever.
    pub fn drip(&mut self, ctx: &mut Context) -> Result<()> {
        ctx.wake_at(ctx.now() + 1.0)
    }

    #[hook(wake)]
    fn wake(&mut self, ctx: &mut Context) -> Result<()> {
        self.drip(ctx)
    }
}

#[config]
struct Manner {
    #[doc = "How <\u{1b}[2J\u{9b}\u{202e}>?"]
    #[default(SPRAY)]
    how: String,
}

#[doc = "Graffiti <\u{1b}[2J\u{9b}\u{202e}>."]
#[scenario(tags("<\u{1b}[2J\u{9b}\u{202e}>"))]
fn graffiti(stage: &mut Stage, manner: Manner) -> Result<()> {
    let wall = stage.add::<Wall>()?;
    stage.run(wall.spray(manner.how))?;
    stage.schedule(wall.spray("error").with_id(SPRAY));
    stage.validate(|_| Ok(Validation::new().check(SPRAY, false)));
    Ok(())
}

#[doc = "A mural <\u{1b}[2J\u{9b}\u{202e}>."]
#[procedure]
async fn mural(lab: &mut Lab, manner: &Manner) -> Result<()> {
    let paint = spray(&manner.how)?;
    lab.note(&paint);
    lab.result().tag(&paint, &paint).set(&paint, 1).mark_fail(&paint);
    Ok(())
}

#[doc = "A sprayer <\u{1b}[2J\u{9b}\u{202e}>."]
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Sprayer {
    how: String,
    paint: String,
}

impl Resident for Sprayer {
    async fn step(&mut self, _: &mut Actor, _tick: f64) -> Result<()> {
        self.paint = spray(&self.how)?;
        Ok(())
    }

    async fn ask(&mut self, _: &mut Actor, _question: &str) -> Result<String> {
        spray(&self.how)
    }
}

/// Waits for a time that has passed.
#[scenario]
fn polls_for_ever(stage: &mut Stage) -> Result<()> {
    stage.schedule(Event::when(|world| Ok(world.now() < 0.0)).with_id("never"));
    stage.validate(|_| Ok(Validation::pass("it came to an end")));
    Ok(())
}

/// Waits for what never happens, while its app keeps the clock going.
#[scenario]
fn wakes_for_ever(stage: &mut Stage) -> Result<()> {
    let wall = stage.add::<Wall>()?;
    stage.schedule(wall.drip());
    stage.schedule(Event::when(|_| Ok(false)));
    Ok(())
}
