//! Searching the timetable, and taking seats.

use soundstage_api::prelude::*;

use super::Airline;
use super::records::{Departure, Flight, FlightInfo, Leg, Offer};
use crate::common::found;

pub const AIRPORTS: [(&str, &str); 20] = [
    ("SFO", "San Francisco"),
    ("JFK", "New York"),
    ("LAX", "Los Angeles"),
    ("ORD", "Chicago"),
    ("DFW", "Dallas"),
    ("DEN", "Denver"),
    ("SEA", "Seattle"),
    ("ATL", "Atlanta"),
    ("MIA", "Miami"),
    ("BOS", "Boston"),
    ("PHX", "Phoenix"),
    ("IAH", "Houston"),
    ("LAS", "Las Vegas"),
    ("MCO", "Orlando"),
    ("EWR", "Newark"),
    ("CLT", "Charlotte"),
    ("MSP", "Minneapolis"),
    ("DTW", "Detroit"),
    ("PHL", "Philadelphia"),
    ("LGA", "LaGuardia"),
];

fn seats_key(flight: &str, date: &str) -> String {
    format!("{flight} on {date}")
}

impl Airline {
    pub(super) fn departure(&self, number: &str, date: &str) -> Result<(&Flight, &Departure)> {
        let flight = found(self.data.airline.flights.get(number), "flight", number)?;
        let departure =
            flight.dates.get(date).with_context(|| format!("{number} does not fly on `{date}`"))?;
        Ok((flight, departure))
    }

    /// `None` unless it can be booked on that date.
    fn offer(&self, flight: &Flight, date: &str) -> Option<Offer> {
        let departure = flight.dates.get(date).filter(|it| it.status == "available")?;
        let key = seats_key(&flight.flight_number, date);
        Some(Offer {
            flight_number: flight.flight_number.clone(),
            origin: flight.origin.clone(),
            destination: flight.destination.clone(),
            status: departure.status.clone(),
            scheduled_departure_time_est: flight.scheduled_departure_time_est.clone(),
            scheduled_arrival_time_est: flight.scheduled_arrival_time_est.clone(),
            date: Some(date.into()),
            available_seats: *self.seats.get(&key, departure.available_seats.as_ref())?,
            prices: departure.prices?,
        })
    }

    pub(super) fn search(&self, date: &str, is_wanted: impl Fn(&Flight) -> bool) -> Vec<Offer> {
        let flights = self.data.airline.flights.values().filter(|flight| is_wanted(flight));
        flights.filter_map(|flight| self.offer(flight, date)).collect()
    }

    pub(super) fn connections(
        &self,
        first: &Offer,
        destination: &str,
        date: &str,
    ) -> Result<Vec<Offer>> {
        let arrival = &first.scheduled_arrival_time_est;
        // The next day is always in May 2024 and has no leading zero, and times are compared as text.
        let day = date.get(date.len().saturating_sub(2)..).and_then(|day| day.parse::<i64>().ok());
        let date = match arrival.contains("+1") {
            true => format!("2024-05-{}", day.context("the date does not end in a day")? + 1),
            false => date.into(),
        };
        Ok(self.search(&date, |flight| {
            flight.origin == first.destination
                && flight.destination == destination
                && flight.scheduled_departure_time_est >= *arrival
        }))
    }

    /// At today's fare.
    pub(super) fn leg(&self, wanted: &FlightInfo, cabin: &str, passengers: usize) -> Result<Leg> {
        let FlightInfo { flight_number: number, date } = wanted;
        let offer = self.offer(self.departure(number, date)?.0, date);
        let mut offer = offer.with_context(|| format!("{number} cannot be booked for {date}"))?;
        ensure!(
            *offer.available_seats.of(cabin)? >= passengers as i64,
            "{number} has too few seats"
        );
        let Offer { flight_number, origin, destination, mut prices, .. } = offer;
        Ok(Leg {
            flight_number,
            origin,
            destination,
            date: date.clone(),
            price: *prices.of(cabin)?,
        })
    }

    pub(super) fn take_seats(&mut self, leg: &Leg, cabin: &str, count: usize) -> Result<()> {
        let original = self.departure(&leg.flight_number, &leg.date)?.1.available_seats;
        let seats =
            self.seats.get_mut(&seats_key(&leg.flight_number, &leg.date), original.as_ref());
        *seats.context("the flight has no seats")?.of(cabin)? -= count as i64;
        Ok(())
    }
}
