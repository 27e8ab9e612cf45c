//! An experiment's file: read, written again, swept, and checked against its components' schemas.

use anyhow::{Result, ensure};
use soundstage_formats::config::{Node, to_yaml};
use soundstage_runs::experiment::{Experiment, Plan};
use soundstage_worker::procedure::ENDINGS;

use crate::rig::REGISTRY;

const MAX_REPEATS: u32 = 3;

pub fn run(input: &[u8]) -> Result<()> {
    let root = Node::parse("fuzz.yaml", &soundstage_formats::text::decode(input)?)?;
    let (value, written) = (root.to_value(), to_yaml(&root.to_value()));
    let read_back = Node::parse("written.yaml", &written).map(|node| node.to_value());
    assert_eq!(read_back.map_err(|fault| fault.to_string()), Ok(value), "written as\n{written}");

    let mut experiment = Experiment::of("fuzz", "".into(), &root)?;
    experiment.repeats = experiment.repeats.min(MAX_REPEATS);
    ensure!(!could_name_a_path(&root), "planning it could touch a file");
    let plan = Plan::new(vec![experiment], &REGISTRY)?;
    plan.manifest();
    for trial in &plan.trials {
        to_yaml(&trial.as_run());
    }
    Ok(())
}

/// Planning looks for a scenario that no pack has, for data sets, and for the folder of `files`.
fn could_name_a_path(root: &Node) -> bool {
    let holder = root.get("init_config").filter(|_| root.get("factory_id").is_none());
    let swept = root.get("sweep").and_then(|sweep| sweep.get("factory_id")?.as_list());
    let mut ids = holder.unwrap_or(root).get("factory_id").into_iter().chain(swept.unwrap_or(&[]));
    let text = root.to_value().to_string().to_lowercase();
    ids.any(|id| id.as_text().and_then(|id| REGISTRY.get(id)).is_none())
        || root.get("datasets").is_some()
        || text.contains("files")
        || ENDINGS.iter().any(|ending| text.contains(&format!(".{ending}")))
}
