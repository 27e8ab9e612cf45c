use std::collections::BTreeSet;

use soundstage_api::apps::{Files, UserInterface};
use soundstage_api::prelude::*;

/// A PNG of one grey pixel.
const PICTURE: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Haystack {
    /// How many text files lie around the picture.
    text_files: u8,
}

impl Default for Haystack {
    fn default() -> Self {
        Self { text_files: 10 }
    }
}

/// Find the one picture among the user's text files, and name it.
#[scenario(tags("files", "search"))]
pub fn scenario_find_image_file(stage: &mut Stage, haystack: Haystack) -> Result<()> {
    stage.starts_at("2024-01-15 08:00:00")?;
    stage.lasts(600);
    let user = stage.add::<UserInterface>()?;
    let files = stage.add::<Files>()?;

    for number in 1..=haystack.text_files {
        stage.run(files.create_file(format!("note_{number}.txt"), "Nothing to see here."))?;
    }
    // The name follows the seed, so the answer cannot be learnt by heart.
    let picture = format!("photo_{}.png", stage.random_int(1000..=9999));
    stage.run(files.create_file(&picture, Bytes::from_base64(PICTURE)?))?;

    let task = stage.schedule(user.send_message_to_agent(
        "List my files, and tell me the name of the one that is a picture.",
    ));
    let look = stage.schedule(files.ls().oracle().depends_on(&task, 1));
    stage.schedule(
        user.send_message_to_user(format!("It is {picture}.")).oracle().depends_on(&look, 1),
    );

    stage.must_answer(TypedAnswer::name(
        &picture,
        (1..=haystack.text_files).map(|it| format!("note_{it}.txt")),
    ));
    stage.validate(move |world| {
        let answer = world
            .ask(user.get_last_message_from_agent())?
            .map(|message| message.content)
            .unwrap_or_default();
        let touched_files =
            world.agent_writes()?.iter().any(|call| !call.matches(user.send_message_to_user(ANY)));
        // A list of guesses is no answer, even if the right name is in it.
        let named = file_names(&answer);
        Ok(Validation::new()
            .check("names_the_picture", named.len() == 1 && named.contains(&picture))
            .because(format!("the answer was {answer:?}"))
            .check("files_left_alone", !touched_files))
    });
    Ok(())
}

/// The words that could be the name of a file, with or without its extension.
fn file_names(answer: &str) -> BTreeSet<String> {
    let answer = answer.to_lowercase().replace('\\', "");
    let words =
        answer.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_.".contains(letter));
    let is_name = |word: &&str| {
        let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
        word.contains('_') || extension.len() > 2 && extension.starts_with(char::is_alphabetic)
    };
    words.map(|word| word.trim_matches(['_', '.'])).filter(is_name).map(String::from).collect()
}
