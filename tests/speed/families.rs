//! Drawing tasks and worlds from a seed.

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use soundstage_api::wire::group;
use soundstage_engine::{Catalog, NoFiles};
use soundstage_episode::{Build, Scenario};
use soundstage_scenarios::registry::Registry;

use crate::Bench;
use crate::measure::seconds_each;
use crate::rig::play;
use crate::sheet::Figure::Seconds;
use crate::sheet::Target::AtMost;

/// A life with so many contacts has at least the bytes of a world of Gaia2.
const LARGE: u32 = 900;
const GAIA2_BYTES: usize = 2_300_000;

pub fn families(bench: &mut Bench) -> Result<()> {
    let packs = [soundstage_standard_apps::PACK, soundstage_families::PACK];
    let (registry, mut seeds) = (Registry::default().with_built_in(&packs)?, 0..);
    let mut draw = |id: &str, config: &Value| {
        let (catalog, files) = (&registry, Arc::new(NoFiles));
        let build =
            Build { catalog, files, seed: seeds.next(), noise: None, evaluators: Vec::new() };
        Scenario::from_pack(&catalog.component(group::SCENARIO, id)?, config, &build).map(Arc::new)
    };
    let tasks = [("life_contact_detail", 1, 2_000), ("life_mix", 1, 1_000), ("life_mix", 5, 200)];
    for (at, (id, difficulty, times)) in tasks.into_iter().enumerate() {
        let config = json!({"difficulty": difficulty});
        let each = Seconds(seconds_each(times, || play(&draw(id, &config)?))?);
        let work = format!("{id} at difficulty {difficulty}: drawn, played and judged");
        match at {
            0 => bench.sheet.compare(
                &format!("5,000 a second; {work}"),
                Seconds(200e-6),
                each,
                AtMost(1.0),
            ),
            _ => bench.sheet.tell(&work, each),
        }
    }
    let large = json!({"difficulty": 2, "size": LARGE});
    let scenario = draw("life_send_message", &large)?;
    let states =
        (0..scenario.world().apps().members.len()).map(|app| scenario.world().snapshot(app));
    let bytes: usize = states.map(|state| Ok(state?.text().len())).sum::<Result<_>>()?;
    ensure!(bytes >= GAIA2_BYTES, "the large life has only {bytes} bytes");
    let each = Seconds(seconds_each(5, || draw("life_send_message", &large))?);
    let work = format!("The allowance; a life of {:.1} MB, drawn and loaded", bytes as f64 / 1e6);
    bench.sheet.compare(&work, Seconds(50e-3), each, AtMost(1.0));
    Ok(())
}
