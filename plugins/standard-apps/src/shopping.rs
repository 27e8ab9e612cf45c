use indexmap::IndexMap;
use soundstage_api::apps::null_as_default;
use soundstage_api::apps::shopping::{
    CartItem, Item, NewItem, Order, OrderDate, OrderStatus, Product, ProductPage,
};
use soundstage_api::prelude::*;
use soundstage_api::wire::Object;

use crate::paging::Page;
use crate::search::Query;
use crate::{dates, noise, notify, records};

const ITEMS_PER_NOISE_PRODUCT: usize = 2;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Shopping {
    #[serde(deserialize_with = "null_as_default")]
    products: Map<String, Product>,
    /// By item id.
    #[serde(deserialize_with = "null_as_default")]
    cart: Map<String, CartItem>,
    /// From item id to code to percent off.
    #[serde(deserialize_with = "null_as_default")]
    discount_codes: Map<String, Map<String, f64>>,
    #[serde(deserialize_with = "null_as_default")]
    orders: Map<String, Order>,
}

/// An online shop: browse products, fill the cart, place and cancel orders.
#[app(class = "ShoppingApp", ignore("order_date"))]
impl Shopping {
    /// List a page of the catalogue, from product name to product id, sorted by name. `metadata`
    /// gives the total. `get_product_details` has the prices and the items that can be bought.
    #[tool(callers(agent, setup))]
    pub fn list_all_products(
        &self,
        /// How many products to skip.
        #[default(0)]
        offset: usize,
        /// The most products to return.
        #[default(10)]
        limit: usize,
    ) -> ProductPage {
        let mut sorted: Vec<_> = self.products.values().collect();
        sorted.sort_by_key(|product| &product.name);
        let page = Page { offset, limit };
        let mut products = Map::new();
        for Product { name, product_id, .. } in page.of(sorted) {
            // Names are keys here, so a second product of one name needs another.
            let is_taken = products.contains_key(name);
            let key = if is_taken { format!("{name} ({product_id})") } else { name.clone() };
            products.insert(key, product_id.clone());
        }
        ProductPage { products, metadata: page.info(self.products.len()) }
    }

    /// Get a product with its variants: the items that can be bought, each with an `item_id`, a
    /// price, its availability and options such as size or colour.
    #[tool(callers(agent, setup))]
    pub fn get_product_details(
        &self,
        /// The `product_id`, from `list_all_products` or `search_product`; not an item id.
        product_id: &str,
    ) -> Result<&Product> {
        records::get(&self.products, "product", product_id)
    }

    /// Find products by name, and get a page of them with their variants. If the page is full, more
    /// may follow.
    #[tool(callers(agent, setup))]
    pub fn search_product(
        &self,
        /// A part of the name, matched as one piece, ignoring case; the spelling must be right.
        product_name: &str,
        /// How many matching products to skip.
        #[default(0)]
        offset: usize,
        /// The most products to return.
        #[default(10)]
        limit: usize,
    ) -> Vec<&Product> {
        let mut query = Query::new(product_name);
        let hits = self.products.values().filter(|product| query.is_in(&product.name));
        Page { offset, limit }.of(hits).collect()
    }

    /// Put an available item in the cart, on top of any that are in it already. Nothing is bought
    /// until `checkout`. Returns the item's id.
    pub fn add_to_cart(
        &mut self,
        /// The `item_id` of one of a product's variants; not the product's id.
        #[compare(exact)]
        item_id: String,
        /// How many to add; at least 1.
        #[default(1)]
        #[compare(exact)]
        quantity: u32,
    ) -> Result<String> {
        ensure!(quantity > 0, "the quantity must be at least 1");
        let (_, item) = find_item(&self.products, &item_id)?;
        ensure!(item.available, "that item is not available");
        let line = self.cart.get_or_insert_with(item_id.clone(), || line_of(item, 0));
        line.quantity = line.quantity.checked_add(quantity).context("the quantity is too large")?;
        Ok(item_id)
    }

