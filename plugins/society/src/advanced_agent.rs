use soundstage_api::prelude::*;

const RECALLED: usize = 5;
const REMEMBERED_CHARS: usize = 100;

/// Has a mood that follows what it sees, and remembers what it was asked.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AdvancedAgent {
    /// How it feels.
    mood: Mood,
    /// Oldest first.
    memories: List<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mood {
    #[default]
    Calm,
    Happy,
    Dejected,
}

impl Resident for AdvancedAgent {
    async fn step(&mut self, me: &mut Actor, _tick: f64) -> Result<()> {
        let seen = me.observe().await?.to_string().to_lowercase();
        let mentions = |words: [&str; 2]| words.iter().any(|word| seen.contains(word));
        self.mood = if mentions(["good", "smooth"]) {
            Mood::Happy
        } else if mentions(["bad", "difficult"]) {
            Mood::Dejected
        } else {
            Mood::Calm
        };
        Ok(())
    }

    async fn ask(&mut self, me: &mut Actor, question: &str) -> Result<String> {
        let older = self.memories.len().saturating_sub(RECALLED);
        let recent: Vec<_> = self.memories.iter().skip(older).collect();
        let mind = json!({"mood": self.mood, "recent_memories": recent});
        let answer = me.prompt(format!("On your mind: {mind}\n\n{question}")).await?;

        let gist: String = answer.chars().take(REMEMBERED_CHARS).collect();
        self.memories.push(format!("Asked: {question} Answered: {gist}"));
        Ok(answer)
    }
}
