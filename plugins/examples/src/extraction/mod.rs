//! `extraction-eval`: a procedure, two agents for it and a data set.

mod model;
mod rules;

use soundstage_api::prelude::*;

const PASS_MARK: f64 = 0.85;

pub fn register(registry: &mut Registry) {
    registry.procedure(extraction_eval);
    registry.component(rules::rule_extractor);
    registry.component(model::model_extractor);
    registry.dataset(
        "invoices.jsonl",
        "Made-up notes about invoices, each with its number, date and total.",
        include_str!("invoices.jsonl"),
    );
}

/// An agent that finds values in a text.
pub struct Extractor;

impl Interface for Extractor {
    const GROUP: &str = "agent";
    const NAME: &str = "extractor";
    type Input = Request;
    type Output = Value;
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    text: String,
    /// The keys of the object to answer with. Empty if the answer is no object.
    fields: Vec<String>,
    model: Option<String>,
    temperature: f64,
}

#[derive(Deserialize, JsonSchema)]
struct Item {
    text: String,
    expected: Value,
}

#[config]
struct Settings {
    /// Which agent extracts?
    #[default("rule-extractor")]
    agent: Nested<Extractor>,
    /// Which data set does it work on?
    ///
    /// Each row has a `text`, and what is `expected` from it.
    #[default("invoices")]
    dataset_id: Dataset<Item>,
    /// Which evaluator scores each answer?
    #[default("exact-match")]
    evaluator: Nested<Scorer>,
    /// Which model does the agent ask, if it asks one?
    ///
    /// By default the one that --model names.
    model: Option<String>,
    /// At what temperature?
    ///
    /// Lower values vary less.
    #[default(0.7)]
    #[range(0..=2)]
    temperature: f64,
    /// How many rows should be drawn at random?
    ///
    /// By default all are used.
    #[range(1..)]
    sample: Option<usize>,
}

/// Score an extraction agent on a labelled data set. It passes at 0.85.
#[procedure(id = "extraction-eval", tags("extraction", "eval", "procedure"))]
async fn extraction_eval(lab: &mut Lab, settings: &Settings) -> Result<()> {
    let Settings { agent, evaluator, model, temperature, .. } = settings;
    lab.result().tag("agent", agent.id()).tag("temperature", temperature);
    lab.config_note("temperature", *temperature, "Passed on to an agent that asks a model.");
    if let Some(model) = model {
        lab.result().tag("model", model);
        lab.config_note("model", model.as_str(), "The model that is being scored.");
    }

    let mut items: Vec<_> = (1..).zip(lab.load(&settings.dataset_id).await?).collect();
    ensure!(!items.is_empty(), "the data set `{}` has no rows", settings.dataset_id.id());
    if let Some(size) = settings.sample {
        lab.shuffle(&mut items);
        items.truncate(size);
    }

    let mut eval = lab.tracker("eval");
    for (row, Item { text, expected }) in items {
        let fields = expected.as_object().into_iter().flat_map(|its| its.keys().cloned()).collect();
        let request = Request { text, fields, model: model.clone(), temperature: *temperature };
        let began = lab.elapsed();
        let answer = lab.call(agent, &request).await?;
        let latency = lab.elapsed().saturating_sub(began).as_secs_f64() * 1000.0;
        lab.agent_turn(Turn::new(request.text, &answer).latency_ms(latency));

        let score = lab.call(evaluator, &Pair { answer, expected }).await?;
        eval.add_for(row, "accuracy", score).add_for(row, "latency_ms", latency);
    }

    let (accuracy, count) = (eval.average("accuracy")?, eval.count("accuracy"));
    lab.result()
        .set("accuracy_mean", accuracy)
        .set("latency_ms_mean", eval.average("latency_ms")?)
        .set("n", count)
        .pass_if(
            accuracy >= PASS_MARK,
            format!("accuracy is {accuracy:.3}, and {PASS_MARK} passes"),
        )
        .summarize(format!("{} scored {accuracy:.3} on {count} rows.", agent.id()));
    Ok(())
}
