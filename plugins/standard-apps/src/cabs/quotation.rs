//! What a ride would cost and how long it would take.
//!
//! There is no map. A route's distance is drawn when it is first quoted, and its first quotation
//! anchors all later ones.

use soundstage_api::apps::cabs::{Ride, Service};
use soundstage_api::prelude::*;

use crate::dates::HOUR;

const MINUTES_PER_KM: f64 = 1.2;

#[derive(Clone, Copy)]
pub struct Trip<'a> {
    pub start: &'a str,
    pub end: &'a str,
    pub time: f64,
}

pub fn quote(
    ctx: &mut Context,
    trip: Trip,
    service_type: &str,
    service: Service,
    history: &List<Ride>,
) -> Result<Ride> {
    let same_route = || {
        history.iter().filter(|ride| {
            ride.start_location.as_deref() == Some(trip.start)
                && ride.end_location.as_deref() == Some(trip.end)
        })
    };
    let known_distance = same_route().next().and_then(|ride| non_zero(ride.distance_km));
    let distance = known_distance.unwrap_or_else(|| ctx.random_float(5.0..20.0));
    let reach = service.max_distance_km;
    ensure!(
        distance <= reach,
        "the route is {distance:.1} km, and {service_type} goes up to {reach}"
    );

    let first = same_route().find(|ride| ride.service_type.as_deref() == Some(service_type));
    let drifted = first.and_then(|first| drifted_price(ctx, first, trip.time));
    Ok(Ride {
        ride_id: ctx.new_id(),
        status: None,
        service_type: Some(service_type.into()),
        start_location: Some(trip.start.into()),
        end_location: Some(trip.end.into()),
        price: Some(drifted.unwrap_or(distance * service.price_per_km)),
        duration: Some(distance * MINUTES_PER_KM + ctx.random_float(0.0..10.0)),
        time_stamp: Some(trip.time),
        distance_km: Some(distance),
        delay: Some(service.base_delay_min + ctx.random_int(1..=5) as f64),
        delay_history: Vec::new(),
    })
}

/// The further a ride lies after the first quotation, the more its price may differ.
fn drifted_price(ctx: &mut Context, first: &Ride, time: f64) -> Option<f64> {
    // Days ahead, the spread would reach below nothing.
    const LEAST_SHARE: f64 = 0.1;
    let price = non_zero(first.price)?;
    let hours = (time - first.time_stamp.unwrap_or(time)) / HOUR;
    let spread = (0.01 * hours).clamp(0.5, 1.5);
    Some(price * (1.0 + ctx.random_float(-spread..spread)).max(LEAST_SHARE))
}

/// Rides that a scenario adds have 0 for what is not known.
fn non_zero(figure: Option<f64>) -> Option<f64> {
    figure.filter(|figure| *figure != 0.0)
}