    /// Take some or all of an item out of the cart. Returns the item's id.
    pub fn remove_from_cart(
        &mut self,
        /// The `item_id`, from `list_cart`.
        #[compare(exact)]
        item_id: String,
        /// How many to take out; at most as many as the cart holds.
        #[default(1)]
        #[compare(exact)]
        quantity: u32,
    ) -> Result<String> {
        let line = records::get_mut(&mut self.cart, "item in the cart", &item_id)?;
        let left = line.quantity.checked_sub(quantity);
        line.quantity = left.with_context(|| format!("the cart holds only {}", line.quantity))?;
        if line.quantity == 0 {
            self.cart.remove(&item_id);
        }
        Ok(item_id)
    }

    /// Get what is in the cart, by item id, with quantities and unit prices.
    pub fn list_cart(&self) -> &Map<String, CartItem> {
        &self.cart
    }

    /// Buy everything in the cart as one order, which empties the cart. Returns the order's id.
    pub fn checkout(
        &mut self,
        ctx: &mut Context,
        /// A code, spelt exactly. Unless it is valid for every item in the cart, nothing is bought.
        #[compare(trimmed)]
        discount_code: Option<&str>,
    ) -> Result<String> {
        ensure!(!self.cart.is_empty(), "the cart is empty");
        let order = Order {
            order_status: OrderStatus::Processed.as_str().into(),
            order_date: Some(OrderDate::Iso8601(dates::iso8601(ctx.now()))),
            order_total: self.cart_total(discount_code.filter(|code| !code.is_empty()))?,
            order_id: ctx.new_id(),
            order_items: std::mem::take(&mut self.cart),
        };
        Ok(self.place(order))
    }

    /// Get the items that a discount code is valid for, from item id to percent off.
    pub fn get_discount_code_info(
        &self,
        /// The code, spelt exactly.
        #[default("")]
        discount_code: &str,
    ) -> IndexMap<&str, f64> {
        let items = self.discount_codes.iter();
        items.filter_map(|(id, codes)| Some((id.as_str(), *codes.get(discount_code)?))).collect()
    }

    /// Get every discount code, with the ids of the items that it is valid for.
    #[tool(callers(agent, setup))]
    pub fn get_all_discount_codes(&self) -> IndexMap<&str, Vec<&str>> {
        let mut items_by_code = IndexMap::<&str, Vec<&str>>::new();
        for (item_id, codes) in &self.discount_codes {
            for code in codes.keys() {
                items_by_code.entry(code).or_default().push(item_id);
            }
        }
        items_by_code
    }

    /// Get all of the user's orders, by id, each with its status, date, total and items.
    pub fn list_orders(&self) -> &Map<String, Order> {
        &self.orders
    }

    /// Get one order by its id.
    pub fn get_order_details(
        &self,
        /// The `order_id`, from `list_orders` or `checkout`.
        order_id: &str,
    ) -> Result<&Order> {
        records::get(&self.orders, "order", order_id)
    }

    /// Cancel a whole order whose status is `processed` or `shipped`. Returns its id.
    #[tool(callers(agent, env))]
    pub fn cancel_order(
        &mut self,
        ctx: &mut Context,
        /// The `order_id`, from `list_orders` or `checkout`.
        #[compare(exact)]
        order_id: String,
    ) -> Result<String> {
        let status = &mut records::get_mut(&mut self.orders, "order", &order_id)?.order_status;
        let open = [OrderStatus::Processed, OrderStatus::Shipped].map(OrderStatus::as_str);
        ensure!(
            open.contains(&status.as_str()),
            "that order is {status}, so it cannot be cancelled"
        );
        *status = OrderStatus::Cancelled.as_str().into();
        notify::unless_by_agent(ctx, format_args!("the order {order_id} has been cancelled"));
        Ok(order_id)
    }

