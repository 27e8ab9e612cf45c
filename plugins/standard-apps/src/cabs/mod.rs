mod quotation;

use soundstage_api::apps::cabs::{DelayReport, Ride, RidePage, Service};
use soundstage_api::apps::null_as_default;
use soundstage_api::prelude::*;

use self::quotation::Trip;
use crate::paging::Page;
use crate::{dates, notify};

const BOOKED: &str = "BOOKED";
const CANCELLED: &str = "CANCELLED";
const COMPLETED: &str = "COMPLETED";
const UNDER_WAY: [&str; 3] = ["DELAYED", "IN_PROGRESS", "ARRIVED_AT_PICKUP"];

#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Cabs {
    #[serde(deserialize_with = "null_as_default")]
    ride_history: List<Ride>,
    #[serde(deserialize_with = "null_as_default")]
    quotation_history: List<Ride>,
    #[serde(rename = "d_service_config")]
    services: Map<String, Service>,
    #[serde(skip_serializing_if = "Option::is_none")]
    current_ride: Option<Booking>,
}

/// The current ride, which stands in both histories.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Booking {
    ride_position: usize,
    quotation_position: usize,
    /// Gaia2's files have no place for the current ride, so only a scenario's own is saved.
    #[serde(default)]
    is_from_setup: bool,
}

impl Default for Cabs {
    fn default() -> Self {
        let service = |name: &str, nb_seats, price_per_km, base_delay_min| {
            (name.into(), Service { nb_seats, price_per_km, base_delay_min, max_distance_km: 25.0 })
        };
        Self {
            ride_history: List::new(),
            quotation_history: List::new(),
            services: Map::from_iter([
                service("Default", 4, 1.0, 5.0),
                service("Premium", 4, 2.0, 3.0),
                service("Van", 6, 1.5, 7.0),
            ]),
            current_ride: None,
        }
    }
}

/// A cab service: get quotations, and order and cancel rides.
#[app(
    class = "CabApp",
    ignore(
        "quotation_history",
        "current_ride",
        "price",
        "duration",
        "distance_km",
        "delay",
        "delay_history"
    )
)]
impl Cabs {
    /// Get a quotation for one service type, without ordering: the price, the distance in km, and in
    /// minutes the wait for the cab (`delay`) and the ride's `duration`. Prices vary between calls.
    #[tool(read)]
    pub fn get_quotation(
        &mut self,
        ctx: &mut Context,
        /// The address to be picked up at.
        start_location: &str,
        /// The address to go to.
        end_location: &str,
        /// Usually Default, Premium or Van; `list_rides` shows all.
        service_type: &str,
        /// When to be picked up, as YYYY-MM-DD HH:MM:SS in UTC. By default now.
        ride_time: Option<&str>,
    ) -> Result<Ride> {
        let time = dates::parse_or_now(ctx, ride_time)?;
        let service = *self.services.get(service_type).with_context(|| {
            let known: Vec<_> = self.services.keys().collect();
            format!("there is no service type {service_type:?}; the types are {known:?}")
        })?;
        let trip = Trip { start: start_location, end: end_location, time };
        let ride = quotation::quote(ctx, trip, service_type, service, &self.quotation_history)?;
        self.quotation_history.push(ride.clone());
        Ok(ride)
    }

    /// Get a quotation for every service type on one route, to compare them. Orders nothing.
    #[tool(callers(agent, setup), read)]
    pub fn list_rides(
        &mut self,
        ctx: &mut Context,
        /// The address to be picked up at.
        start_location: &str,
        /// The address to go to.
        end_location: &str,
        /// When to be picked up, as YYYY-MM-DD HH:MM:SS in UTC. By default now.
        ride_time: Option<&str>,
    ) -> Result<Vec<Ride>> {
        let services = self.services.clone();
        let quote = |service: &String| {
            self.get_quotation(ctx, start_location, end_location, service, ride_time)
        };
        services.keys().map(quote).collect()
    }

