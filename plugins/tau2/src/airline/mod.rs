//! The airline domain's tools.

mod flights;
mod records;

pub use records::Database;
use records::{
    ByCabin, CABINS, Cabin, FlightInfo, FlightType, Insurance, Integer, Leg, Offer, Passenger,
    Payment, Reservation, User, float,
};
use soundstage_api::prelude::*;
use soundstage_api::suite::{Edits, Shared};

use crate::calculate::calculate;
use crate::common::{PaymentMethod, TRANSFERRED, found};
use crate::data::Data;

const NOW: &str = "2024-05-15T15:00:00";
const NEW_RESERVATIONS: [&str; 3] = ["HATHAT", "HATHAU", "HATHAV"];
const NEW_CERTIFICATES: [&str; 3] =
    ["certificate_3221322", "certificate_3221323", "certificate_3221324"];
/// In dollars, for a passenger and for a bag.
const INSURANCE: i64 = 30;
const BAG: i64 = 50;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Airline {
    data: Shared<Data>,
    users: Edits<User>,
    reservations: Edits<Reservation>,
    seats: Edits<ByCabin>,
}

/// tau2-bench's airline: its users, reservations and flights.
#[app(class = "Tau2Airline", exact)]
impl Airline {
    /// Book a trip. The payments must add up to the fares, the insurance and the bags that are not free.
    /// Returns the reservation.
    #[tool(keeps_effects_on_error)]
    pub fn book_reservation(
        &mut self,
        /// The user's id.
        user_id: &str,
        /// The three letters of the airport to leave from.
        origin: &str,
        /// The three letters of the airport to arrive at.
        destination: &str,
        /// Whether the trip comes back.
        flight_type: FlightType,
        /// The class of every flight in it.
        cabin: Cabin,
        /// Every flight of the trip, in order.
        flights: Vec<FlightInfo>,
        /// Who flies.
        passengers: Vec<Passenger>,
        /// How much each payment method pays.
        payment_methods: Vec<Payment>,
        /// How many bags are checked in all.
        total_baggages: i64,
        /// How many of them are paid for.
        nonfree_baggages: i64,
        /// Whether the trip is insured.
        insurance: Insurance,
    ) -> Result<&Reservation> {
        let (user, Cabin(cabin), count) =
            (self.get_user_details(user_id)?, cabin, passengers.len());
        let id = NEW_RESERVATIONS.into_iter().find(|id| self.get_reservation_details(id).is_err());
        let id = id.context("no more reservations can be made")?;
        ensure!(CABINS.contains(&&*cabin), "there is no cabin `{cabin}`");
        let legs =
            flights.iter().map(|it| self.leg(it, &cabin, count)).collect::<Result<List<_>>>()?;
        let each = fares(&legs) + if insurance == Insurance::Yes { INSURANCE } else { 0 };
        let total =
            i128::from(each) * count as i128 + i128::from(BAG) * i128::from(nonfree_baggages);
        // Each is checked by itself, so one that stands twice can be overdrawn.
        payment_methods
            .iter()
            .try_for_each(|it| user.check_covers(&it.payment_id, it.amount as f64))?;
        let paid: i128 = payment_methods.iter().map(|it| i128::from(it.amount)).sum();
        ensure!(paid == total, "the payments add up to {paid}, but the total price is {total}");

        let user = self.edit_user(user_id)?;
        // A certificate that stands twice fails here, and what has been paid stays paid.
        payment_methods.iter().try_for_each(|it| user.pay(&it.payment_id, it.amount as f64))?;
        user.reservations.push(id.into());
        legs.iter().try_for_each(|leg| self.take_seats(leg, &cabin, count))?;
        let reservation = Reservation {
            reservation_id: id.into(),
            user_id: user_id.into(),
            origin: origin.into(),
            destination: destination.into(),
            flight_type,
            cabin,
            flights: legs,
            passengers: passengers.into_iter().collect(),
            payment_history: payment_methods,
            created_at: NOW.into(),
            total_baggages: total_baggages.into(),
            nonfree_baggages: nonfree_baggages.into(),
            insurance,
            status: None,
        };
        self.reservations.add(id, reservation);
        self.get_reservation_details(id)
    }

