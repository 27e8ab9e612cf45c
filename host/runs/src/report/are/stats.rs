//! `benchmark_stats.json`. Its rates are percentages, and are 0 where there is nothing to divide by.

use serde_json::{Map, Value, json};

use crate::report::counts::share;
use crate::report::statistics::{deviation, mean};
use crate::report::{Counts, Episode, Range, Soft, group_by};
use crate::store::{Phase, Planned, Run};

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
            "soft": Soft::of(run),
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
        "validated_runs": counts.pass + counts.fail,
        "success_runs": counts.pass,
        "failed_runs": counts.fail,
        "exception_runs": counts.error,
        "no_validation_runs": counts.undecided + counts.not_run,
        "unscored_runs": counts.unscored,
        "not_run_runs": counts.not_run,
    })
}

/// A rate, and its spread over the run numbers.
fn rates(prefix: &str, episodes: &[Episode], rate: fn(&[Episode]) -> Option<Range>) -> Value {
    let runs = group_by(episodes, |planned| planned.run);
    let per_run: Vec<_> =
        runs.values().filter_map(|episodes| Some(rate(episodes)?.lower)).collect();
    let (rate, spread) = (rate(episodes), deviation(&per_run));
    json!({
        format!("{prefix}success_rate"): percent(rate.map(|rate| rate.lower)),
        format!("{prefix}success_rate_upper"): percent(rate.map(|rate| rate.upper)),
        format!("{prefix}success_rate_std"): percent(spread),
        format!("{prefix}success_rate_sem"): percent(spread.map(|spread| spread / (per_run.len() as f64).sqrt())),
    })
}

fn micro_rate(episodes: &[Episode]) -> Option<Range> {
    Counts::of(episodes).pass_rate()
}

fn macro_rate(episodes: &[Episode]) -> Option<Range> {
    let capabilities = Counts::by(episodes, configuration_of);
    Range::mean(&capabilities.into_values().filter_map(Counts::pass_rate).collect::<Vec<_>>())
}

/// A scenario with runs still to play would have passed "every time" too easily.
fn scenarios(episodes: &[Episode]) -> Value {
    let scenarios = Counts::of_repeats(episodes);
    let complete = || scenarios.iter().filter(|counts| counts.not_run == 0);
    let figure = |name: &str, holds: fn(usize, usize) -> bool| {
        let count = |passes: fn(Counts) -> usize| {
            complete().filter(|counts| holds(passes(**counts), counts.played())).count()
        };
        let (lower, upper) = (count(|counts| counts.pass), count(Counts::most_passes));
        json!({
            name: lower,
            format!("{name}_upper"): upper,
            format!("{name}_percent"): percent(share(lower, complete().count())),
            format!("{name}_percent_upper"): percent(share(upper, complete().count())),
        })
    };
    merge([
        json!({"total_scenarios": scenarios.len(), "complete_scenarios": complete().count()}),
        figure("pass_at_k", |passed, _| passed > 0),
        figure("pass_k", |passed, played| passed == played),
    ])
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