    /// Add a product, as yet without items. Returns its id.
    #[tool(callers(env, setup))]
    pub fn add_product(
        &mut self,
        ctx: &mut Context,
        /// The product's name.
        name: String,
    ) -> String {
        notify::minor(ctx, format_args!("there is a new product: {name}"));
        let id = ctx.new_id();
        let product = Product { name, product_id: id.clone(), variants: Map::new() };
        self.products.insert(id.clone(), product);
        id
    }

    /// Add an item to a product. Returns the item's id.
    #[tool(callers(env, setup))]
    pub fn add_item_to_product(
        &mut self,
        ctx: &mut Context,
        /// The product's id.
        product_id: &str,
        /// The price of one.
        price: f64,
        /// What sets it apart from the product's other items, such as {"size": "M"}.
        #[default({})]
        options: Object,
        /// Whether it can be bought.
        #[default(true)]
        available: bool,
    ) -> Result<String> {
        let product = records::get_mut(&mut self.products, "product", product_id)?;
        let id = ctx.new_id();
        product
            .variants
            .insert(id.clone(), Item { price, available, item_id: id.clone(), options });
        notify::minor(ctx, format_args!("the product {product_id} has a new item"));
        Ok(id)
    }

    /// Add a product along with its items and their discount codes. Returns the product's id.
    #[tool(callers(env, setup))]
    pub fn add_product_with_items(
        &mut self,
        ctx: &mut Context,
        /// The product's name.
        name: String,
        /// Its variants.
        items: Vec<NewItem>,
    ) -> Result<String> {
        let product_id = self.add_product(ctx, name);
        for NewItem { price, available, options, discount_codes } in items {
            let item_id = self.add_item_to_product(ctx, &product_id, price, options, available)?;
            if !discount_codes.is_empty() {
                self.add_discount_code(ctx, &item_id, discount_codes)?;
            }
        }
        Ok(product_id)
    }

    /// Change an item's price, its availability or both; the cart is not affected. Returns its id.
    #[tool(callers(env, setup))]
    pub fn update_item(
        &mut self,
        /// The item's id.
        item_id: String,
        /// The new price.
        new_price: Option<f64>,
        /// Whether it can be bought from now on.
        new_availability: Option<bool>,
    ) -> Result<String> {
        ensure!(new_price.is_some() || new_availability.is_some(), "give a price or availability");
        let product_id = find_item(&self.products, &item_id)?.0.to_owned();
        let product = records::get_mut(&mut self.products, "product", &product_id)?;
        let item = records::get_mut(&mut product.variants, "item", &item_id)?;
        item.price = new_price.unwrap_or(item.price);
        item.available = new_availability.unwrap_or(item.available);
        Ok(item_id)
    }

    /// Make discount codes valid for an item.
    #[tool(callers(env, setup))]
    pub fn add_discount_code(
        &mut self,
        ctx: &mut Context,
        /// The item's id.
        item_id: &str,
        /// From code to percent off, such as {"SPRING": 10}.
        discount_code: Map<String, f64>,
    ) -> Result<String> {
        find_item(&self.products, item_id)?;
        let codes = self.discount_codes.get_or_insert_with(item_id.into(), Map::new);
        codes.extend(discount_code.iter().map(|(code, percent)| (code.clone(), *percent)));
        notify::minor(ctx, format_args!("the item {item_id} has a new discount code"));
        Ok(format!("Added the discount to the item {item_id}."))
    }

    /// Set an order's status, whatever it was before.
    #[tool(callers(env))]
    pub fn update_order_status(
        &mut self,
        ctx: &mut Context,
        /// The order's id.
        order_id: &str,
        /// The new status.
        #[default("shipped")]
        status: OrderStatus,
    ) -> Result<()> {
        records::get_mut(&mut self.orders, "order", order_id)?.order_status =
            status.as_str().into();
        notify::normal(ctx, format_args!("the status of the order {order_id} has changed"));
        Ok(())
    }

