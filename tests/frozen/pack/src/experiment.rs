use soundstage_api::prelude::*;

/// A group and an interface that the host does not know.
pub struct Almanac;

impl Interface for Almanac {
    const GROUP: &str = "almanac";
    const NAME: &str = "frozen_tide";
    type Input = String;
    type Output = u32;
}

#[config]
pub struct Source {
    /// Is a model asked?
    #[default(false)]
    asks: bool,
}

/// Tells the height of a port's tide.
#[component(offers = Almanac)]
pub async fn frozen_almanac(lab: &mut Lab, port: String, source: &Source) -> Result<u32> {
    if !source.asks {
        return Ok(port.len() as u32);
    }
    let reply = lab.ask(Prompt::new(&port).system("Give the tide in metres.")).await?;
    lab.agent_turn(Turn::new(port, &reply.text));
    Ok(reply.text.parse()?)
}

#[derive(Deserialize, JsonSchema)]
pub struct Port {
    port: String,
    metres: u32,
}

#[config]
pub struct Tides {
    /// Which ports?
    #[default("frozen_ports")]
    ports: Dataset<Port>,
    /// Who tells the tides?
    #[default("frozen_almanac")]
    almanac: Nested<Almanac>,
    /// Who scores them?
    #[default("exact-match")]
    scorer: Nested<Scorer>,
}

/// Scores an almanac.
#[procedure]
pub async fn frozen_tides(lab: &mut Lab, tides: &Tides) -> Result<()> {
    let mut scores = lab.tracker("tides");
    for Port { port, metres } in lab.load(&tides.ports).await? {
        let told = lab.call(&tides.almanac, &port).await?;
        let score = lab.call(&tides.scorer, &Pair::of(told, metres)).await?;
        scores.add_for(port, "score", score);
    }
    lab.note("Both ports are done.");
    lab.warn("Two ports are few.");
    lab.config_note("seed", lab.seed(), "It is the trial's.");
    std::fs::write(lab.folders().other.join("done.txt"), "done")?;
    let mean = scores.average("score")?;
    lab.result().tag("sea", "Celtic").set("mean", mean).summarize("The almanac is scored.");
    lab.result().pass_if(mean >= 0.5, "most tides are wrong");
    Ok(())
}
