use soundstage_api::prelude::*;

const RECALLED: usize = 10;

/// Has the model play its profile: it sees, decides and calls tools at every step.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PersonAgent {
    /// Its accounts of its latest steps, oldest first.
    recent: Vec<String>,
}

impl PersonAgent {
    async fn situation(&self, me: &mut Actor) -> Result<String> {
        Ok(format!(
            "What you did lately: {}\nWhat you see: {}",
            json!(self.recent),
            me.observe().await?
        ))
    }
}

impl Resident for PersonAgent {
    const NEEDS_MODEL: bool = true;

    async fn step(&mut self, me: &mut Actor, tick: f64) -> Result<()> {
        let situation = self.situation(me).await?;
        let task =
            format!("Do what you would do in the next {tick} seconds, which may be nothing.");
        let account = me.instruct(format!("{situation}\n\n{task}")).await?;
        me.note(&account);
        self.recent.push(account);
        self.recent.drain(..self.recent.len().saturating_sub(RECALLED));
        Ok(())
    }

    async fn ask(&mut self, me: &mut Actor, question: &str) -> Result<String> {
        let situation = self.situation(me).await?;
        me.instruct(format!("{situation}\n\n{question}")).await
    }
}
