//! An online shop.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PageInfo, null_as_default};
use crate::wire::Object;
use crate::{Map, handle};

/// An online shop. A product has variants, called items, and it is items that are bought.
#[handle(class = "ShoppingApp")]
pub trait Shopping {
    fn list_all_products(offset: Option<usize>, limit: Option<usize>) -> ProductPage;
    fn get_product_details(product_id: String) -> Product;
    fn search_product(
        product_name: String,
        offset: Option<usize>,
        limit: Option<usize>,
    ) -> Vec<Product>;
    fn add_to_cart(item_id: String, quantity: Option<u32>) -> String;
    fn remove_from_cart(item_id: String, quantity: Option<u32>) -> String;
    /// By item id.
    fn list_cart() -> Map<String, CartItem>;
    /// Returns the order's id.
    fn checkout(discount_code: Option<String>) -> String;
    /// From item id to percent off.
    fn get_discount_code_info(discount_code: Option<String>) -> Map<String, f64>;
    /// From code to item ids.
    fn get_all_discount_codes() -> Map<String, Vec<String>>;
    /// By order id.
    fn list_orders() -> Map<String, Order>;
    fn get_order_details(order_id: String) -> Order;
    /// Notifies, unless the agent does it.
    fn cancel_order(order_id: String) -> String;

    /// Returns the product's id. A minor notification.
    fn add_product(name: String) -> String;
    /// Returns the item's id. A minor notification.
    fn add_item_to_product(
        product_id: String,
        price: f64,
        options: Option<Object>,
        available: Option<bool>,
    ) -> String;
    /// Returns the product's id. Minor notifications.
    fn add_product_with_items(name: String, items: Vec<NewItem>) -> String;
    fn update_item(
        item_id: String,
        new_price: Option<f64>,
        new_availability: Option<bool>,
    ) -> String;
    /// `discount_code` maps codes to percent off: `json!({"SPRING": 10})`. A minor notification.
    fn add_discount_code(item_id: String, discount_code: Object) -> String;
    /// Notifies.
    fn update_order_status(order_id: String, status: Option<OrderStatus>);

    /// Set-up: an earlier order of one item.
    fn add_order(
        order_id: String,
        order_status: String,
        order_date: f64,
        order_total: f64,
        item_id: String,
        quantity: u32,
    ) -> String;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Product {
    pub name: String,
    #[serde(default)]
    pub product_id: String,
    /// By item id.
    #[serde(default, deserialize_with = "null_as_default")]
    pub variants: Map<String, Item>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub price: f64,
    #[serde(default = "in_stock")]
    pub available: bool,
    #[serde(default)]
    pub item_id: String,
    /// What sets it apart from the product's other items, such as size and colour.
    #[serde(default, deserialize_with = "null_as_default")]
    pub options: Object,
}

/// An item that has no id yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NewItem {
    pub price: f64,
    #[serde(default = "in_stock")]
    pub available: bool,
    #[serde(default)]
    pub options: Object,
    /// From code to percent off.
    #[serde(default)]
    pub discount_codes: Map<String, f64>,
}

/// A line of the cart or of an order, with the item as it was when first added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CartItem {
    pub item_id: String,
    pub quantity: u32,
    pub price: f64,
    #[serde(default = "in_stock")]
    pub available: bool,
    #[serde(default, deserialize_with = "null_as_default")]
    pub options: Object,
}

fn in_stock() -> bool {
    true
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    /// An [`OrderStatus`], or whatever other word a scenario has put here.
    pub order_status: String,
    pub order_date: Option<OrderDate>,
    pub order_total: f64,
    #[serde(default)]
    pub order_id: String,
    /// By item id.
    #[serde(default, deserialize_with = "null_as_default")]
    pub order_items: Map<String, CartItem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum OrderDate {
    Iso8601(String),
    UnixSeconds(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OrderStatus {
    Processed,
    Shipped,
    Delivered,
    Cancelled,
}

impl OrderStatus {
    /// As [`Order::order_status`] spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Processed => "processed",
            Self::Shipped => "shipped",
            Self::Delivered => "delivered",
            Self::Cancelled => "cancelled",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProductPage {
    /// From name to product id.
    pub products: Map<String, String>,
    pub metadata: PageInfo,
}
