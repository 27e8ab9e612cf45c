//! Runs as one HTML file: the page's own views, with their data inside.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};
use soundstage_formats::digest;
use soundstage_runs::report::{Report, describe};
use soundstage_runs::store::Run;

use crate::gui::assets;

const STYLES: [&str; 3] = ["style/base.css", "style/parts.css", "style/runs.css"];

/// Whether a text is such a page.
pub fn is_html_report(text: &str) -> bool {
    let mut head = text.lines().take(10);
    head.any(|line| line.starts_with(r#"<meta name="generator" content="soundstage "#))
}

pub fn html_report(runs: &[Run]) -> Result<String> {
    let asset = |name| assets::text(name).with_context(|| format!("{name} is not embedded"));
    let mut modules = Map::new();
    for name in assets::names().filter(|name| name.starts_with("lib/") || name.starts_with("runs/"))
    {
        // A module at a `data:` address has no folder, so its imports go by names in the import map.
        let folder = name.split('/').next().unwrap_or_default();
        let code = (asset(name)?.replace(r#"from "../"#, r#"from "web/"#))
            .replace(r#"from "./"#, &format!(r#"from "web/{folder}/"#));
        let address = format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(code));
        modules.insert(format!("web/{name}"), address.into());
    }
    let described = runs.iter().map(describe).collect::<Result<Vec<_>>>()?;
    let together =
        (runs.len() > 1).then(|| Report::of(runs.into())).transpose()?.map(|it| it.findings());
    let data = script_text(&json!({"runs": described, "together": together}));
    let imports = script_text(&json!({ "imports": modules }));
    let style = STYLES.into_iter().map(asset).collect::<Result<String>>()?;
    // No text in the data can hold the data's own hash.
    let nonce = digest(&data);
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="soundstage {version}">
<title>soundstage report</title>
<link rel="icon" href="data:,">
<style nonce="{nonce}">{style}</style>
<script nonce="{nonce}" type="importmap">{imports}</script>
<script nonce="{nonce}" type="module">import "web/runs/report.js";</script>
<main id="page"><noscript>This report is drawn by scripts. Save the file, and open it in a browser.</noscript></main>
<script type="application/json" id="data">{data}</script>
</html>
"#,
        version = env!("CARGO_PKG_VERSION"),
    ))
}

/// JSON in which nothing can end the element that holds it.
fn script_text(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}
