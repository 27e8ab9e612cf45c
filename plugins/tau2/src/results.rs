//! A file of tau2-bench's own results. It holds its tasks and its policy, but not the databases.

use soundstage_api::apps::null_as_default;
use soundstage_api::prelude::*;
use soundstage_api::suite::{Recording, Source, SuiteContents};
use soundstage_api::wire::Object;

use crate::data::Data;
use crate::task::Task;

/// Where a checkout has its domains, from `data/tau2/results`, `data/tau2/results/final` and
/// `data/simulations`.
pub const NEARBY: &[&str] = &["../domains", "../../domains", "../tau2/domains"];
/// The same from any folder that `--files` may name.
const SUPPLIED: &[&str] = &[".", "domains", "tau2/domains", "data/tau2/domains"];

#[derive(Deserialize)]
struct Results {
    info: Info,
    tasks: Vec<Task>,
    simulations: Vec<Simulation>,
}

#[derive(Deserialize)]
struct Info {
    agent_info: AgentInfo,
    environment_info: EnvironmentInfo,
}

#[derive(Deserialize)]
struct AgentInfo {
    implementation: String,
}

#[derive(Deserialize)]
struct EnvironmentInfo {
    domain_name: String,
    policy: String,
}

#[derive(Deserialize)]
struct Simulation {
    task_id: String,
    trial: Option<u64>,
    termination_reason: String,
    #[serde(default, deserialize_with = "null_as_default")]
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    role: String,
    #[serde(default, deserialize_with = "null_as_default")]
    content: String,
    #[serde(default, deserialize_with = "null_as_default")]
    tool_calls: Vec<ToolCall>,
}

#[derive(Deserialize)]
struct ToolCall {
    name: String,
    arguments: Object,
}

pub fn read(source: &Source) -> Result<SuiteContents<Data, Task>> {
    let Results { info, tasks, simulations } = source.json(source.name())?;
    let EnvironmentInfo { domain_name, policy } = info.environment_info;
    // `telecom-workflow` differs only in its policy.
    let mut data = find_data(source, domain_name.trim_end_matches("-workflow"))?;
    (data.solo_policy, data.policy) = (Some(policy.clone()), policy);

    let (name, is_solo) = (data.domain.name(), info.agent_info.implementation.contains("solo"));
    let tasks = tasks.into_iter().map(|task| task.listed(name)).collect();
    let recordings = simulations.into_iter().map(|it| it.into_recording(is_solo)).collect();
    Ok(SuiteContents { recordings, ..SuiteContents::new(name, data, tasks) })
}

fn find_data(source: &Source, domain: &str) -> Result<Data> {
    ensure!(
        ["retail", "airline", "telecom"].contains(&domain),
        "its results are of the domain `{domain}`; only retail, airline and telecom can be judged"
    );
    let folders =
        SUPPLIED.iter().map(|folder| format!("{folder}/{domain}/")).chain([String::new()]);
    for folder in folders.chain(NEARBY.iter().map(|folder| format!("{folder}/{domain}/"))) {
        if let Some(data) =
            Data::of_databases(source, &folder)?.filter(|it| it.domain.name() == domain)
        {
            return Ok(data);
        }
    }
    bail!(
        "its results are of the domain `{domain}`, whose data is not beside it; give --files tau2-bench/data"
    )
}

impl Simulation {
    fn into_recording(mut self, is_solo: bool) -> Recording {
        let is_ended = matches!(&*self.termination_reason, "user_stop" | "agent_stop");
        // A solo agent's `done` is stored as a message.
        let is_done = is_solo && is_ended && self.messages.pop().is_some();
        let mut lines = Vec::new();
        for Message { role, content, tool_calls } in self.messages {
            let by = match &*role {
                "assistant" => "agent",
                "user" => "user",
                _ => continue,
            };
            if tool_calls.is_empty() {
                lines.push(json!({"by": by, "say": content}));
            } else if by == "agent" {
                lines.push(json!({"aside": content}));
            }
            let calls = tool_calls.into_iter();
            lines.extend(
                calls.map(|call| json!({"by": by, "call": call.name, "args": call.arguments})),
            );
        }
        lines.extend(is_done.then(|| json!({"call": "done"})));
        lines.extend(is_ended.then(|| json!({"finish": true})));
        let label = format!("trial {}", self.trial.unwrap_or(0));
        let failure = Some(self.termination_reason).filter(|it| it == "infrastructure_error");
        Recording { task: self.task_id, label, config: json!({"solo": is_solo}), lines, failure }
    }
}
