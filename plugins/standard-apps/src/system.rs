use soundstage_api::apps::system::Now;
use soundstage_api::prelude::*;
use soundstage_api::time;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct System;

/// The device's clock: tells the time, and lets the agent wait.
#[app(class = "SystemApp")]
impl System {
    /// Get the current date, time and weekday, in UTC.
    pub fn get_current_time(&self, ctx: &Context) -> Now {
        Now {
            current_timestamp: ctx.now(),
            current_datetime: time::format(ctx.now()),
            current_weekday: time::weekday(ctx.now()),
        }
    }

    /// Do nothing until the next notification comes or the timeout is over. Use it when you expect
    /// an answer from someone, or must act at a later time.
    #[tool(read, waits)]
    pub fn wait_for_notification(
        &mut self,
        ctx: &mut Context,
        /// The longest time to wait, in whole seconds.
        #[default(0)]
        timeout: WholeSeconds,
    ) -> Result<()> {
        ctx.wait_for_notification(timeout.0)
    }
}

/// An integer, though a fraction is cut off and digits in a string pass.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "u32", description = "")]
pub struct WholeSeconds(i64);

impl TryFrom<Value> for WholeSeconds {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let seconds = match &value {
            Value::String(digits) => digits.trim().parse().ok(),
            number => number.as_f64().map(|seconds| seconds as i64),
        };
        seconds.map(Self).ok_or_else(|| format!("{value} is not a number of seconds"))
    }
}
