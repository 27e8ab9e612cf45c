use soundstage_api::prelude::*;

/// The app's whole state. `Map` and `List` keep forks cheap, and list in a stable order.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Todo {
    pub items: Map<String, Item>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    pub text: String,
    pub done: bool,
}

/// The user's to-do list.
#[app(class = "SdkTemplateTodo")]
impl Todo {
    /// List every item, oldest first.
    pub fn list_items(&self) -> Vec<&Item> {
        self.items.values().collect()
    }

    /// Add an item, and return its id.
    pub fn add_item(
        &mut self,
        ctx: &mut Context,
        /// What is to be done.
        #[compare(text)]
        text: String,
    ) -> String {
        let id = ctx.new_id();
        let item = Item { id: id.clone(), text, done: false };
        self.items.insert(id.clone(), item);
        id
    }

    /// Mark an item as done.
    pub fn complete_item(
        &mut self,
        /// From `list_items`.
        item_id: &str,
    ) -> Result<()> {
        let item = self.items.get_mut(item_id).context("there is no item with this id")?;
        ensure!(!item.done, "that item is done already");
        item.done = true;
        Ok(())
    }
}
