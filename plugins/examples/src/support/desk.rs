//! The shop's side of a support desk.

use soundstage_api::prelude::*;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SupportDesk {
    orders: Map<String, Order>,
    /// One for each item, so it is the same whether they were refunded in one call or in several.
    refunds: List<Refund>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    email: String,
    status: String,
    days_since_delivery: Option<u32>,
    address: String,
    /// With their prices.
    items: Map<String, f64>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Refund {
    id: String,
    order_id: String,
    item: String,
    amount: f64,
    reason: String,
    made_at: f64,
}

/// A shop's orders, for its support desk.
#[app(ignore("reason"))]
impl SupportDesk {
    /// Get a customer's orders, by their ids.
    pub fn find_orders(
        &self,
        /// The customer's email address.
        email: &str,
    ) -> Result<Map<String, Order>> {
        let own = self.orders.iter().filter(|(_, order)| order.email.eq_ignore_ascii_case(email));
        let own = Map::from_iter(own.map(|(id, order)| (id.clone(), order.clone())));
        ensure!(!own.is_empty(), "no customer has the email `{email}`");
        Ok(own)
    }

    /// Refund items of an order. Returns the amount.
    pub fn refund_items(
        &mut self,
        ctx: &mut Context,
        /// The order's id.
        order_id: &str,
        /// The names of the items.
        items: Vec<String>,
        /// Why, in your own words.
        #[default("")]
        reason: &str,
    ) -> Result<f64> {
        let (order, mut total) =
            (self.orders.get(order_id).context("there is no such order")?, 0.0);
        for item in items {
            let amount =
                *order.items.get(&item).with_context(|| format!("the order has no `{item}`"))?;
            let is_refunded =
                self.refunds.iter().any(|it| it.order_id == order_id && it.item == item);
            ensure!(!is_refunded, "`{item}` has been refunded already");
            let (id, order_id, reason) = (ctx.new_id(), order_id.into(), reason.into());
            self.refunds.push(Refund { id, order_id, item, amount, reason, made_at: ctx.now() });
            total += amount;
        }
        Ok(total)
    }

    /// Change where an order is shipped.
    pub fn change_address(
        &mut self,
        /// The order's id.
        order_id: &str,
        /// The number and the street, as in `7 Elm Street`.
        address: &str,
    ) -> Result<()> {
        let order = self.orders.get_mut(order_id).context("there is no such order")?;
        ensure!(order.status == "pending", "the order has been shipped");
        order.address = address.trim().trim_end_matches('.').to_uppercase();
        Ok(())
    }
}
