//! JUnit's XML, which every CI shows.

use soundstage_api::wire::Verdict;

use crate::plot::escape;
use crate::report::{EpisodeLine, Gate};
use crate::store::Run;

const HEAD: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- Written by soundstage -->\n";

/// Whether a text is such a file.
pub fn is_junit(text: &str) -> bool {
    text.starts_with(HEAD)
}

struct Case {
    class: String,
    name: String,
    seconds: f64,
    /// `failure` or `error`, and its type. What is unscored or not run is an error, never a skipped test.
    fault: Option<(&'static str, String)>,
    lines: Vec<String>,
}

pub fn render(gates: &[Gate], runs: &[Run]) -> String {
    let of_gate = |gate: &Gate| Case {
        class: gate.folder.clone(),
        name: format!("--{}", gate.gate),
        seconds: 0.0,
        fault: (!gate.passed).then(|| ("failure", "gate".into())),
        lines: vec![gate.reason.clone()],
    };
    let mut suites = Vec::from_iter(
        (!gates.is_empty())
            .then(|| ("gates".to_owned(), Vec::from_iter(gates.iter().map(of_gate)))),
    );
    for run in runs {
        let only =
            run.manifest.only_failed.iter().map(|of| format!(" (only what failed in {})", of.run));
        let cases = EpisodeLine::all(run).into_iter().map(|episode| of_episode(run, episode));
        suites.push((
            format!("{}{}", run.folder.display(), String::from_iter(only)),
            cases.collect(),
        ));
    }

    let all = totals(suites.iter().flat_map(|(_, cases)| cases));
    let mut xml = format!("{HEAD}<testsuites name=\"soundstage\" {all}>\n");
    for (name, cases) in &suites {
        xml += &format!("  <testsuite name=\"{}\" {}>\n", escape(name), totals(cases.iter()));
        xml.extend(cases.iter().map(Case::xml));
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn of_episode(run: &Run, episode: EpisodeLine) -> Case {
    let fault = match episode.verdict {
        Some(Verdict::Pass) => None,
        Some(Verdict::Fail) => Some(("failure", episode.standing())),
        _ => Some(("error", episode.standing())),
    };
    let trace = episode.trace.map(|trace| format!("trace: {}", run.folder.join(trace).display()));
    Case {
        class: episode.scenario,
        name: episode.name,
        seconds: episode.seconds.unwrap_or(0.0),
        fault,
        lines: episode.reasons.into_iter().chain(trace).collect(),
    }
}

fn totals<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let count = |element| {
        cases.clone().filter(|it| it.fault.as_ref().is_some_and(|it| it.0 == element)).count()
    };
    let (failures, errors) = (count("failure"), count("error"));
    let (tests, seconds) = (cases.clone().count(), cases.fold(0.0, |sum, it| sum + it.seconds));
    format!(
        r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="0" time="{seconds:.3}""#
    )
}

impl Case {
    fn xml(&self) -> String {
        let (class, name, seconds) = (escape(&self.class), escape(&self.name), self.seconds);
        let start =
            format!(r#"    <testcase classname="{class}" name="{name}" time="{seconds:.3}""#);
        let Some((element, kind)) = &self.fault else { return start + "/>\n" };
        let lines = Vec::from_iter(self.lines.iter().flat_map(|text| text.lines()).map(escape));
        let (message, text) = (lines.first().unwrap_or(kind), lines.join("\n"));
        format!(
            "{start}>\n      <{element} type=\"{kind}\" message=\"{message}\">{text}</{element}>\n    </testcase>\n"
        )
    }
}
