//! Procedures and their components, for the tests of experiments.

use soundstage_api::prelude::*;

fn register(registry: &mut Registry) {
    registry.procedure(my_scenario);
    registry.procedure(survey);
    registry.procedure(mishap);
    registry.component(my_evaluator);
    registry.component(my_agent);
    registry.component(tally);
    registry.component(chain);
}

export_pack!(register);

#[config]
struct Trial {
    #[choices("gpt-4o", "gpt-4o-mini", "o3")]
    #[default("gpt-4o")]
    model: String,
    #[range(0..=2)]
    #[default(0.7)]
    temperature: f64,
    dataset_id: Dataset<Row>,
    evaluator: Nested<Scorer>,
}

#[derive(Deserialize, JsonSchema)]
struct Row {
    answer: String,
    expected: String,
    weight: Option<f64>,
}

/// Scores answers that are given.
#[procedure(id = "my-scenario", tags("example"))]
async fn my_scenario(lab: &mut Lab, trial: &Trial) -> Result<()> {
    let mut scores = lab.tracker("given");
    for Row { answer, expected, weight } in lab.load(&trial.dataset_id).await? {
        let score = lab.call(&trial.evaluator, &Pair::of(answer.clone(), expected)).await?;
        scores.add_for(answer, "score", score * weight.unwrap_or(1.0));
    }
    let draw = lab.random_float(0.0..1.0);
    std::fs::write(lab.folders().other.join("draw.txt"), draw.to_string())?;
    lab.result().tag("model", &trial.model).tag("temperature", trial.temperature);
    lab.result().set("score", scores.average("score")?).set("draw", draw).mark_pass();
    Ok(())
}

/// Scores 1 if the lengths are equal.
#[component(id = "my-evaluator", offers = Scorer)]
async fn my_evaluator(_: &mut Lab, pair: Pair) -> Result<f64> {
    Ok((pair.answer.to_string().len() == pair.expected.to_string().len()).into())
}

/// The examples' interface, declared again as a stranger would.
struct Extractor;

impl Interface for Extractor {
    const GROUP: &str = "agent";
    const NAME: &str = "extractor";
    type Input = Value;
    type Output = Value;
}

#[config]
struct Patience {
    /// After how many texts does it panic?
    k: u32,
}

/// Gives each text back.
#[component(offers = Extractor, id = "my-agent")]
async fn my_agent(_: &mut Lab, request: Value, patience: &mut Patience) -> Result<Value> {
    patience.k = patience.k.checked_sub(1).expect("out of patience");
    Ok(request["text"].clone())
}

struct Counter;

impl Interface for Counter {
    const GROUP: &str = "counter";
    const NAME: &str = "counter";
    type Input = ();
    type Output = i64;
}

#[config]
struct Tally {
    /// By how much?
    #[default(1)]
    step: i64,
    #[serde(skip)]
    count: i64,
}

/// Counts its calls.
#[component(offers = Counter)]
async fn tally(_: &mut Lab, _: (), its: &mut Tally) -> Result<i64> {
    its.count += its.step;
    Ok(its.count)
}

#[config]
struct Chain {
    /// Which counter is doubled?
    inner: Nested<Counter>,
}

/// Doubles another counter.
#[component(offers = Counter)]
async fn chain(lab: &mut Lab, _: (), its: &Chain) -> Result<i64> {
    Ok(2 * lab.call(&its.inner, &()).await?)
}

#[config]
struct Survey {
    /// What is the title?
    title: String,
    /// How many samples?
    ///
    /// Use -1 for all.
    #[default(100)]
    #[range(-1..)]
    samples: i32,
    /// Should it say more?
    verbose: bool,
    /// What is the prompt?
    #[multiline]
    prompt: String,
    /// Which labels?
    #[choices("a", "b", "c")]
    labels: Vec<String>,
    /// Which weights?
    #[default([])]
    #[range(0..=1)]
    weights: Vec<f64>,
    /// Which counters?
    counters: Vec<Nested<Counter>>,
}

/// Has a question of every kind, and calls each counter twice.
#[procedure]
async fn survey(lab: &mut Lab, survey: &Survey) -> Result<()> {
    let Survey { title, samples, verbose, prompt, labels, weights, counters } = survey;
    let mut counts = Vec::new();
    for counter in counters.iter().chain(counters) {
        counts.push(lab.call(counter, &()).await?);
    }
    let seen = json!([samples, verbose, prompt, labels, weights]);
    lab.result().tag("title", title).set("seen", seen).set("counts", counts).mark_pass();
    Ok(())
}

#[config]
struct Mishap {
    how: String,
}

/// Writes a little down, and then goes wrong.
#[procedure]
async fn mishap(lab: &mut Lab, its: &Mishap) -> Result<()> {
    lab.tag_observations(["opening"]);
    lab.note("so far so good");
    lab.tracker("early").add("value", 1.5);
    match &*its.how {
        "error" => bail!("the sample is spoilt"),
        "panic" => panic!("the flask broke"),
        "abort" => std::process::abort(),
        "hang" => loop {
            std::thread::park();
        },
        "fail" => _ = lab.result().mark_fail("too cold").pass_if(true, "unused"),
        "pass" => _ = lab.result().mark_pass(),
        _ => {}
    }
    Ok(())
}
