//! The retail domain's tools.

mod records;

use std::collections::BTreeMap;

pub use records::Database;
use records::{Order, Payment, Product, Transaction, User, Variant};
use serde_json::Number;
use soundstage_api::prelude::*;
use soundstage_api::suite::{Edits, Shared};

use crate::calculate::calculate;
use crate::common::{Address, TRANSFERRED, found};
use crate::data::Data;
use crate::python::{are_equal_in_any_case, round2};

const REASONS: [&str; 2] = ["no longer needed", "ordered by mistake"];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Retail {
    data: Shared<Data>,
    users: Edits<User>,
    orders: Edits<Order>,
}

/// tau2-bench's online shop: its users, orders and products.
#[app(class = "Tau2Retail", exact)]
impl Retail {
    /// Work out an arithmetic expression, to two decimal places.
    pub fn calculate(
        &self,
        /// Numbers, spaces, brackets and + - * /, as in `2 * (3.5 + 4)`.
        expression: &str,
    ) -> Result<String> {
        calculate(expression)
    }

    /// Cancel an order that is still pending, and refund it: to a gift card at once, and otherwise in 5 to 7
    /// business days. Explain this to the user first, and get their explicit yes. Returns the order.
    pub fn cancel_pending_order(
        &mut self,
        /// The order's id, which begins with `#`, as in #W0000000.
        order_id: &str,
        /// Either `no longer needed` or `ordered by mistake`.
        reason: String,
    ) -> Result<&Order> {
        let (order, user) = self.edit(order_id)?;
        order.check_status("pending")?;
        ensure!(REASONS.contains(&&*reason), "the reason must be one of {REASONS:?}");
        // Earlier refunds are refunded too.
        for Payment { amount, payment_method_id, .. } in order.payment_history.clone() {
            user.credit(&payment_method_id, amount)?;
            order.payment_history.push(Payment::new(
                Transaction::Refund,
                amount,
                &payment_method_id,
            ));
        }
        (order.status, order.cancel_reason) = ("cancelled".into(), Some(reason));
        Ok(order)
    }

    /// Ask to exchange items of a delivered order for other items of the same products. An order can have
    /// only one exchange or return. Explain it to the user first, and get their explicit yes. Returns the order.
    pub fn exchange_delivered_order_items(
        &mut self,
        /// The order's id, which begins with `#`, as in #W0000000.
        order_id: &str,
        /// The ids of the items to give up. An id stands once for each piece.
        item_ids: Vec<String>,
        /// For each of those in turn, the id of another item of the same product.
        new_item_ids: Vec<String>,
        /// The id of the user's payment method that pays or gets the difference, such as gift_card_0000000.
        payment_method_id: String,
    ) -> Result<&Order> {
        self.order(order_id)?.check_status("delivered")?;
        let difference = round2(self.price_swap(order_id, &item_ids, &new_item_ids)?.0);
        let (order, user) = self.edit(order_id)?;
        user.check_covers(&payment_method_id, difference)?;
        order.status = "exchange requested".into();
        order.exchange_price_difference =
            if item_ids.is_empty() { Some(0.into()) } else { Number::from_f64(difference) };
        (order.exchange_items, order.exchange_new_items) = (sorted(item_ids), sorted(new_item_ids));
        order.exchange_payment_method_id = Some(payment_method_id);
        Ok(order)
    }

    /// Find a user's id by their name and zip code. Use it when they cannot give an email that is known.
    pub fn find_user_id_by_name_zip(
        &self,
        /// Their first name.
        first_name: &str,
        /// Their last name.
        last_name: &str,
        /// Their zip code.
        zip: &str,
    ) -> Result<&String> {
        self.find_user(|user| {
            user.address.zip == zip
                && are_equal_in_any_case(&user.name.first_name, first_name)
                && are_equal_in_any_case(&user.name.last_name, last_name)
        })
    }

    /// Find a user's id by their email.
    pub fn find_user_id_by_email(
        &self,
        /// Their email address.
        email: &str,
    ) -> Result<&String> {
        self.find_user(|user| are_equal_in_any_case(&user.email, email))
    }

    /// Get an order, with its status, items and payments.
    pub fn get_order_details(
        &self,
        /// The order's id, which begins with `#`, as in #W0000000.
        order_id: &str,
    ) -> Result<&Order> {
        self.order(order_id)
    }

