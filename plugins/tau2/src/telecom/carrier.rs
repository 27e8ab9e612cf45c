//! The agent's tools, and the carrier's side of a task's set-up and assertions.

use serde_json::Number;
use soundstage_api::prelude::*;

use super::records::{Bill, Customer, Device, Line, Plan, Service};
use crate::common::{TRANSFERRED, found};
use crate::python::{are_equal_in_any_case, float_text};

const CYCLE_END: &str = "2025-02-28";
const AWAITING_PAYMENT: &str = "Awaiting Payment";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Carrier {
    plans: List<Plan>,
    devices: List<Device>,
    lines: List<Line>,
    customers: List<Customer>,
    bills: List<Bill>,
}

/// tau2-bench's mobile carrier: its customers, lines and bills.
#[app(class = "Tau2Carrier", exact)]
impl Carrier {
    /// Find a customer by their own phone number, or by that of one of their lines.
    pub fn get_customer_by_phone(
        &self,
        /// The number, as in 555-000-0000.
        phone_number: &str,
    ) -> Result<&Customer> {
        let has_line =
            |id: &String| self.line(id).is_ok_and(|line| line.phone_number == phone_number);
        let has_it =
            |it: &&Customer| it.phone_number == phone_number || it.line_ids.iter().any(has_line);
        found(self.customers.iter().find(has_it), "customer with the number", phone_number)
    }

    /// Get a customer, with the ids of their lines and bills.
    pub fn get_customer_by_id(
        &self,
        /// The customer's id.
        customer_id: &str,
    ) -> Result<&Customer> {
        found(
            self.customers.iter().find(|it| it.customer_id == customer_id),
            "customer",
            customer_id,
        )
    }

    /// Find the customers who have a name and a date of birth.
    pub fn get_customer_by_name(
        &self,
        /// Their first and last name.
        full_name: &str,
        /// Their date of birth, as YYYY-MM-DD.
        dob: &str,
    ) -> Vec<&Customer> {
        let is_them = |it: &&Customer| {
            are_equal_in_any_case(&it.full_name, full_name) && it.date_of_birth == dob
        };
        self.customers.iter().filter(is_them).collect()
    }

    /// Get a line, a device, a bill, a customer or a plan.
    pub fn get_details_by_id(
        &self,
        /// Its id, which begins with L, D, B, C or P.
        id: &str,
    ) -> Result<Value> {
        Ok(match id.chars().next() {
            Some('L') => json!(self.line(id)?),
            Some('D') => {
                json!(found(self.devices.iter().find(|it| it.device_id == id), "device", id)?)
            }
            Some('B') => json!(self.bill(id)?),
            Some('C') => json!(self.get_customer_by_id(id)?),
            Some('P') => json!(self.plan(id)?),
            _ => bail!("`{id}` is not the id of a line, a device, a bill, a customer or a plan"),
        })
    }

    /// Suspend an active line, for six months at most.
    pub fn suspend_line(
        &mut self,
        /// The customer's id.
        customer_id: &str,
        /// The id of one of their lines.
        line_id: &str,
        /// Why it is suspended.
        _reason: String,
    ) -> Result<Value> {
        let line = self.edit_line(customer_id, line_id)?;
        line.suspend()?;
        Ok(json!({"message": "The line is suspended. Holding it costs $5 a month.", "line": line}))
    }

    /// Make a line active that is suspended, or is waiting to be activated.
    pub fn resume_line(
        &mut self,
        /// The customer's id.
        customer_id: &str,
        /// The id of one of their lines.
        line_id: &str,
    ) -> Result<Value> {
        let line = self.edit_line(customer_id, line_id)?;
        ensure!(
            matches!(&*line.status, "Suspended" | "Pending Activation"),
            "the line is not suspended"
        );
        (line.status, line.suspension_start_date) = ("Active".into(), None);
        Ok(json!({"message": "The line is active again.", "line": line}))
    }

    /// List a customer's bills, the latest first.
    pub fn get_bills_for_customer(
        &self,
        /// The customer's id.
        customer_id: &str,
        /// How many at most.
        #[default(12)]
        limit: i64,
    ) -> Result<Vec<&Bill>> {
        let mut bills = self.bills_of(self.get_customer_by_id(customer_id)?)?;
        bills.sort_by(|a, b| b.issue_date.cmp(&a.issue_date));
        // A negative limit counts from the end, as in Python.
        bills.truncate(
            usize::try_from(limit).unwrap_or(bills.len().saturating_add_signed(limit as isize)),
        );
        Ok(bills)
    }

