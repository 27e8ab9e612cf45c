use soundstage_api::prelude::*;

use crate::forecaster::Forecaster;

#[derive(Deserialize, JsonSchema)]
struct Day {
    visitors: f64,
}

// Each field is a setting of the experiment's file, and its comment a question of `experiment build`.
#[config]
pub struct Settings {
    /// Which forecaster is tried?
    #[default("experiment_template_average")]
    forecaster: Nested<Forecaster>,
    /// On which data set?
    #[default("experiment_template_visitors")]
    dataset: Dataset<Day>,
    /// What mean error still passes?
    #[default(20.0)]
    #[range(0..)]
    tolerance: f64,
}

/// Score a forecaster by how far it is off, day by day.
#[procedure(id = "experiment_template")]
pub async fn score_forecasts(lab: &mut Lab, settings: &Settings) -> Result<()> {
    let days = lab.load(&settings.dataset).await?;
    let mut past = Vec::new();
    let mut forecasts = lab.tracker("forecasts");
    for Day { visitors } in days {
        if !past.is_empty() {
            let guess = lab.call(&settings.forecaster, &past).await?;
            forecasts.add("error", (guess - visitors).abs());
        }
        past.push(visitors);
    }

    let error = forecasts.average("error")?;
    lab.result()
        .set("mean_error", error)
        .pass_if(error <= settings.tolerance, format!("the mean error is {error:.1}"));
    Ok(())
}