    /// Get a product, with all of its items and whether each is available.
    pub fn get_product_details(
        &self,
        /// The product's id, which is not an item's id.
        product_id: &str,
    ) -> Result<&Product> {
        found(self.data.retail.products.get(product_id), "product", product_id)
    }

    /// Get one item: its options, its price and whether it is available.
    pub fn get_item_details(
        &self,
        /// The item's id, which is not a product's id.
        item_id: &str,
    ) -> Result<&Variant> {
        let mut products = self.data.retail.products.values();
        found(products.find_map(|product| product.variants.get(item_id)), "item", item_id)
    }

    /// Get a user, with their payment methods and the ids of their orders.
    pub fn get_user_details(
        &self,
        /// The user's id.
        user_id: &str,
    ) -> Result<&User> {
        found(self.users.get(user_id, self.data.retail.users.get(user_id)), "user", user_id)
    }

    /// List the name and the id of every product. Each comes as several items, with their own ids and options.
    pub fn list_all_product_types(&self) -> BTreeMap<&String, &String> {
        self.data.retail.products.values().map(|it| (&it.name, &it.product_id)).collect()
    }

    /// Change where a pending order is shipped. Explain it to the user first, and get their explicit yes.
    /// Returns the order.
    pub fn modify_pending_order_address(
        &mut self,
        /// The order's id, which begins with `#`, as in #W0000000.
        order_id: &str,
        /// The first line, with the street and the number.
        address1: String,
        /// The second line, such as a suite. It may be empty.
        address2: String,
        /// The city.
        city: String,
        /// The state, as its two letters.
        state: String,
        /// The country, such as USA.
        country: String,
        /// The zip code.
        zip: String,
    ) -> Result<&Order> {
        let (order, _) = self.edit(order_id)?;
        order.check_still_pending()?;
        order.address = Address { address1, address2: Some(address2), city, country, state, zip };
        Ok(order)
    }

    /// Change items of a pending order for other items of the same products. This works only once for an
    /// order. Explain it to the user first, and get their explicit yes. Returns the order.
    pub fn modify_pending_order_items(
        &mut self,
        /// The order's id, which begins with `#`, as in #W0000000.
        order_id: &str,
        /// The ids of the items to give up. An id stands once for each piece.
        item_ids: Vec<String>,
        /// For each of those in turn, the id of another item of the same product.
        new_item_ids: Vec<String>,
        /// The id of the user's payment method that pays or gets the difference, such as gift_card_0000000.
        payment_method_id: String,
    ) -> Result<&Order> {
        self.order(order_id)?.check_status("pending")?;
        let mut pairs = item_ids.iter().zip(&new_item_ids);
        ensure!(
            pairs.all(|(old, new)| old != new),
            "a new item must differ from the one that it replaces"
        );
        let (difference, last) = self.price_swap(order_id, &item_ids, &new_item_ids)?;
        let (order, user) = self.edit(order_id)?;
        user.check_covers(&payment_method_id, difference)?;
        user.credit(&payment_method_id, -difference)?;
        let kind = if difference > 0.0 { Transaction::Payment } else { Transaction::Refund };
        order.payment_history.push(Payment::new(kind, difference.abs(), &payment_method_id));
        for (old, new) in item_ids.iter().zip(new_item_ids) {
            let place = order.items.iter().position(|item| item.item_id == *old);
            // Every item gets the price and the options of the last pair.
            if let Some((item, last)) =
                place.and_then(|at| order.items.get_mut(at)).zip(last.as_ref())
            {
                (item.item_id, item.price, item.options) = (new, last.price, last.options.clone());
            }
        }
        order.status = "pending (item modified)".into();
        Ok(order)
    }

    /// Change how a pending order is paid. Explain it to the user first, and get their explicit yes. Returns
    /// the order.
    pub fn modify_pending_order_payment(
        &mut self,
        /// The order's id, which begins with `#`, as in #W0000000.
        order_id: &str,
        /// The id of another of the user's payment methods, such as credit_card_0000000.
        payment_method_id: &str,
    ) -> Result<&Order> {
        let (order, user) = self.edit(order_id)?;
        order.check_still_pending()?;
        user.method(payment_method_id)?;
        let [Payment { transaction_type: Transaction::Payment, amount, payment_method_id: old }] =
            &order.payment_history.clone()[..]
        else {
            bail!("the order must have exactly one payment, and no refund")
        };
        ensure!(old != payment_method_id, "the order is already paid with this method");
        user.check_covers(payment_method_id, *amount)?;
        user.credit(payment_method_id, -amount)?;
        user.credit(old, *amount)?;
        order.payment_history.push(Payment::new(Transaction::Payment, *amount, payment_method_id));
        order.payment_history.push(Payment::new(Transaction::Refund, *amount, old));
        Ok(order)
    }