    /// Ask a customer to pay a bill, which then awaits payment. Only one of theirs can at a time. It does not
    /// look whether the bill is paid already, so check that first.
    pub fn send_payment_request(
        &mut self,
        /// The customer's id.
        customer_id: &str,
        /// The id of one of their bills.
        bill_id: &str,
    ) -> Result<String> {
        let customer = self.get_customer_by_id(customer_id)?;
        ensure!(
            self.first_bill(customer, AWAITING_PAYMENT)?.is_none(),
            "one of the customer's bills awaits payment already"
        );
        found(
            customer.bill_ids.iter().find(|id| *id == bill_id),
            "bill of this customer",
            bill_id,
        )?;
        self.edit_bill(bill_id)?.status = AWAITING_PAYMENT.into();
        Ok(format!("The customer has been asked to pay bill {bill_id}."))
    }

    /// Tell how much data a line has used in this billing cycle, how much its plan allows, and how much was
    /// refuelled.
    pub fn get_data_usage(
        &self,
        /// The customer's id.
        customer_id: &str,
        /// The id of one of their lines.
        line_id: &str,
    ) -> Result<Value> {
        let line = self.own_line(customer_id, line_id)?;
        Ok(json!({
            "line_id": line_id,
            "data_used_gb": float_text(line.data_used_gb),
            "data_limit_gb": float_text(self.plan(&line.plan_id)?.data_limit_gb),
            "data_refueling_gb": float_text(line.data_refueling_gb),
            "cycle_end_date": CYCLE_END,
        }))
    }

    /// Let a line roam abroad.
    pub fn enable_roaming(
        &mut self,
        /// The customer's id.
        customer_id: &str,
        /// The id of one of their lines.
        line_id: &str,
    ) -> Result<&str> {
        let was_on =
            std::mem::replace(&mut self.edit_line(customer_id, line_id)?.roaming_enabled, true);
        Ok(if was_on {
            "The line already had roaming enabled."
        } else {
            "Roaming is now enabled on the line."
        })
    }

