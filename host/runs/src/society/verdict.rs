//! Judging a society that has come to its end.

use anyhow::{Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use soundstage_api::suggest;
use soundstage_api::wire::{Criterion, Finding, Object, ToolKind, Verdict, group};
use soundstage_engine::{Catalog, Evaluator};
use soundstage_episode::society::Society;

use crate::society::checkpoint::Progress;
use crate::society::watch::Watch;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Validation {
    pub checks: Vec<Check>,
    pub tolerated_errors: u64,
}

/// Bounds on the last value of a statistic, or an evaluator.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    statistic: Option<String>,
    at_least: Option<f64>,
    at_most: Option<f64>,
    evaluator: Option<String>,
    config: Option<Object>,
}

impl Check {
    pub fn vet(&self, catalog: &dyn Catalog, society: &Society, watch: &Watch) -> Result<()> {
        let is_bounded = self.at_least.or(self.at_most).is_some();
        match (&self.statistic, &self.evaluator) {
            (Some(name), None) if is_bounded && self.config.is_none() => {
                let apps = society.world().apps();
                let tools =
                    apps.targets().filter(|at| apps.tool(*at).kind == Some(ToolKind::Statistics));
                let tools = tools.map(|tool| apps.full_name(tool).replacen("__", ".", 1));
                let sources: Vec<String> = tools.chain(watch.names()).collect();
                let gives = |source: &String| format!("{name}.").starts_with(&format!("{source}."));
                let hint = suggest::hint(name, sources.iter().map(String::as_str));
                ensure!(sources.iter().any(gives), "there is no statistic `{name}`{hint}");
                Ok(())
            }
            (None, Some(id)) if !is_bounded => self.evaluator(id, catalog, society).map(drop),
            _ => bail!("give `statistic` with `at_least` or `at_most`, or else `evaluator`"),
        }
    }

    fn evaluator(&self, id: &str, catalog: &dyn Catalog, society: &Society) -> Result<Evaluator> {
        let config = json!(self.config).to_string();
        society.world().evaluator(catalog.component(group::EVALUATOR, id)?, &config)
    }

    fn bound(&self, name: &str, figures: &[(String, f64)]) -> Criterion {
        let Some((_, value)) = figures.iter().find(|(its, _)| its == name) else {
            let hint = suggest::hint(name, figures.iter().map(|(name, _)| name.as_str()));
            return Criterion::new(
                name,
                Verdict::Error,
                format!("it has no value at the end{hint}"),
            );
        };
        let shown = soundstage_formats::text::figure(*value);
        let (verdict, reason) = match (self.at_least, self.at_most) {
            (Some(least), _) if *value < least => {
                (Verdict::Fail, format!("{shown} is below {least}"))
            }
            (_, Some(most)) if *value > most => (Verdict::Fail, format!("{shown} is above {most}")),
            _ => (Verdict::Pass, format!("{shown} is within bounds")),
        };
        Criterion::new(name, verdict, reason)
    }
}

impl Validation {
    /// Empty if nothing judges the society and nothing went wrong.
    pub fn judge(
        &self,
        catalog: &dyn Catalog,
        society: &Society,
        progress: &Progress,
    ) -> Vec<Criterion> {
        let mut criteria = Vec::new();
        for check in &self.checks {
            criteria
                .extend(check.statistic.as_ref().map(|name| check.bound(name, &progress.figures)));
            let Some(id) = &check.evaluator else { continue };
            let evaluator = check.evaluator(id, catalog, society);
            match evaluator.and_then(|evaluator| Ok(society.world().evaluate(&evaluator)?)) {
                Ok(findings) => criteria.extend(findings.into_iter().map(criterion)),
                Err(error) => {
                    criteria.push(Criterion::new(id, Verdict::Error, format!("{error:#}")))
                }
            }
        }
        let (errors, tolerated) = (society.failures().count, self.tolerated_errors);
        if errors > tolerated {
            let reason = format!("errors of agents: {errors}, of which {tolerated} are tolerated");
            criteria.push(Criterion::new("agents", Verdict::Error, reason));
        }
        let problems = progress.problems.iter();
        criteria.extend(problems.map(|problem| Criterion::new("steps", Verdict::Error, problem)));
        criteria
    }
}

fn criterion(Finding { name, passed, rationale, content }: Finding) -> Criterion {
    let (verdict, usual) = match (content, passed) {
        (Some(_), _) => (Verdict::Undecided, "only a judge model can check it"),
        (None, true) => (Verdict::Pass, "met"),
        (None, false) => (Verdict::Fail, "not met"),
    };
    Criterion::new(name, verdict, if rationale.is_empty() { usual } else { &rationale })
}
