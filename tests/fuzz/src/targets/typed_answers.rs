//! A typed answer, and what an agent says in reply to a question.

use anyhow::{Result, ensure};
use soundstage_api::answer::TypedAnswer;
use soundstage_api::words::Words;

pub fn run(input: &[u8]) -> Result<()> {
    let (answer, question, said): (TypedAnswer, String, String) = serde_json::from_slice(input)?;
    Words::of(&said);
    answer.read(&said, &question);
    ensure!(answer.is_valid(), "a scenario with it is refused");
    assert!(!answer.is_in("", &question), "silence is taken for {answer:?}");
    Ok(())
}
