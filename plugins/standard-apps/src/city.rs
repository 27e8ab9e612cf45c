use soundstage_api::apps::city::CrimeRate;
use soundstage_api::apps::null_as_default;
use soundstage_api::prelude::*;

const LOCK_OUT_SECONDS: f64 = 1800.0;

#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct City {
    api_call_limit: u64,
    #[serde(deserialize_with = "null_as_default")]
    crime_data: Map<String, CrimeRate>,
    api_call_count: u64,
    locked_out_at: Option<f64>,
}

impl Default for City {
    fn default() -> Self {
        Self { api_call_limit: 100, crime_data: Map::new(), api_call_count: 0, locked_out_at: None }
    }
}

#[derive(Serialize)]
struct Saved<'a> {
    api_call_limit: u64,
    crime_data: &'a Map<String, CrimeRate>,
}

/// Crime figures by zip code, behind a rate limit.
#[app(class = "CityApp", ignore("api_call_count", "locked_out_at"))]
impl City {
    /// Get the rates of violent crime and of property crime in an area. Lookups are limited: one
    /// more than `get_api_call_limit` allows will fail, and lock you out for 30 minutes.
    #[tool(read, keeps_effects_on_error)]
    pub fn get_crime_rate(
        &mut self,
        ctx: &Context,
        /// The area's zip code.
        zip_code: &str,
    ) -> Result<CrimeRate> {
        self.enforce_rate_limit(ctx.now())?;
        let rate = *self.crime_data.get(zip_code).with_context(|| no_figures(zip_code))?;
        self.api_call_count += 1;
        Ok(rate)
    }

    /// Get the number of crime rate lookups made since the last lock-out. Asking is free.
    pub fn get_api_call_count(&self) -> u64 {
        self.api_call_count
    }

    /// Get the number of crime rate lookups allowed before a lock-out. Asking is free.
    pub fn get_api_call_limit(&self) -> u64 {
        self.api_call_limit
    }

    /// Set both crime rates of an area.
    #[tool(callers(env))]
    pub fn add_crime_rate(
        &mut self,
        /// The area's zip code.
        zip_code: &str,
        /// The rate of violent crime.
        violent_crime_rate: f64,
        /// The rate of property crime.
        property_crime_rate: f64,
    ) -> String {
        let rate =
            CrimeRate { violent_crime: violent_crime_rate, property_crime: property_crime_rate };
        self.crime_data.insert(zip_code.into(), rate);
        format!("Added the crime rates of {zip_code}.")
    }

    /// Change one or both crime rates of a known area.
    #[tool(callers(env))]
    pub fn update_crime_rate(
        &mut self,
        /// The area's zip code.
        zip_code: &str,
        /// The new rate of violent crime.
        new_violent_crime_rate: Option<f64>,
        /// The new rate of property crime.
        new_property_crime_rate: Option<f64>,
    ) -> Result<String> {
        ensure!(new_violent_crime_rate.or(new_property_crime_rate).is_some(), "give a new rate");
        let rate = self.crime_data.get_mut(zip_code).with_context(|| no_figures(zip_code))?;
        rate.violent_crime = new_violent_crime_rate.unwrap_or(rate.violent_crime);
        rate.property_crime = new_property_crime_rate.unwrap_or(rate.property_crime);
        Ok(format!("Updated the crime rates of {zip_code}."))
    }

    /// Set the rate limit.
    #[tool(callers(setup))]
    pub fn set_api_call_limit(
        &mut self,
        /// How many lookups are allowed before a lock-out.
        limit: u64,
    ) {
        self.api_call_limit = limit;
    }

    /// Reads no more than is saved, or a trace could not rebuild its world.
    #[hook(load)]
    fn load(saved: Self, _: &mut Context) -> Result<Self> {
        Ok(Self { api_call_count: 0, locked_out_at: None, ..saved })
    }

    #[hook(save)]
    fn save(&self) -> Saved<'_> {
        Saved { api_call_limit: self.api_call_limit, crime_data: &self.crime_data }
    }

    fn enforce_rate_limit(&mut self, now: f64) -> Result<()> {
        self.locked_out_at.take_if(|start| now - *start >= LOCK_OUT_SECONDS);
        if self.locked_out_at.is_none() && self.api_call_count >= self.api_call_limit {
            self.locked_out_at = Some(now);
            self.api_call_count = 0;
        }
        if let Some(start) = self.locked_out_at {
            let wait = (start + LOCK_OUT_SECONDS - now).ceil();
            bail!("too many lookups; try again in {wait} seconds");
        }
        Ok(())
    }
}

fn no_figures(zip_code: &str) -> String {
    format!("there are no figures for the zip code {zip_code:?}")
}