    /// Add an earlier order of one item, in place of any order with its id. Returns that id.
    #[tool(callers(setup))]
    pub fn add_order(
        &mut self,
        /// The id to give the order.
        order_id: String,
        /// Usually processed, shipped, delivered or cancelled.
        order_status: String,
        /// When it was placed, in Unix seconds.
        order_date: f64,
        /// What it cost in all.
        order_total: f64,
        /// The id of the item that was bought.
        item_id: String,
        /// How many were bought.
        quantity: u32,
    ) -> Result<String> {
        let (_, item) = find_item(&self.products, &item_id)?;
        let order_items = Map::from_iter([(item_id, line_of(item, quantity))]);
        let order_date = Some(OrderDate::UnixSeconds(order_date));
        Ok(self.place(Order { order_status, order_date, order_total, order_id, order_items }))
    }

    #[hook(load)]
    fn load(mut saved: Self, _: &mut Context) -> Result<Self> {
        for (key, product) in saved.products.iter_mut() {
            records::default_id(&mut product.product_id, key);
            for (key, item) in product.variants.iter_mut() {
                records::default_id(&mut item.item_id, key);
            }
        }
        for (key, order) in saved.orders.iter_mut() {
            records::default_id(&mut order.order_id, key);
        }
        Ok(saved)
    }

    /// A product takes every other delay, as its items count as events too.
    #[hook(noise)]
    fn noise(&self, ctx: &mut Context, spare: Self, delays: &[f64]) -> Result<()> {
        let products = noise::shuffled(ctx, spare.products.values());
        for (product, &delay) in products.into_iter().zip(delays.iter().skip(1).step_by(2)) {
            let variants = product.variants.iter().take(ITEMS_PER_NOISE_PRODUCT);
            let items = variants.map(|(id, item)| NewItem {
                price: item.price,
                available: item.available,
                options: item.options.clone(),
                discount_codes: spare.discount_codes.get(id).cloned().unwrap_or_default(),
            });
            let launch = noise::own_call(ctx, "add_product_with_items")
                .arg("name", &product.name)
                .arg("items", items.collect::<Vec<_>>());
            ctx.schedule(delay, launch)?;
        }
        Ok(())
    }

    fn cart_total(&self, discount_code: Option<&str>) -> Result<f64> {
        let mut total = 0.0;
        for (item_id, line) in &self.cart {
            let percent = discount_code.map_or(Ok(0.0), |code| self.percent_off(item_id, code))?;
            total += line.price * f64::from(line.quantity) * (1.0 - percent / 100.0);
        }
        ensure!(total.is_finite(), "the total is too large");
        Ok(total)
    }

    fn percent_off(&self, item_id: &str, code: &str) -> Result<f64> {
        let percent = self.discount_codes.get(item_id).and_then(|codes| codes.get(code));
        percent.copied().with_context(|| format!("{code:?} is not valid for the item {item_id}"))
    }

    fn place(&mut self, order: Order) -> String {
        let id = order.order_id.clone();
        self.orders.insert(id.clone(), order);
        id
    }
}

/// An item, and the id of its product.
fn find_item<'a>(products: &'a Map<String, Product>, item_id: &str) -> Result<(&'a str, &'a Item)> {
    let mut all = products.iter();
    match all.find_map(|(id, product)| Some((id.as_str(), product.variants.get(item_id)?))) {
        Some(found) => Ok(found),
        None if products.contains_key(item_id) => {
            bail!("{item_id:?} is a product's id; use the `item_id` of one of its variants")
        }
        None => bail!("there is no item with the id {item_id:?}"),
    }
}

fn line_of(item: &Item, quantity: u32) -> CartItem {
    let Item { price, available, item_id, options } = item.clone();
    CartItem { item_id, quantity, price, available, options }
}
