//! Agents and environments with one fault each, for the tests of their checks.

use std::sync::atomic::{AtomicU64, Ordering};

use soundstage_api::prelude::*;

fn register(registry: &mut Registry) {
    registry.app::<SoundEnv>();
    registry.app::<PanickyEnv>();
    registry.app::<CrashingEnv>();
    registry.app::<ForgetfulEnv>();
    registry.app::<FickleEnv>();
    registry.app::<DemandingEnv>();
    registry.app::<ToollessEnv>();
    registry.resident::<SoundAgent>();
    registry.resident::<ForgetfulAgent>();
    registry.resident::<DependentAgent>();
    registry.resident::<PickyAgent>();
    registry.resident::<DemandingAgent>();
}

export_pack!(register);

/// An environment with one number, a write and a step.
macro_rules! environment {
    ($name:ident { $(#[$serde:meta])? count }, |$it:ident| $write:expr, $step:expr) => {
        #[derive(Clone, Default, Serialize, Deserialize)]
        pub struct $name {
            $(#[$serde])?
            count: u64,
        }

        /// Holds a number.
        #[app]
        impl $name {
            /// Read the number.
            #[tool(observe)]
            pub fn read(&self) -> u64 {
                self.count
            }

            /// Change the number.
            pub fn write(&mut self) {
                let $it = self.count;
                self.count = $write;
            }

            #[hook(step)]
            fn step(&mut self, _: &mut Context, _: f64) -> Result<()> {
                $step();
                Ok(())
            }
        }
    };
}

static WRITES: AtomicU64 = AtomicU64::new(0);

fn rest() {}

/// Hangs instead, if the test has left a file to say so.
fn crash() {
    println!("the floor gives way");
    while std::path::Path::new("hang").exists() {
        std::thread::park();
    }
    std::process::abort()
}

environment!(
    SoundEnv {
        #[serde(default)]
        count
    },
    |count| count + 1,
    rest
);
environment!(
    PanickyEnv {
        #[serde(default)]
        count
    },
    |count| [1][count as usize],
    rest
);
environment!(
    CrashingEnv {
        #[serde(default)]
        count
    },
    |count| count + 1,
    crash
);
environment!(
    ForgetfulEnv {
        #[serde(skip)]
        count
    },
    |count| count + 1,
    rest
);
environment!(
    FickleEnv {
        #[serde(default)]
        count
    },
    |_count| WRITES.fetch_add(1, Ordering::Relaxed),
    rest
);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct DemandingEnv {
    size: u64,
}

/// Cannot start without a setting.
#[app]
impl DemandingEnv {
    /// Read the size.
    pub fn size(&self) -> u64 {
        self.size
    }

    #[hook(start)]
    fn start(&mut self, _: &mut Context) -> Result<()> {
        ensure!(self.size > 0, "`size` must be set");
        Ok(())
    }

    #[hook(step)]
    fn step(&mut self, _: &mut Context, _: f64) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ToollessEnv {}

/// Offers nothing.
#[app]
impl ToollessEnv {
    /// No agent may call this.
    #[tool(callers(env))]
    pub fn rumble(&mut self) {}

    #[hook(step)]
    fn step(&mut self, _: &mut Context, _: f64) -> Result<()> {
        Ok(())
    }
}

/// An agent with one number, which each step adds to.
macro_rules! resident {
    ($name:ident { $(#[$serde:meta])? count }, |$me:ident| $gain:expr) => {
        /// Keeps count.
        #[derive(Clone, Serialize, Deserialize, JsonSchema)]
        pub struct $name {
            /// So far.
            $(#[$serde])?
            count: u64,
        }

        impl Resident for $name {
            async fn step(&mut self, $me: &mut Actor, _: f64) -> Result<()> {
                self.count += $gain;
                Ok(())
            }

            async fn ask(&mut self, _: &mut Actor, _: &str) -> Result<String> {
                Ok(self.count.to_string())
            }
        }
    };
}

resident!(
    SoundAgent {
        #[serde(default)]
        count
    },
    |me| me.call(SoundEnv::handle().read()).await?
);
resident!(
    ForgetfulAgent {
        #[serde(skip)]
        count
    },
    |me| me.id()
);
resident!(
    DependentAgent {
        #[serde(default)]
        count
    },
    |me| me.prompt("Hm?").await?.len() as u64
);
resident!(
    PickyAgent {
        #[serde(default)]
        count
    },
    |me| match me.has_model() {
        true => me.prompt("How many?").await?.parse::<u64>()?,
        false => 0,
    }
);
resident!(DemandingAgent { count }, |me| me.id());
