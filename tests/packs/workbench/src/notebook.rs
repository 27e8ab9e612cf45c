use soundstage_api::Call;
use soundstage_api::prelude::*;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Notebook {
    notes: List<Note>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Note {
    id: String,
    text: String,
    time: f64,
}

/// Notes, and a tool for each thing that a context can do.
#[app]
impl Notebook {
    /// Add a note.
    pub fn write(&mut self, ctx: &mut Context, #[compare(exact)] text: String) -> Note {
        let note = Note { id: ctx.new_id(), text, time: ctx.now() };
        self.notes.push(note.clone());
        note
    }

    /// List the text of each note.
    pub fn read(&self) -> Vec<&str> {
        self.notes.iter().map(|note| note.text.as_str()).collect()
    }

    /// Add a note, a notification, an alarm and a later call, and then fail.
    pub fn fumble(&mut self, ctx: &mut Context) -> Result<()> {
        self.write(ctx, "fumbled".into());
        ctx.notify("fumbled");
        self.write_later(ctx, 5.0)?;
        self.set_alarm(ctx, 5.0)?;
        bail!("the pen broke")
    }

    /// The same, but what it did stays.
    #[tool(keeps_effects_on_error)]
    pub fn fumble_for_good(&mut self, ctx: &mut Context) -> Result<()> {
        self.fumble(ctx)
    }

    /// Have the environment add a note later.
    pub fn write_later(&mut self, ctx: &mut Context, delay: f64) -> Result<()> {
        ctx.schedule(delay, Call::<Value>::new(ctx.app_name(), "write").arg("text", "later"))
    }

    /// Ring after a delay.
    pub fn set_alarm(&mut self, ctx: &mut Context, delay: f64) -> Result<()> {
        ctx.wake_at(ctx.now() + delay)
    }

    /// Call a tool of any app, and note how that went.
    pub fn relay(
        &mut self,
        ctx: &mut Context,
        app: String,
        tool: String,
        #[default({})] args: Value,
        #[default(false)] then_fail: bool,
    ) -> Result<()> {
        let args = args.as_object().into_iter().flatten();
        let call = args.fold(Call::<Value>::new(app, tool), |call, (key, arg)| call.arg(key, arg));
        let news = ctx.call(call).map_or_else(|error| error.to_string(), |_| "relayed".into());
        self.write(ctx, news);
        ensure!(!then_fail, "the relay broke");
        Ok(())
    }

    /// Ask a tool of any app, from a read-only tool.
    pub fn peek(&self, ctx: &Context, app: String, tool: String) -> Result<Value> {
        ctx.ask(Call::new(app, tool))
    }

    /// Read a file that the user supplied.
    pub fn read_supplied(&self, ctx: &Context, path: &str) -> Result<Option<Bytes>> {
        ctx.supplied_file(path)
    }

    /// Send one notification of each urgency.
    #[tool(callers(env))]
    pub fn announce(&mut self, ctx: &mut Context) {
        ctx.alarm("alarm");
        ctx.notify("normal");
        ctx.notify_minor("minor");
    }

    #[hook(wake)]
    fn ring(&mut self, ctx: &mut Context) -> Result<()> {
        ctx.alarm("ring");
        Ok(())
    }
}

impl NotebookHandle {
    /// A test that is true once there is such a note.
    pub fn holds(self, text: &'static str) -> impl Fn(&World) -> Result<bool> + use<> {
        move |world| Ok(world.ask(self.read())?.iter().any(|note| note == text))
    }
}
