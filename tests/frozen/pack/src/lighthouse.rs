use soundstage_api::interfaces::{FileStore, Item, Layout, View};
use soundstage_api::prelude::*;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lighthouse {
    pub is_lit: bool,
    pub oil: u32,
    pub ships: Map<String, Ship>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ship {
    pub name: String,
    pub miles: i64,
    pub is_signalled: bool,
}

/// What a scenario file holds, which is less than the state.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stores {
    pub oil: u32,
    pub ships: Vec<String>,
}

/// A lighthouse.
#[app(class = "FrozenLighthouse", tags("sea"), interfaces("view"))]
impl Lighthouse {
    /// Light the lamp. It burns a litre, and needs trimming after a minute.
    pub fn light(&mut self, ctx: &mut Context) -> Result<()> {
        self.is_lit = true;
        self.oil = self.oil.checked_sub(1).context("there is no oil")?;
        ctx.wake_at(ctx.now() + 60.0)?;
        ctx.schedule(5, Self::handle().gull())
    }

    /// The ships in sight, by id.
    pub fn ships(&self) -> &Map<String, Ship> {
        &self.ships
    }

    /// Signal to a ship.
    pub fn signal(&mut self, ship_id: &str, #[compare(set)] flags: Vec<String>) -> Result<()> {
        self.ships.get_mut(ship_id).context("there is no such ship")?.is_signalled = true;
        ensure!(!flags.is_empty(), "a signal needs a flag");
        Ok(())
    }

    /// Who asks, of which app, and how long the chart is that the user supplied.
    pub fn bearings(&self, ctx: &Context) -> Result<Value> {
        let chart = ctx.supplied_file("chart.txt")?.map(|bytes| bytes.len());
        Ok(json!([ctx.caller(), ctx.app_name(), chart, ctx.supplied_file_size("chart.txt")?]))
    }

    /// Copy the names of the ships to a file, in whichever app holds files.
    pub fn file_report(&mut self, ctx: &mut Context, #[compare(path)] path: String) -> Result<()> {
        let files = ctx.find::<FileStore>().context("there is no file store")?;
        let names: Vec<_> = self.ships.values().map(|ship| ship.name.as_str()).collect();
        ctx.call(files.write_file(path, Bytes::from(names.join("\n").into_bytes())))
    }

    /// Lean on the railing.
    pub fn lean(&self) {
        panic!("the railing gave way")
    }

    /// A ship appears. Returns its id.
    #[tool(callers(env))]
    pub fn sight(&mut self, ctx: &mut Context, name: String) -> String {
        ctx.notify(format!("In sight: {name}"));
        self.add_ship(ctx, name)
    }

    /// A gull lands.
    #[tool(callers(env))]
    pub fn gull(&mut self, ctx: &mut Context) {
        ctx.notify_minor("A gull has landed.");
    }

    /// For the web page.
    #[tool(callers(app))]
    pub fn view(&self) -> View {
        let ships = self.ships.iter().map(|(id, ship)| Item::new(id, &ship.name));
        View::of_items(Layout::Contacts, ships)
    }

    fn add_ship(&mut self, ctx: &mut Context, name: String) -> String {
        let (id, miles) = (ctx.new_id(), ctx.random_int(1..=20));
        self.ships.insert(id.clone(), Ship { name, miles, is_signalled: false });
        id
    }

    #[hook(load)]
    fn load(saved: Stores, ctx: &mut Context) -> Result<Self> {
        let mut lighthouse = Self { oil: saved.oil, ..Self::default() };
        for name in saved.ships {
            lighthouse.add_ship(ctx, name);
        }
        Ok(lighthouse)
    }

    #[hook(save)]
    fn save(&self) -> Stores {
        Stores { oil: self.oil, ships: self.ships.values().map(|ship| ship.name.clone()).collect() }
    }

    #[hook(wake)]
    fn gutter(&mut self, ctx: &mut Context) -> Result<()> {
        ctx.alarm("The wick needs trimming.");
        Ok(())
    }

    #[hook(noise)]
    fn traffic(&self, ctx: &mut Context, spare: Stores, delays: &[f64]) -> Result<()> {
        let mut ships = spare.ships.into_iter().zip(delays);
        ships.try_for_each(|(name, delay)| ctx.schedule(*delay, Self::handle().sight(name)))
    }
}
