//! `benchmark_stats.json`. Its rates are percentages, and are 0 where there is nothing to divide by.

use serde_json::{Map, Value, json};
use soundstage_store::{Phase, Planned, Run};

use crate::counts::share;
use crate::statistics::{deviation, mean};
use crate::{Counts, Episode, group_by};

pub(super) fn of(run: &Run) -> Value {
    let episodes: Vec<_> = run.episodes().collect();
    let (mut per_capability, mut configurations) = (Map::new(), Vec::new());
    for ((phase, config), episodes) in group_by(&episodes, configuration_of) {
        let name = match phase {
            Phase::Standard if config != "mini" => config.into(),
            _ => format!("{config}_{phase}"),
        };
        let figures = [
            json!({ "capability": name }),
            counts(&episodes),
            rates("", &episodes, micro_rate),
            scenarios(&episodes),
            durations(&episodes),
        ];
        per_capability.insert(name, merge(figures));
        configurations.push(merge([configuration(run, phase, config), counts(&episodes)]));
    }
    let global = merge([
        counts(&episodes),
        rates("macro_", &episodes, macro_rate),
        rates("micro_", &episodes, micro_rate),
        scenarios(&episodes),
        durations(&episodes),
        json!({ "job_duration": seconds(&episodes).iter().fold(0.0, |sum, more| sum + more) }),
    ]);
    let [model, provider] = [&run.manifest.model, &run.manifest.provider]
        .map(|name| name.as_deref().unwrap_or("unknown"));
    json!({
        "metadata": {
            "model": model,
            "model_provider": provider,
            "timestamp": format!("{:.0}", jiff::Timestamp::now()),
            "report_version": "3.0",
        },
        "statistics": { "per_capability": per_capability, "global": global },
        "run_configurations": configurations,
    })
}

fn configuration_of(planned: &Planned) -> (Phase, &str) {
    (planned.phase, planned.capability.as_deref().unwrap_or("unknown"))
}

/// ARE writes these values as Python prints them.
fn configuration(run: &Run, phase: Phase, config: &str) -> Value {
    let noisy = if phase == Phase::Noise { "True" } else { "False" };
    let delegated = match phase {
        Phase::Agent2Agent => {
            format!("{:?}", run.manifest.settings["a2a_app_prop"].as_f64().unwrap_or(1.0))
        }
        Phase::Standard | Phase::Noise => "0".into(),
    };
    json!({
        "phase_name": phase,
        "config": config,
        "a2a_app_prop": delegated,
        "has_tool_augmentation": noisy,
        "has_env_events": noisy,
    })
}

fn counts(episodes: &[Episode]) -> Value {
    let counts = Counts::of(episodes);
    json!({
        "total_runs": counts.planned,
        "validated_runs": counts.judged(),
        "success_runs": counts.pass,
        "failed_runs": counts.fail,
        "exception_runs": counts.error,
        "no_validation_runs": counts.undecided + counts.not_run,
    })
}

/// A rate, and its spread over the run numbers.
fn rates(prefix: &str, episodes: &[Episode], rate: fn(&[Episode]) -> Option<f64>) -> Value {
    let runs = group_by(episodes, |planned| planned.run);
    let per_run: Vec<_> = runs.values().filter_map(|episodes| rate(episodes)).collect();
    let spread = deviation(&per_run);
    json!({
        format!("{prefix}success_rate"): percent(rate(episodes)),
        format!("{prefix}success_rate_std"): percent(spread),
        format!("{prefix}success_rate_sem"): percent(spread.map(|spread| spread / (per_run.len() as f64).sqrt())),
    })
}

fn micro_rate(episodes: &[Episode]) -> Option<f64> {
    Counts::of(episodes).pass_rate()
}

fn macro_rate(episodes: &[Episode]) -> Option<f64> {
    let capabilities = Counts::by(episodes, configuration_of);
    mean(&capabilities.into_values().filter_map(Counts::pass_rate).collect::<Vec<_>>())
}

fn scenarios(episodes: &[Episode]) -> Value {
    let scenarios = Counts::of_repeats(episodes);
    let passed = || scenarios.iter().filter(|counts| counts.pass > 0);
    let (ever, always) = (passed().count(), passed().filter(|counts| counts.fail == 0).count());
    json!({
        "total_scenarios": scenarios.len(),
        "pass_at_k": ever,
        "pass_at_k_percent": percent(share(ever, scenarios.len())),
        "pass_k": always,
        "pass_k_percent": percent(share(always, scenarios.len())),
    })
}

fn durations(episodes: &[Episode]) -> Value {
    let seconds = seconds(episodes);
    json!({
        "avg_run_duration": mean(&seconds).unwrap_or(0.0),
        "avg_run_duration_std": deviation(&seconds).unwrap_or(0.0),
    })
}

fn seconds(episodes: &[Episode]) -> Vec<f64> {
    episodes.iter().filter_map(|&(_, row)| Some(row?.seconds.total())).collect()
}

fn percent(rate: Option<f64>) -> f64 {
    rate.unwrap_or(0.0) * 100.0
}

fn merge(objects: impl IntoIterator<Item = Value>) -> Value {
    let members = objects.into_iter().filter_map(|value| match value {
        Value::Object(members) => Some(members),
        _ => None,
    });
    Value::Object(members.flatten().collect())
}
