use soundstage_api::interfaces::User;
use soundstage_api::prelude::*;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Radio {
    pub said: List<String>,
}

/// The line to the user.
#[app(class = "FrozenRadio", interfaces("user_profile"))]
impl Radio {
    /// The user calls.
    #[tool(callers(user), opens_turn)]
    pub fn hail(&mut self, ctx: &mut Context, text: String) {
        ctx.user_says(&text, Vec::new());
        self.said.push(text);
    }

    /// Answer the user.
    #[tool(ends_turn)]
    pub fn answer(&mut self, #[compare(answer)] text: String) {
        self.said.push(text);
    }

    /// Wait for news.
    #[tool(read, waits)]
    pub fn listen(&mut self, ctx: &mut Context, #[default(600)] seconds: u32) -> Result<()> {
        ctx.wait_for_notification(seconds)
    }

    /// Who the user is.
    #[tool(callers(app))]
    pub fn user_profile(&self) -> Option<User> {
        Some(User::new("Harbour Master", None))
    }
}