    /// Book a ride at a fresh price, and return it. There can be only one current ride: another can
    /// be ordered once it has ended or been cancelled.
    #[tool(callers(agent, setup))]
    pub fn order_ride(
        &mut self,
        ctx: &mut Context,
        /// The address to be picked up at.
        #[compare(place)]
        start_location: &str,
        /// The address to go to.
        #[compare(place)]
        end_location: &str,
        /// Usually Default, Premium or Van; `list_rides` shows all.
        #[compare(exact)]
        service_type: &str,
        /// When to be picked up, as YYYY-MM-DD HH:MM:SS in UTC. Leave it out for a ride now.
        #[compare(datetime)]
        ride_time: Option<&str>,
    ) -> Result<Ride> {
        ensure!(
            self.current_ride.is_none(),
            "there is a current ride; it must end or be cancelled"
        );
        self.current_ride = Some(Booking {
            ride_position: self.ride_history.len(),
            quotation_position: self.quotation_history.len(),
            is_from_setup: ctx.caller() == Caller::Setup,
        });
        let ride =
            self.get_quotation(ctx, start_location, end_location, service_type, ride_time)?;
        self.ride_history.push(ride);
        self.change_current_ride(|ride| {
            ride.status = Some(BOOKED.into());
            report_delay(ride);
        })
    }

    /// Cancel the user's current ride. Fails if there is none.
    pub fn user_cancel_ride(&mut self, ctx: &mut Context) -> Result<String> {
        self.cancel_ride(ctx, "user", None)
    }

    /// Get the user's current ride, with its status and the minutes still to wait (`delay`). Fails if
    /// there is none.
    #[tool(read)]
    pub fn get_current_ride_status(&mut self, ctx: &Context) -> Result<Ride> {
        self.change_current_ride(|ride| {
            ride.delay = remaining_delay(ride, ctx.now());
            report_delay(ride);
        })
    }

    /// Get one of the user's rides by its position in the history.
    #[tool(callers(agent, setup))]
    pub fn get_ride(
        &self,
        /// The position, counted from 0 for the oldest.
        idx: usize,
    ) -> Result<&Ride> {
        let total = self.ride_history.len();
        self.ride_history.get(idx).with_context(|| format!("index {idx} is past the {total} rides"))
    }

    /// List a page of the user's rides by position, oldest first, and their total.
    #[tool(callers(agent, setup))]
    pub fn get_ride_history(
        &self,
        /// How many rides to skip.
        #[default(0)]
        offset: usize,
        /// The most rides to return.
        #[default(10)]
        limit: usize,
    ) -> RidePage<&Ride> {
        let (page, total) = (Page { offset, limit }, self.ride_history.len());
        let rides = page.of(self.ride_history.iter().enumerate()).collect();
        RidePage { rides, range: page.range(total), total }
    }

    /// Get the number of rides in the user's history, cancelled ones included.
    #[tool(callers(agent, setup))]
    pub fn get_ride_history_length(&self) -> usize {
        self.ride_history.len()
    }

    /// Cancel the current ride. Returns the message, or else a confirmation.
    #[tool(callers(env, setup))]
    pub fn cancel_ride(
        &mut self,
        ctx: &mut Context,
        /// Either driver or user.
        #[default("driver")]
        who_cancel: &str,
        /// What they say.
        message: Option<String>,
    ) -> Result<String> {
        ensure!(["driver", "user"].contains(&who_cancel), "only the driver or the user can cancel");
        self.close_current_ride(CANCELLED)?;
        notify::unless_by_agent(ctx, "the ride has been cancelled");
        let message = message.filter(|message| !message.is_empty());
        Ok(message.unwrap_or_else(|| format!("The {who_cancel} cancelled the ride.")))
    }

    /// Complete the current ride.
    #[tool(callers(env))]
    pub fn end_ride(&mut self, ctx: &mut Context) -> Result<&str> {
        self.close_current_ride(COMPLETED)?;
        notify::normal(ctx, "the ride has been completed");
        Ok("The ride is over.")
    }

