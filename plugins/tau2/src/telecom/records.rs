//! The carrier's records, with their fields in the order in which they are shown.

use serde::Deserializer;
use soundstage_api::prelude::*;

pub const TODAY: &str = "2025-02-25";

/// The files have a `T` between the date and the time, and results a space.
fn datetime<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(reader)?.map(|text| text.replacen('T', " ", 1)))
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    pub plan_id: String,
    name: String,
    pub data_limit_gb: f64,
    pub price_per_month: f64,
    pub data_refueling_price_per_gb: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Device {
    pub device_id: String,
    device_type: String,
    model: String,
    imei: Option<String>,
    is_esim_capable: bool,
    #[serde(default)]
    activated: bool,
    #[serde(default, deserialize_with = "datetime")]
    activation_date: Option<String>,
    #[serde(default, deserialize_with = "datetime")]
    last_esim_transfer_date: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Line {
    pub line_id: String,
    pub phone_number: String,
    pub status: String,
    pub plan_id: String,
    device_id: Option<String>,
    #[serde(default)]
    pub data_used_gb: f64,
    #[serde(default)]
    pub data_refueling_gb: f64,
    #[serde(default)]
    pub roaming_enabled: bool,
    pub contract_end_date: Option<String>,
    last_plan_change_date: Option<String>,
    last_sim_replacement_date: Option<String>,
    pub suspension_start_date: Option<String>,
}

impl Line {
    pub fn suspend(&mut self) -> Result<()> {
        ensure!(self.status == "Active", "only an active line can be suspended");
        (self.status, self.suspension_start_date) = ("Suspended".into(), Some(TODAY.into()));
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Customer {
    pub customer_id: String,
    pub full_name: String,
    pub date_of_birth: String,
    email: String,
    pub phone_number: String,
    address: Address,
    account_status: String,
    #[serde(default)]
    payment_methods: Vec<PaymentMethod>,
    #[serde(default)]
    pub line_ids: Vec<String>,
    #[serde(default)]
    pub bill_ids: Vec<String>,
    #[serde(default, deserialize_with = "datetime")]
    created_at: Option<String>,
    last_extension_date: Option<String>,
    #[serde(default)]
    goodwill_credit_used_this_year: f64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Address {
    street: String,
    city: String,
    state: String,
    zip_code: String,
}

#[derive(Clone, Serialize, Deserialize)]
struct PaymentMethod {
    method_type: String,
    account_number_last_4: String,
    expiration_date: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Bill {
    pub bill_id: String,
    customer_id: String,
    period_start: String,
    period_end: String,
    pub issue_date: String,
    pub total_due: f64,
    due_date: String,
    #[serde(default)]
    line_items: Vec<BillItem>,
    pub status: String,
}

#[derive(Clone, Serialize, Deserialize)]
struct BillItem {
    description: String,
    amount: f64,
    date: String,
    item_type: String,
}

impl Bill {
    /// An empty one for a month of 31 days, given as YYYY-MM.
    pub fn new(id: &str, customer: &str, month: &str, status: &str) -> Self {
        Self {
            bill_id: id.into(),
            customer_id: customer.into(),
            period_start: format!("{month}-01"),
            period_end: format!("{month}-31"),
            issue_date: format!("{month}-01"),
            total_due: 0.0,
            due_date: format!("{month}-15"),
            line_items: Vec::new(),
            status: status.into(),
        }
    }

    pub fn charge(&mut self, description: String, amount: f64) {
        self.line_items.push(BillItem {
            description,
            amount,
            date: TODAY.into(),
            item_type: "Charge".into(),
        });
        self.total_due += amount;
    }
}

/// What the carrier knows that a phone depends on.
#[derive(Serialize, Deserialize)]
pub struct Service {
    pub is_active: bool,
    pub allows_roaming: bool,
    pub is_out_of_data: bool,
    /// The id and the amount of the bill that the user is asked to pay.
    pub payment_request: Option<(String, f64)>,
}

/// For a phone whose number is not known.
impl Default for Service {
    fn default() -> Self {
        Self {
            is_active: true,
            allows_roaming: false,
            is_out_of_data: false,
            payment_request: None,
        }
    }
}
