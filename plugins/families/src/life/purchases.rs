//! The shop's products, and what the user has ordered.

use soundstage_api::apps::shopping::{CartItem, Item, Order, OrderDate, Product};
use soundstage_api::wire::Object;
use soundstage_api::{Map, time};

use super::vocabulary::*;
use super::{Purchase, Story};
use crate::dates::DAY;

pub fn colour_of(item: &Item) -> &str {
    item.options["colour"].as_str().unwrap_or_default()
}

/// Whether it can still be cancelled.
pub fn is_open(order: &Order) -> bool {
    ["processed", "shipped"].contains(&order.order_status.as_str())
}

impl Story {
    /// Its colours all differ in price, and at least two are in stock. Returns its place.
    pub fn stock_product(&mut self, goods: &str) -> usize {
        let name = self.fresh(|chance| format!("{} {goods}", chance.pick(BRANDS)));
        let mut colours = COLOURS.to_vec();
        self.chance.shuffle(&mut colours);
        let (count, mut cents) = (self.chance.between(3..=4), self.chance.between(600..=9_000));
        let sold_out = self.chance.below(count as usize + 1);
        let mut items = Vec::from_iter((0..count as usize).map(|at| {
            cents += self.chance.between(50..=600);
            let options = Object::from_iter([("colour".into(), colours[at].into())]);
            let (price, item_id) = (cents as f64 / 100.0, self.chance.id());
            Item { price, available: at != sold_out, item_id, options }
        }));
        self.chance.shuffle(&mut items);
        let variants = items.into_iter().map(|item| (item.item_id.clone(), item)).collect();
        self.life.products.push(Product { name, product_id: self.chance.id(), variants });
        self.life.products.len() - 1
    }

    /// The shop often has another brand of the same goods.
    pub(super) fn make_purchase(&mut self) {
        let (goods, time) = (self.chance.pick(GOODS), self.earlier());
        if self.chance.one_in(2) {
            self.stock_product(goods);
        }
        let product = self.stock_product(goods);
        let Product { name, variants, .. } = self.life.products[product].clone();
        let item = self.chance.pick(&Vec::from_iter(variants.values()));
        let (quantity, order_id) = (self.chance.pick(&[1, 1, 2, 3]), self.chance.id());
        let total = (item.price * f64::from(quantity) * 100.0).round() / 100.0;
        let status = match self.today - time < 6.0 * DAY {
            true => self.chance.pick(&["processed", "processed", "shipped"]),
            false => self.chance.pick(&["delivered", "delivered", "shipped"]),
        };
        let text = format!(
            "Thank you for your order {order_id}: {quantity} x {name} in {}. We have charged you ${total:.2}.",
            colour_of(item)
        );
        self.receive(
            "orders@shop.example".into(),
            format!("Your order: {name}"),
            text,
            time + 60.0,
        );
        let recommended_by = self.chance.one_in(2).then(|| self.anyone());
        if let Some(friend) = recommended_by {
            let tip = one_of!(self.chance; "I can recommend the {name}.", "You should get the {name}, I love mine.");
            self.hear_from(friend, tip, time - DAY);
        }
        let Item { price, item_id, options, .. } = item.clone();
        let line = CartItem { item_id: item_id.clone(), quantity, price, available: true, options };
        self.life.orders.push(Order {
            order_status: status.into(),
            order_date: Some(OrderDate::Iso8601(time::format(time).replace(' ', "T") + "+00:00")),
            order_total: total,
            order_id,
            order_items: Map::from_iter([(item_id, line)]),
        });
        self.purchases.push(Purchase { product, time, recommended_by });
    }
}
