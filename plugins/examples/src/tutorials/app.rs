//! An app is a struct. The documented `pub` methods of its `#[app]` block are its tools.

use soundstage_api::apps::{System, UserInterface};
use soundstage_api::prelude::*;

const DAY: f64 = 24.0 * 3600.0;

/// All of the state, and nothing else. `Map` and `List` keep forks cheap however large it grows.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Library {
    books: Map<String, Book>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Book {
    id: String,
    title: String,
    on_shelf: bool,
    /// In Unix seconds, while the user has it.
    due: Option<f64>,
}

/// A lending library.
#[app(tags("tutorial"))]
impl Library {
    // `&self` makes a tool read-only, and a read for the judge. It may return what it borrows.
    /// Find books by a part of the title.
    pub fn search(
        &self,
        /// Matched in any case. Leave it out to list every book.
        #[default("")]
        query: &str,
    ) -> Vec<&Book> {
        let query = query.to_lowercase();
        self.books.values().filter(|book| book.title.to_lowercase().contains(&query)).collect()
    }

    // `&mut self` makes it a write. An `Err` goes to the agent, and undoes all that the call did.
    /// Borrow a book that is on the shelf.
    pub fn borrow(
        &mut self,
        ctx: &mut Context,
        /// From `search`.
        book_id: &str,
        /// For how many days, from 1 to 28.
        #[default(14)]
        days: u32,
        /// A note for the librarian.
        #[compare(ignore)]
        _note: Option<String>,
    ) -> Result<()> {
        let book = self.book(book_id)?;
        ensure!(book.on_shelf, "{:?} is out; you will be told when it is back", book.title);
        ensure!((1..=28).contains(&days), "a loan lasts from 1 to 28 days");
        let due = ctx.now() + f64::from(days) * DAY;
        (book.on_shelf, book.due) = (false, Some(due));
        ctx.wake_at(due)
    }

    // The agent never sees tools that are for other callers.
    /// Add a book, and return its id.
    #[tool(callers(setup))]
    pub fn add_book(
        &mut self,
        ctx: &mut Context,
        title: String,
        #[default(true)] on_shelf: bool,
    ) -> String {
        // Ids and time come from the context, so every run can be repeated.
        let id = ctx.new_id();
        self.books.insert(id.clone(), Book { id: id.clone(), title, on_shelf, due: None });
        id
    }

    /// Another reader brings a book back.
    #[tool(callers(env))]
    pub fn bring_back(&mut self, ctx: &mut Context, book_id: &str) -> Result<()> {
        let book = self.book(book_id)?;
        book.on_shelf = true;
        ctx.notify(format!("Library: {:?} is back on the shelf.", book.title));
        Ok(())
    }

    // This runs at each time that was given to `wake_at`.
    #[hook(wake)]
    fn remind(&mut self, ctx: &mut Context) -> Result<()> {
        let now = ctx.now();
        for book in self.books.values().filter(|book| book.due == Some(now)) {
            ctx.notify(format!("Library: {:?} is due today.", book.title));
        }
        Ok(())
    }

    fn book(&mut self, id: &str) -> Result<&mut Book> {
        self.books.get_mut(id).with_context(|| format!("there is no book {id:?}"))
    }
}

/// Tutorial: writing an app.
#[scenario(tags("tutorial"))]
pub fn tutorial_app(stage: &mut Stage) -> Result<()> {
    let user = stage.add::<UserInterface>()?;
    stage.add::<System>()?;
    // Your own app gets a handle like the standard ones, and the oracle judges it like them.
    let library = stage.add::<Library>()?;

    stage.run(library.add_book("Emma"))?;
    let dune = stage.run(library.add_book("Dune").on_shelf(false))?;

    let task =
        stage.schedule(user.send_message_to_agent("Borrow Dune for a week as soon as it is back."));
    let back = stage.schedule(library.bring_back(&dune).depends_on(&task, 600));
    stage.schedule(library.borrow(&dune).days(7).oracle().depends_on(&back, 1));
    Ok(())
}
