//! Crime figures by zip code.

use serde::{Deserialize, Serialize};

use crate::handle;

/// Crime figures by zip code, behind a rate limit.
#[handle(class = "CityApp")]
pub trait City {
    fn get_crime_rate(zip_code: String) -> CrimeRate;
    fn get_api_call_count() -> u64;
    fn get_api_call_limit() -> u64;

    fn add_crime_rate(
        zip_code: String,
        violent_crime_rate: f64,
        property_crime_rate: f64,
    ) -> String;
    fn update_crime_rate(
        zip_code: String,
        new_violent_crime_rate: Option<f64>,
        new_property_crime_rate: Option<f64>,
    ) -> String;

    /// Set-up: how many lookups are allowed before a lock-out. At first 100.
    fn set_api_call_limit(limit: u64);
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CrimeRate {
    pub violent_crime: f64,
    pub property_crime: f64,
}
