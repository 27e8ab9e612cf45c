//! An environment's first state, as people write it.

use anyhow::Result;
use serde_json::Value;
use serde_json::value::to_raw_value;
use soundstage_api::wire::AppSource;
use soundstage_engine::Setup;
use soundstage_formats::config::Schema;

use crate::society::Environment;

/// A state has no schema, so only the app's refusal tells that a `"3"` or a `3.0` stands for 3.
pub(crate) fn add_environment(setup: &mut Setup, environment: &Environment) -> Result<()> {
    let Environment { name, class, settings } = environment;
    let mut settings = Value::Object(settings.clone());
    loop {
        let state = to_raw_value(&settings)?;
        let source = AppSource { state: Some(&state), snapshot: None };
        let Err(refusal) = setup.add_app(name, class, &source) else { return Ok(()) };
        unquote_refused(&mut settings, &format!("{refusal:#}")).ok_or(refusal)?;
    }
}

/// `None` if that changes nothing.
fn unquote_refused(settings: &mut Value, refusal: &str) -> Option<()> {
    let (path, cause) = refusal.split_once("at `")?.1.split_once("`: invalid type")?;
    let kind = match cause.rsplit_once("expected ")?.1 {
        "f32" | "f64" => "number",
        "a boolean" => "boolean",
        whole if whole.starts_with(['i', 'u']) => "integer",
        _ => return None,
    };
    let value =
        settings.pointer_mut(&format!("/{}", path.replace(['.', '['], "/").replace(']', "")))?;
    let written = value.clone();
    Schema::new(&serde_json::json!({"type": kind})).unquote(value, path);
    (*value != written).then_some(())
}
