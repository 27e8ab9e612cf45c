//! A cab service.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::null_as_default;
use crate::{Map, handle};

/// A cab service, at first with the service types `Default`, `Premium` and `Van`. The user has at
/// most one current ride.
#[handle(class = "CabApp")]
pub trait Cabs {
    fn get_quotation(
        start_location: String,
        end_location: String,
        service_type: String,
        ride_time: Option<String>,
    ) -> Ride;
    /// A quotation for each service type.
    fn list_rides(
        start_location: String,
        end_location: String,
        ride_time: Option<String>,
    ) -> Vec<Ride>;
    fn order_ride(
        start_location: String,
        end_location: String,
        service_type: String,
        ride_time: Option<String>,
    ) -> Ride;
    /// Notifies, unless the agent does it.
    fn user_cancel_ride() -> String;
    fn get_current_ride_status() -> Ride;
    fn get_ride(idx: usize) -> Ride;
    fn get_ride_history(offset: Option<usize>, limit: Option<usize>) -> RidePage;
    fn get_ride_history_length() -> usize;

    /// `who_cancel` is `driver` or `user`. Notifies.
    fn cancel_ride(who_cancel: Option<String>, message: Option<String>) -> String;
    /// Notifies.
    fn end_ride() -> String;
    /// `status` is `DELAYED`, `IN_PROGRESS` or `ARRIVED_AT_PICKUP`. A minor notification.
    fn update_ride_status(status: String, message: Option<String>) -> String;

    /// Set-up: an earlier ride, which also fixes its route's distance. Returns its id.
    fn add_new_ride(
        service_type: String,
        start_location: String,
        end_location: String,
        price: f64,
        duration: Option<f64>,
        time_stamp: Option<f64>,
        distance_km: Option<f64>,
    ) -> String;
    /// Set-up: adds or changes a service type.
    fn set_service(service_type: String, service: Service);
}

/// A quotation or, once it has a status, a ride.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ride {
    #[serde(deserialize_with = "null_as_default")]
    pub ride_id: String,
    pub status: Option<String>,
    pub service_type: Option<String>,
    pub start_location: Option<String>,
    pub end_location: Option<String>,
    pub price: Option<f64>,
    /// In minutes.
    pub duration: Option<f64>,
    /// When the cab was wanted.
    pub time_stamp: Option<f64>,
    pub distance_km: Option<f64>,
    /// The wait for the cab, in minutes.
    pub delay: Option<f64>,
    #[serde(deserialize_with = "null_as_default")]
    pub delay_history: Vec<DelayReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DelayReport {
    pub delay: Option<f64>,
    /// That of the ride.
    pub time_stamp: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Service {
    #[serde(default)]
    pub nb_seats: u32,
    pub price_per_km: f64,
    pub base_delay_min: f64,
    pub max_distance_km: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RidePage<R = Ride> {
    /// By position in the history.
    pub rides: Map<usize, R>,
    pub range: (usize, usize),
    pub total: usize,
}