    /// Report on the current ride.
    #[tool(callers(env))]
    pub fn update_ride_status(
        &mut self,
        ctx: &mut Context,
        /// DELAYED, IN_PROGRESS or ARRIVED_AT_PICKUP.
        status: &str,
        /// What the driver says.
        message: Option<&str>,
    ) -> Result<String> {
        ensure!(UNDER_WAY.contains(&status), "the status must be one of {UNDER_WAY:?}");
        self.change_current_ride(|ride| ride.status = Some(status.into()))?;
        notify::minor(ctx, "the ride's status has been updated");
        Ok(match message {
            None | Some("") => format!("The ride is now {status}."),
            Some(message) => format!("The ride is now {status}. The driver says: {message}"),
        })
    }

    /// Add an earlier ride to the history; later quotations for its route follow its distance and
    /// price. It does not become the current ride. Returns its id.
    #[tool(callers(setup))]
    pub fn add_new_ride(
        &mut self,
        ctx: &mut Context,
        /// The service type.
        service_type: String,
        /// Where it started.
        start_location: String,
        /// Where it ended.
        end_location: String,
        /// What it cost.
        price: f64,
        /// How long it took, in minutes.
        #[default(0.0)]
        duration: f64,
        /// When it started, in Unix seconds.
        #[default(0.0)]
        time_stamp: f64,
        /// How far it went, or 0 if that is not known.
        #[default(0.0)]
        distance_km: f64,
    ) -> String {
        let id = ctx.new_id();
        let ride = Ride {
            ride_id: id.clone(),
            status: Some(BOOKED.into()),
            service_type: Some(service_type),
            start_location: Some(start_location),
            end_location: Some(end_location),
            price: Some(price),
            duration: Some(duration),
            time_stamp: Some(time_stamp),
            distance_km: Some(distance_km),
            ..Ride::default()
        };
        self.quotation_history.push(ride.clone());
        self.ride_history.push(ride);
        id
    }

    /// Add or change a service type.
    #[tool(callers(setup))]
    pub fn set_service(
        &mut self,
        /// Its name.
        service_type: String,
        /// Its seats, price, least wait in minutes, and reach.
        service: Service,
    ) {
        self.services.insert(service_type, service);
    }

    #[hook(load)]
    fn load(mut saved: Self, _: &mut Context) -> Result<Self> {
        saved.current_ride.iter_mut().for_each(|booking| booking.is_from_setup = true);
        Ok(saved)
    }

    #[hook(save)]
    fn save(&self) -> Self {
        let current_ride = self.current_ride.filter(|booking| booking.is_from_setup);
        Self { current_ride, ..self.clone() }
    }

    /// Changes the current ride in both histories, and returns it.
    fn change_current_ride(&mut self, change: impl FnOnce(&mut Ride)) -> Result<Ride> {
        let copies = self.current_ride.and_then(|booking| {
            let ride = self.ride_history.get_mut(booking.ride_position)?;
            Some((ride, self.quotation_history.get_mut(booking.quotation_position)?))
        });
        let (ride, quotation) = copies.context("there is no current ride")?;
        change(ride);
        quotation.clone_from(ride);
        Ok(ride.clone())
    }

    fn close_current_ride(&mut self, status: &str) -> Result<()> {
        self.change_current_ride(|ride| ride.status = Some(status.into()))?;
        self.current_ride = None;
        Ok(())
    }
}

fn report_delay(ride: &mut Ride) {
    ride.delay_history.push(DelayReport { delay: ride.delay, time_stamp: ride.time_stamp });
}

/// The wait that was promised at booking, less the minutes since the cab was wanted.
fn remaining_delay(ride: &Ride, now: f64) -> Option<f64> {
    let promised = ride.delay_history.first()?.delay?;
    let waited = (now - ride.time_stamp?).max(0.0) / 60.0;
    Some((promised - waited).max(0.0))
}
