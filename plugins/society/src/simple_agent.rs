use soundstage_api::prelude::*;

/// Looks around at each step, and answers questions through the model.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SimpleAgent {}

impl Resident for SimpleAgent {
    async fn step(&mut self, me: &mut Actor, _tick: f64) -> Result<()> {
        let seen = me.observe().await?;
        me.note(format!("{} sees {seen}", me.name()));
        Ok(())
    }

    async fn ask(&mut self, me: &mut Actor, question: &str) -> Result<String> {
        let answer = me.prompt(question).await;
        Ok(answer.unwrap_or_else(|error| format!("Sorry, I cannot answer: {error}")))
    }
}