    /// Work out an arithmetic expression, to two decimal places.
    pub fn calculate(
        &self,
        /// Numbers, spaces, brackets and + - * /, as in `2 * (3.5 + 4)`.
        expression: &str,
    ) -> Result<String> {
        calculate(expression)
    }

    /// Cancel a whole reservation, and refund its payments. Returns the reservation.
    pub fn cancel_reservation(
        &mut self,
        /// The reservation's id, of six letters and digits.
        reservation_id: &str,
    ) -> Result<&Reservation> {
        // No seat and no balance comes back, and it can be done again.
        let (reservation, _) = self.edit(reservation_id)?;
        let payments = reservation.payment_history.clone().into_iter();
        reservation
            .payment_history
            .extend(payments.map(|it| Payment { amount: it.amount.saturating_neg(), ..it }));
        reservation.status = Some("cancelled".into());
        Ok(reservation)
    }

    /// Get a reservation, with its flights, passengers and payments.
    pub fn get_reservation_details(
        &self,
        /// The reservation's id, of six letters and digits.
        reservation_id: &str,
    ) -> Result<&Reservation> {
        let original = self.data.airline.reservations.get(reservation_id);
        found(self.reservations.get(reservation_id, original), "reservation", reservation_id)
    }

    /// Get a user, with their membership, their payment methods and the ids of their reservations.
    pub fn get_user_details(
        &self,
        /// The user's id.
        user_id: &str,
    ) -> Result<&User> {
        found(self.users.get(user_id, self.data.airline.users.get(user_id)), "user", user_id)
    }

    /// List every airport, with its three letters and its city.
    pub fn list_all_airports(&self) -> Vec<Value> {
        flights::AIRPORTS.iter().map(|(iata, city)| json!({"iata": iata, "city": city})).collect()
    }

    /// Find the direct flights between two airports that can be booked on a day.
    pub fn search_direct_flight(
        &self,
        /// The three letters of the airport to leave from.
        origin: &str,
        /// The three letters of the airport to arrive at.
        destination: &str,
        /// The day of departure, as YYYY-MM-DD.
        date: &str,
    ) -> Vec<Offer> {
        let offers = self.search(date, |it| it.origin == origin && it.destination == destination);
        offers.into_iter().map(|offer| Offer { date: None, ..offer }).collect()
    }

    /// Find the pairs of flights between two airports, with one stop, that can be booked on a day.
    pub fn search_onestop_flight(
        &self,
        /// The three letters of the airport to leave from.
        origin: &str,
        /// The three letters of the airport to arrive at.
        destination: &str,
        /// The day of departure, as YYYY-MM-DD.
        date: &str,
    ) -> Result<Vec<[Offer; 2]>> {
        let mut pairs = Vec::new();
        for first in self.search(date, |flight| flight.origin == origin) {
            let seconds = self.connections(&first, destination, date)?;
            pairs.extend(seconds.into_iter().map(|second| [first.clone(), second]));
        }
        Ok(pairs)
    }

    /// Give a user a travel certificate. Take care: it is real money.
    #[tool(numbers_as_sent)]
    pub fn send_certificate(
        &mut self,
        /// The user's id.
        user_id: &str,
        /// In dollars.
        amount: Integer,
    ) -> Result<String> {
        let (user, Integer(amount)) = (self.edit_user(user_id)?, amount);
        let id = NEW_CERTIFICATES.into_iter().find(|id| user.method(id).is_err());
        let id = id.context("the user can be given no more certificates")?;
        let certificate = PaymentMethod {
            source: "certificate".into(),
            id: id.into(),
            amount: Some(float(&amount)),
            ..PaymentMethod::default()
        };
        user.payment_methods.insert(id.into(), certificate);
        Ok(format!("User {user_id} now has {id}, which is worth {amount} dollars."))
    }

    /// Hand the user over to a human agent. Do so only if they ask for one, or if the policy and the tools
    /// cannot settle their case.
    pub fn transfer_to_human_agents(
        &self,
        /// What the user's case is about.
        _summary: String,
    ) -> &str {
        TRANSFERRED
    }

