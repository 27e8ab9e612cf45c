//! The figures that environments give about themselves.

use serde_json::Value;
use soundstage_api::wire::ToolKind;
use soundstage_engine::Broke;

use crate::society::{Society, SocietyIo};

impl Society {
    /// Each number that a `statistics` tool returns, as `Environment.tool.field`. Lists are left out.
    pub fn statistics(&mut self, io: &mut SocietyIo) -> Result<Vec<(String, f64)>, Broke> {
        let apps = self.world.apps();
        let targets = apps.targets().filter(|at| apps.tool(*at).kind == Some(ToolKind::Statistics));
        let mut figures = Vec::new();
        for target in targets.collect::<Vec<_>>() {
            // One that refuses, having nothing to tell yet, leaves a gap.
            if let Ok(result) = self.call(None, target, "{}", io)? {
                let name = self.tool_name(target).replacen("__", ".", 1);
                gather(name, &result.value(), &mut figures);
            }
        }
        Ok(figures)
    }
}

fn gather(name: String, value: &Value, figures: &mut Vec<(String, f64)>) {
    match value {
        Value::Number(number) => figures.extend(number.as_f64().map(|number| (name, number))),
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| gather(format!("{name}.{key}"), field, figures));
        }
        _ => {}
    }
}