    /// Change a user's default address. Explain it to the user first, and get their explicit yes. Returns the
    /// user.
    pub fn modify_user_address(
        &mut self,
        /// The user's id.
        user_id: &str,
        /// The first line, with the street and the number.
        address1: String,
        /// The second line, such as a suite. It may be empty.
        address2: String,
        /// The city.
        city: String,
        /// The state, as its two letters.
        state: String,
        /// The country, such as USA.
        country: String,
        /// The zip code.
        zip: String,
    ) -> Result<&User> {
        let user = found(
            self.users.get_mut(user_id, self.data.retail.users.get(user_id)),
            "user",
            user_id,
        )?;
        user.address = Address { address1, address2: Some(address2), city, country, state, zip };
        Ok(user)
    }

    /// Ask to return items of a delivered order. The user then gets an email on how to send them. Explain it
    /// to them first, and get their explicit yes. Returns the order.
    pub fn return_delivered_order_items(
        &mut self,
        /// The order's id, which begins with `#`, as in #W0000000.
        order_id: &str,
        /// The ids of the items to return. An id stands once for each piece.
        item_ids: Vec<String>,
        /// The id of the user's payment method that gets the refund: the order's own, or a gift card.
        payment_method_id: String,
    ) -> Result<&Order> {
        let (order, user) = self.edit(order_id)?;
        order.check_status("delivered")?;
        let is_original = order
            .payment_history
            .first()
            .is_some_and(|it| it.payment_method_id == payment_method_id);
        ensure!(
            user.method(&payment_method_id)?.balance.is_some() || is_original,
            "a refund goes to the method that paid for the order, or to a gift card"
        );
        order.check_has(&item_ids)?;
        (order.status, order.return_items) = ("return requested".into(), sorted(item_ids));
        order.return_payment_method_id = Some(payment_method_id);
        Ok(order)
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
}

impl Retail {
    pub fn of(data: &Shared<Data>) -> Self {
        Self { data: data.clone(), users: Edits::default(), orders: Edits::default() }
    }

    fn order(&self, id: &str) -> Result<&Order> {
        found(self.orders.get(id, self.data.retail.orders.get(id)), "order", id)
    }

    /// An order and its user, to change.
    fn edit(&mut self, id: &str) -> Result<(&mut Order, &mut User)> {
        let Database { users, orders, .. } = &self.data.retail;
        let order = found(self.orders.get_mut(id, orders.get(id)), "order", id)?;
        let user = found(
            self.users.get_mut(&order.user_id, users.get(&order.user_id)),
            "user",
            &order.user_id,
        )?;
        Ok((order, user))
    }

    fn find_user(&self, is_wanted: impl Fn(&User) -> bool) -> Result<&String> {
        let mut users = self.data.retail.users.iter();
        let user =
            users.find(|(id, original)| self.users.get(id, Some(original)).is_some_and(&is_wanted));
        user.map(|(id, _)| id).context("no user matches")
    }

    /// How much more the new items cost, unrounded, and the last of them.
    fn price_swap(
        &self,
        order_id: &str,
        old: &[String],
        new: &[String],
    ) -> Result<(f64, Option<Variant>)> {
        let (order, mut difference, mut last) = (self.order(order_id)?, 0.0, None);
        order.check_has(old)?;
        ensure!(old.len() == new.len(), "there must be one new item for each old one");
        for (old, new) in old.iter().zip(new) {
            let item = found(order.items.iter().find(|item| item.item_id == *old), "item", old)?;
            let variants = &self.get_product_details(&item.product_id)?.variants;
            let variant = found(variants.get(new), "item of the same product", new)?;
            ensure!(variant.available, "item `{new}` is not available");
            (difference, last) = (difference + (variant.price - item.price), Some(variant));
        }
        Ok((difference, last.cloned()))
    }
}

fn sorted(mut ids: Vec<String>) -> Option<Vec<String>> {
    ids.sort();
    Some(ids)
}
