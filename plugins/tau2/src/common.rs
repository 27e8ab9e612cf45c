//! What the domains have in common.

use soundstage_api::prelude::*;

pub const TRANSFERRED: &str = "The user has been transferred to a human agent.";

#[derive(Clone, Serialize, Deserialize)]
pub struct Name {
    pub first_name: String,
    pub last_name: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Address {
    pub address1: String,
    pub address2: Option<String>,
    pub city: String,
    pub country: String,
    pub state: String,
    pub zip: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PaymentMethod {
    pub source: String,
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub brand: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_four: Option<String>,
    /// Of retail's gift cards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub balance: Option<f64>,
    /// Of the airline's gift cards and certificates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<f64>,
}

/// The error of a record that was looked for by its id.
pub fn found<T>(record: Option<T>, kind: &str, id: &str) -> Result<T> {
    record.with_context(|| format!("there is no {kind} `{id}`"))
}
