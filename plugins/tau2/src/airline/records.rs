//! The airline's records, with their fields in the order in which they are shown.

use serde_json::Number;
use soundstage_api::prelude::*;

use crate::common::{Address, Name, PaymentMethod, found};

#[derive(Default, Serialize, Deserialize)]
pub struct Database {
    pub flights: Map<String, Flight>,
    pub users: Map<String, User>,
    pub reservations: Map<String, Reservation>,
}

#[derive(Serialize, Deserialize)]
pub struct Flight {
    pub flight_number: String,
    pub origin: String,
    pub destination: String,
    pub scheduled_departure_time_est: String,
    pub scheduled_arrival_time_est: String,
    pub dates: Map<String, Departure>,
}

/// A flight on one date. Only one that is `available` has seats and prices.
#[derive(Serialize, Deserialize)]
pub struct Departure {
    pub status: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub available_seats: Option<ByCabin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prices: Option<ByCabin>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ByCabin {
    basic_economy: i64,
    economy: i64,
    business: i64,
}

impl ByCabin {
    pub fn of(&mut self, cabin: &str) -> Result<&mut i64> {
        Ok(match cabin {
            "basic_economy" => &mut self.basic_economy,
            "economy" => &mut self.economy,
            "business" => &mut self.business,
            _ => bail!("there is no cabin `{cabin}`"),
        })
    }
}

/// A flight that a search has found.
#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    pub flight_number: String,
    pub origin: String,
    pub destination: String,
    pub status: String,
    pub scheduled_departure_time_est: String,
    pub scheduled_arrival_time_est: String,
    pub date: Option<String>,
    pub available_seats: ByCabin,
    pub prices: ByCabin,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct User {
    pub user_id: String,
    pub name: Name,
    pub address: Address,
    pub email: String,
    pub dob: String,
    pub payment_methods: Map<String, PaymentMethod>,
    pub saved_passengers: List<Passenger>,
    pub membership: String,
    pub reservations: List<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Reservation {
    pub reservation_id: String,
    pub user_id: String,
    pub origin: String,
    pub destination: String,
    pub flight_type: FlightType,
    pub cabin: String,
    pub flights: List<Leg>,
    pub passengers: List<Passenger>,
    pub payment_history: Vec<Payment>,
    pub created_at: String,
    /// An update stores these as they were sent, and 2.0 is then not 2.
    pub total_baggages: Number,
    pub nonfree_baggages: Number,
    pub insurance: Insurance,
    pub status: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Leg {
    pub flight_number: String,
    pub origin: String,
    pub destination: String,
    pub date: String,
    pub price: i64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct FlightInfo {
    /// Such as HAT001.
    pub flight_number: String,
    /// As YYYY-MM-DD.
    pub date: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Passenger {
    pub first_name: String,
    pub last_name: String,
    /// The date of birth, as YYYY-MM-DD.
    pub dob: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Payment {
    /// The id of one of the user's payment methods.
    pub payment_id: String,
    /// In dollars.
    pub amount: i64,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FlightType {
    RoundTrip,
    OneWay,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Insurance {
    Yes,
    No,
}

pub const CABINS: [&str; 3] = ["business", "economy", "basic_economy"];

// Any text, since an update with no flights stores whatever it is given.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Cabin(#[schemars(extend("enum" = CABINS))] pub String);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Integer(#[schemars(with = "i64")] pub Number);

pub fn float(number: &Number) -> f64 {
    number.as_f64().unwrap_or_default()
}

impl User {
    pub fn method(&self, id: &str) -> Result<&PaymentMethod> {
        found(self.payment_methods.get(id), "payment method of this user", id)
    }

    /// Only a gift card or a certificate can fall short.
    pub fn check_covers(&self, method: &str, price: f64) -> Result<()> {
        let is_short = self.method(method)?.amount.is_some_and(|amount| amount < price);
        ensure!(!is_short, "the balance of `{method}` does not cover the amount");
        Ok(())
    }

    /// A certificate is used up, whatever the price.
    pub fn pay(&mut self, method: &str, price: f64) -> Result<()> {
        if self.method(method)?.source == "certificate" {
            self.payment_methods.remove(method);
        } else if let Some(amount) =
            self.payment_methods.get_mut(method).and_then(|it| it.amount.as_mut())
        {
            *amount -= price;
        }
        Ok(())
    }
}

impl Reservation {
    /// For a change to it. A negative price is a refund.
    pub fn charge(&mut self, user: &mut User, method: String, price: f64) -> Result<()> {
        ensure!(
            user.method(&method)?.source != "certificate",
            "a certificate cannot pay for a change"
        );
        user.check_covers(&method, price)?;
        user.pay(&method, price)?;
        ensure!(price.fract() == 0.0, "the price is not a whole number of dollars");
        let payment = Payment { payment_id: method, amount: price as i64 };
        self.payment_history.extend((price != 0.0).then_some(payment));
        Ok(())
    }
}
