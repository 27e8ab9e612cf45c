//! Tests the modules that a scan found.

use anyhow::Result;
use serde_json::json;
use soundstage_api::wire::Object;

use crate::module::{Check, Depth};
use crate::workspace::scan::Scan;
use crate::workspace::wire::{Diagnostic, TestCheck, TestResult, Tested};
use crate::workspace::{Examiner, Kind};

impl Scan {
    /// What the scan rejected fails without being run. Agents live in the environments that pass.
    pub fn test(
        &self,
        examiner: &Examiner,
        is_wanted: impl Fn(&Diagnostic) -> bool,
    ) -> Result<Vec<TestResult>> {
        let wants_agents = self.of_kind(Kind::Agent).any(&is_wanted);
        let (mut results, mut sound) = (Vec::new(), Vec::new());
        for module in self.of_kind(Kind::EnvModule).filter(|its| wants_agents || is_wanted(its)) {
            let result = self.test_one(examiner, module, &[])?;
            sound.extend(result.success.then(|| result.name.clone()));
            results.extend(is_wanted(module).then_some(result));
        }
        for module in self.of_kind(Kind::Agent).filter(|its| is_wanted(its)) {
            results.push(self.test_one(examiner, module, &sound)?);
        }
        Ok(results)
    }

    fn test_one(
        &self,
        examiner: &Examiner,
        module: &Diagnostic,
        companions: &[String],
    ) -> Result<TestResult> {
        if !module.accepted {
            let issues = module.issues.iter().cloned();
            let checks =
                issues.map(|issue| Check { name: issue.check.clone(), outcome: Err(issue.into()) });
            return Ok(TestResult::new(module, checks.collect(), ""));
        }
        let (examination, printed) =
            examiner.examine(&self.libraries, module.name(), companions, Depth::Behaviour)?;
        Ok(TestResult::new(module, examination.checks, &printed))
    }
}

impl From<Check> for TestCheck {
    fn from(check: Check) -> Self {
        let passed = check.passed();
        let (message, details) = match check.outcome {
            Ok(seen) => (seen, Object::new()),
            Err(finding) => {
                let details =
                    [("severity", json!(finding.severity)), ("cure", json!(finding.cure))];
                (
                    finding.message,
                    details.into_iter().map(|(key, value)| (key.into(), value)).collect(),
                )
            }
        };
        Self { name: check.name, passed, message, details }
    }
}

impl TestResult {
    fn new(module: &Diagnostic, checks: Vec<Check>, printed: &str) -> Self {
        let checks: Vec<TestCheck> = checks.into_iter().map(Into::into).collect();
        let lines = checks.iter().map(|check| {
            let word = check.details.get("severity").and_then(|its| its.as_str()).unwrap_or("ok");
            format!("  {word:<8}{}: {}\n", check.name, check.message.replace('\n', " "))
        });
        let failed = checks.iter().filter(|check| !check.passed);
        let error = joined(failed.map(|check| format!("{}: {}", check.name, check.message)));
        Self {
            name: module.name().into(),
            module_kind: module.module_kind,
            success: error.is_none(),
            output: lines.collect::<String>() + printed,
            error,
            checks,
            metadata: module.metadata.clone(),
        }
    }

    pub fn named_error(&self) -> Option<String> {
        self.error.as_ref().map(|error| format!("{}: {error}", self.name))
    }
}

impl Tested {
    /// `nothing` says why there are no results, if there are none.
    pub fn new(results: Vec<TestResult>, nothing: String) -> Self {
        let errors = joined(results.iter().filter_map(TestResult::named_error));
        let error = errors.or(results.is_empty().then_some(nothing));
        let passed_tests = results.iter().filter(|result| result.success).count();
        Self {
            success: error.is_none(),
            test_output: results.iter().flat_map(|its| [&its.name, "\n", &its.output]).collect(),
            returncode: error.is_some().into(),
            error,
            total_tests: results.len(),
            passed_tests,
            failed_tests: results.len() - passed_tests,
            results,
        }
    }
}

fn joined(lines: impl Iterator<Item = String>) -> Option<String> {
    lines.reduce(|all, line| all + "\n" + &line)
}
