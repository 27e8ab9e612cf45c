//! Retail's records, with their fields in the order in which they are shown.

use serde_json::Number;
use soundstage_api::prelude::*;

use crate::common::{Address, Name, PaymentMethod, found};
use crate::python::round2;

#[derive(Default, Serialize, Deserialize)]
pub struct Database {
    pub products: Map<String, Product>,
    pub users: Map<String, User>,
    pub orders: Map<String, Order>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Product {
    pub name: String,
    pub product_id: String,
    pub variants: Map<String, Variant>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Variant {
    pub item_id: String,
    pub options: Map<String, String>,
    pub available: bool,
    pub price: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct User {
    pub user_id: String,
    pub name: Name,
    pub address: Address,
    pub email: String,
    pub payment_methods: Map<String, PaymentMethod>,
    pub orders: List<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    pub order_id: String,
    pub user_id: String,
    pub address: Address,
    pub items: List<Item>,
    pub status: String,
    pub fulfillments: List<Fulfillment>,
    pub payment_history: Vec<Payment>,
    pub cancel_reason: Option<String>,
    pub exchange_items: Option<Vec<String>>,
    pub exchange_new_items: Option<Vec<String>>,
    pub exchange_payment_method_id: Option<String>,
    pub exchange_price_difference: Option<Number>,
    pub return_items: Option<Vec<String>>,
    pub return_payment_method_id: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub name: String,
    pub product_id: String,
    pub item_id: String,
    pub price: f64,
    pub options: Map<String, String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Fulfillment {
    pub tracking_id: Vec<String>,
    pub item_ids: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Payment {
    pub transaction_type: Transaction,
    pub amount: f64,
    pub payment_method_id: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Transaction {
    Payment,
    Refund,
}

impl Payment {
    pub fn new(transaction_type: Transaction, amount: f64, method: &str) -> Self {
        Self { transaction_type, amount, payment_method_id: method.into() }
    }
}

impl User {
    pub fn method(&self, id: &str) -> Result<&PaymentMethod> {
        found(self.payment_methods.get(id), "payment method of this user", id)
    }

    /// Only a gift card can fall short.
    pub fn check_covers(&self, method: &str, amount: f64) -> Result<()> {
        let is_short = self.method(method)?.balance.is_some_and(|balance| balance < amount);
        ensure!(!is_short, "the balance of the gift card does not cover the amount");
        Ok(())
    }

    /// Only a gift card has a balance to change.
    pub fn credit(&mut self, method: &str, amount: f64) -> Result<()> {
        if self.method(method)?.balance.is_some() {
            let card = self.payment_methods.get_mut(method).and_then(|card| card.balance.as_mut());
            card.into_iter().for_each(|balance| *balance = round2(*balance + amount));
        }
        Ok(())
    }
}

impl Order {
    pub fn check_status(&self, wanted: &str) -> Result<()> {
        ensure!(self.status == wanted, "this takes an order that is {wanted}, and this one is not");
        Ok(())
    }

    /// Also once its items have been modified.
    pub fn check_still_pending(&self) -> Result<()> {
        if self.status.contains("pending") { Ok(()) } else { self.check_status("pending") }
    }

    pub fn check_has(&self, item_ids: &[String]) -> Result<()> {
        for id in item_ids {
            let listed = item_ids.iter().filter(|other| *other == id).count();
            let ordered = self.items.iter().filter(|item| item.item_id == *id).count();
            ensure!(
                listed <= ordered,
                "the order does not have item `{id}`, or not that many of it"
            );
        }
        Ok(())
    }
}