    /// Stop a line from roaming abroad.
    pub fn disable_roaming(
        &mut self,
        /// The customer's id.
        customer_id: &str,
        /// The id of one of their lines.
        line_id: &str,
    ) -> Result<&str> {
        let was_on = std::mem::take(&mut self.edit_line(customer_id, line_id)?.roaming_enabled);
        Ok(if was_on {
            "Roaming is now disabled on the line."
        } else {
            "The line already had roaming disabled."
        })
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

    /// Add data to a line, and charge it to the customer's next bill at their plan's price.
    pub fn refuel_data(
        &mut self,
        ctx: &mut Context,
        /// The customer's id.
        customer_id: &str,
        /// The id of one of their lines.
        line_id: &str,
        /// How many gigabytes.
        gb_amount: Number,
    ) -> Result<Value> {
        let rate =
            self.plan(&self.own_line(customer_id, line_id)?.plan_id)?.data_refueling_price_per_gb;
        let gigabytes =
            gb_amount.as_f64().filter(|it| *it > 0.0).context("the amount must be more than 0")?;
        let (charge, line) = (gigabytes * rate, self.edit_line(customer_id, line_id)?);
        line.data_refueling_gb += gigabytes;
        let refuelled = line.data_refueling_gb;

        let draft = self.first_bill(self.get_customer_by_id(customer_id)?, "Draft")?;
        let draft = match draft.map(|bill| bill.bill_id.clone()) {
            Some(id) => self.edit_bill(&id)?,
            None => {
                self.add_bill(customer_id, &format!("B{:.8}", ctx.new_id()), "2025-03", "Draft")?
            }
        };
        let amount = if gb_amount.is_f64() { float_text(gigabytes) } else { gb_amount.to_string() };
        draft.charge(format!("Data refueling: {amount} GB at ${}/GB", float_text(rate)), charge);
        Ok(json!({
            "message": format!("Line {line_id} has {amount} GB more, for ${charge:.2}."),
            "new_data_refueling_gb": float_text(refuelled),
            "charge": float_text(charge),
        }))
    }

    /// Set how much data a line has used.
    #[tool(callers(setup))]
    pub fn set_data_usage(
        &mut self,
        customer_id: &str,
        line_id: &str,
        data_used_gb: f64,
    ) -> Result<()> {
        self.edit_line(customer_id, line_id).map(|line| line.data_used_gb = data_used_gb)
    }

    /// Add an overdue bill for January, and suspend the line.
    #[tool(callers(setup))]
    pub fn suspend_line_for_overdue_bill(
        &mut self,
        customer_id: &str,
        line_id: &str,
        new_bill_id: &str,
        contract_ended: bool,
    ) -> Result<()> {
        let price = self.plan(&self.own_line(customer_id, line_id)?.plan_id)?.price_per_month;
        self.add_bill(customer_id, new_bill_id, "2025-01", "Overdue")?
            .charge(format!("Charge for line {line_id}"), price);
        let line = self.edit_line(customer_id, line_id)?;
        if contract_ended {
            line.contract_end_date = Some("2025-01-31".into());
        }
        line.suspend()
    }

    /// Whether a line was refuelled by this much.
    #[tool(callers(setup))]
    pub fn assert_data_refueling_amount(
        &self,
        customer_id: &str,
        line_id: &str,
        expected_amount: f64,
    ) -> Result<bool> {
        Ok((self.own_line(customer_id, line_id)?.data_refueling_gb - expected_amount).abs() < 1e-6)
    }

    /// Whether this bill is paid, or does not exist.
    #[tool(callers(setup))]
    pub fn assert_no_overdue_bill(&self, overdue_bill_id: &str) -> bool {
        self.bill(overdue_bill_id).ok().is_none_or(|bill| bill.status == "Paid")
    }

    /// What the phone with this number depends on.
    #[tool(callers(app))]
    pub fn service(&self, phone_number: &str) -> Result<Service> {
        let line = self.lines.iter().find(|line| line.phone_number == phone_number);
        let line = found(line, "line with the number", phone_number)?;
        let request =
            self.first_bill(self.get_customer_by_phone(phone_number)?, AWAITING_PAYMENT)?;
        Ok(Service {
            is_active: line.status == "Active",
            allows_roaming: line.roaming_enabled,
            is_out_of_data: line.data_used_gb
                >= self.plan(&line.plan_id)?.data_limit_gb + line.data_refueling_gb,
            payment_request: request.map(|bill| (bill.bill_id.clone(), bill.total_due)),
        })
    }

    /// The user has paid this bill.
    #[tool(callers(app))]
    pub fn settle(&mut self, bill_id: &str) -> Result<()> {
        self.edit_bill(bill_id).map(|bill| bill.status = "Paid".into())
    }
}

impl Carrier {
    /// In a world, where the phone looks for it.
    pub const NAME: &str = "carrier";

    fn plan(&self, id: &str) -> Result<&Plan> {
        found(self.plans.iter().find(|plan| plan.plan_id == id), "plan", id)
    }

    fn line(&self, id: &str) -> Result<&Line> {
        found(self.lines.iter().find(|line| line.line_id == id), "line", id)
    }

    fn own_line(&self, customer_id: &str, id: &str) -> Result<&Line> {
        let own = &self.get_customer_by_id(customer_id)?.line_ids;
        self.line(found(own.iter().find(|own| *own == id), "line of this customer", id)?)
    }

    fn edit_line(&mut self, customer_id: &str, id: &str) -> Result<&mut Line> {
        self.own_line(customer_id, id)?;
        found(self.lines.iter_mut().find(|line| line.line_id == id), "line", id)
    }

    fn bill(&self, id: &str) -> Result<&Bill> {
        found(self.bills.iter().find(|bill| bill.bill_id == id), "bill", id)
    }

    fn edit_bill(&mut self, id: &str) -> Result<&mut Bill> {
        found(self.bills.iter_mut().find(|bill| bill.bill_id == id), "bill", id)
    }

    fn bills_of(&self, customer: &Customer) -> Result<Vec<&Bill>> {
        customer.bill_ids.iter().map(|id| self.bill(id)).collect()
    }

    fn first_bill(&self, customer: &Customer, status: &str) -> Result<Option<&Bill>> {
        Ok(self.bills_of(customer)?.into_iter().find(|bill| bill.status == status))
    }

    fn add_bill(
        &mut self,
        customer_id: &str,
        id: &str,
        month: &str,
        status: &str,
    ) -> Result<&mut Bill> {
        let customer = self.customers.iter_mut().find(|it| it.customer_id == customer_id);
        found(customer, "customer", customer_id)?.bill_ids.push(id.into());
        self.bills.push(Bill::new(id, customer_id, month, status));
        self.edit_bill(id)
    }
}
