use soundstage_api::prelude::*;

use super::{Extractor, Request};

#[config]
pub struct Instructions {
    /// What is the model told before each text?
    #[default(
        "Extract facts from the user's text. Write dates as YYYY-MM-DD, and amounts as plain numbers."
    )]
    #[multiline]
    system_prompt: String,
}

/// Asks a model to extract the fields from a text.
#[component(offers = Extractor, id = "model-extractor", tags("extraction", "model"))]
pub async fn model_extractor(
    lab: &mut Lab,
    request: Request,
    told: &Instructions,
) -> Result<Value> {
    let Request { text, fields, model, temperature } = request;
    let form = match &fields[..] {
        [] => "Reply with the answer alone.".into(),
        _ => format!("Reply with one JSON object that has the keys {}.", fields.join(", ")),
    };
    let system = format!("{}\n\n{form}", told.system_prompt);
    let mut prompt = Prompt::new(text).system(system).temperature(temperature);
    prompt.model = model;
    let reply = lab.ask(prompt).await?.text;

    // Models often put words or a code fence around the object.
    let object = reply.find('{').zip(reply.rfind('}')).and_then(|(from, to)| reply.get(from..=to));
    Ok(object.and_then(|json| json.parse().ok()).unwrap_or_else(|| reply.trim().into()))
}
