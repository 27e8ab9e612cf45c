use soundstage_api::prelude::*;

/// Guesses a series' next value from those before it. Any pack may offer another.
pub struct Forecaster;

impl Interface for Forecaster {
    const GROUP: &str = "agent";
    const NAME: &str = "forecaster";
    type Input = Vec<f64>;
    type Output = f64;
}

#[config]
pub struct Averaging {
    /// How many of the latest values are averaged?
    #[default(3)]
    #[range(1..)]
    window: usize,
}

/// Expects the mean of the latest values.
#[component(offers = Forecaster, id = "experiment_template_average")]
pub async fn moving_average(_: &mut Lab, past: Vec<f64>, averaging: &Averaging) -> Result<f64> {
    // One that needs a model would await `lab.ask(Prompt::new(...))` here.
    let latest = &past[past.len().saturating_sub(averaging.window)..];
    Ok(latest.iter().sum::<f64>() / latest.len() as f64)
}