    /// Change how many bags a reservation has. Returns the reservation.
    #[tool(numbers_as_sent, keeps_effects_on_error)]
    pub fn update_reservation_baggages(
        &mut self,
        /// The reservation's id, of six letters and digits.
        reservation_id: &str,
        /// How many bags are checked in all from now on.
        total_baggages: Integer,
        /// How many of them are paid for.
        nonfree_baggages: Integer,
        /// The id of the user's credit card or gift card that pays or gets the difference.
        payment_id: String,
    ) -> Result<&Reservation> {
        let (reservation, user) = self.edit(reservation_id)?;
        let more = float(&nonfree_baggages.0) - float(&reservation.nonfree_baggages);
        reservation.charge(user, payment_id, BAG as f64 * more.max(0.0))?;
        (reservation.total_baggages, reservation.nonfree_baggages) =
            (total_baggages.0, nonfree_baggages.0);
        Ok(reservation)
    }

    /// Change the flights or the cabin of a reservation. Returns the reservation.
    pub fn update_reservation_flights(
        &mut self,
        /// The reservation's id, of six letters and digits.
        reservation_id: &str,
        /// The class of every flight from now on.
        cabin: Cabin,
        /// Every flight of the whole trip from now on, also those that stay as they are.
        flights: Vec<FlightInfo>,
        /// The id of the user's credit card or gift card that pays or gets the difference.
        payment_id: String,
    ) -> Result<&Reservation> {
        let (old, Cabin(cabin)) = (self.get_reservation_details(reservation_id)?, cabin);
        let leg = |new: &FlightInfo| {
            let is_same =
                |leg: &&Leg| leg.flight_number == new.flight_number && leg.date == new.date;
            let kept = old.flights.iter().find(is_same).filter(|_| old.cabin == cabin).cloned();
            kept.map_or_else(|| self.leg(new, &cabin, old.passengers.len()), Ok)
        };
        let legs = flights.iter().map(leg).collect::<Result<List<_>>>()?;
        let price = (fares(&legs) - fares(&old.flights)) * old.passengers.len() as i64;
        // No seat is taken or freed.
        let (reservation, user) = self.edit(reservation_id)?;
        reservation.charge(user, payment_id, price as f64)?;
        (reservation.flights, reservation.cabin) = (legs, cabin);
        Ok(reservation)
    }

    /// Change who flies on a reservation, but not how many. Returns the reservation.
    pub fn update_reservation_passengers(
        &mut self,
        /// The reservation's id, of six letters and digits.
        reservation_id: &str,
        /// All who fly from now on.
        passengers: Vec<Passenger>,
    ) -> Result<&Reservation> {
        let (reservation, _) = self.edit(reservation_id)?;
        ensure!(
            passengers.len() == reservation.passengers.len(),
            "the number of passengers cannot change"
        );
        reservation.passengers = passengers.into_iter().collect();
        Ok(reservation)
    }

    /// Tell whether a flight is available, on time, delayed, flying, landed or cancelled.
    pub fn get_flight_status(
        &self,
        /// Such as HAT001.
        flight_number: &str,
        /// The day of departure, as YYYY-MM-DD.
        date: &str,
    ) -> Result<&String> {
        Ok(&self.departure(flight_number, date)?.1.status)
    }
}

impl Airline {
    pub fn of(data: &Shared<Data>) -> Self {
        let (users, reservations, seats) = Default::default();
        Self { data: data.clone(), users, reservations, seats }
    }

    fn edit_user(&mut self, id: &str) -> Result<&mut User> {
        found(self.users.get_mut(id, self.data.airline.users.get(id)), "user", id)
    }

    /// A reservation and its user, to change.
    fn edit(&mut self, id: &str) -> Result<(&mut Reservation, &mut User)> {
        let Database { users, reservations, .. } = &self.data.airline;
        let reservation =
            found(self.reservations.get_mut(id, reservations.get(id)), "reservation", id)?;
        let user_id = &reservation.user_id;
        let user = found(self.users.get_mut(user_id, users.get(user_id)), "user", user_id)?;
        Ok((reservation, user))
    }
}

/// For one passenger.
fn fares(legs: &List<Leg>) -> i64 {
    legs.iter().map(|leg| leg.price).sum()
}
