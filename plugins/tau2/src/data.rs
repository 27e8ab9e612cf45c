//! A domain's folder.

use std::collections::{BTreeMap, HashMap};

use serde::de::{DeserializeOwned, IgnoredAny};
use soundstage_api::prelude::*;
use soundstage_api::suite::{Source, SuiteContents};

use crate::task::Task;
use crate::{airline, retail, telecom};

/// From a domain's folder.
pub const GUIDELINES: &str = "../../user_simulator";
const DEFAULT_SPLIT: &str = "base";

/// What the tasks of a domain share. Only that domain's database is filled.
#[derive(Default, Serialize, Deserialize)]
pub struct Data {
    pub domain: Domain,
    pub policy: String,
    pub solo_policy: Option<String>,
    /// For the user's model.
    pub guidelines: String,
    pub retail: retail::Database,
    pub airline: airline::Database,
    pub carrier: telecom::Carrier,
    pub phone: telecom::Phone,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Domain {
    #[default]
    Retail,
    Airline,
    Telecom,
}

impl Domain {
    pub fn name(self) -> &'static str {
        match self {
            Self::Retail => "retail",
            Self::Airline => "airline",
            Self::Telecom => "telecom",
        }
    }
}

impl Data {
    /// The databases under `folder`, which is empty or ends in a slash; `None` if there are none.
    pub fn of_databases(source: &Source, folder: &str) -> Result<Option<Self>> {
        let (json, toml) = (format!("{folder}db.json"), format!("{folder}db.toml"));
        if let Some(text) = source.find_text(&json)? {
            let tables: HashMap<String, IgnoredAny> = from_json(&json, &text)?;
            return Ok(Some(if tables.contains_key("products") {
                Self { domain: Domain::Retail, retail: from_json(&json, &text)?, ..Self::default() }
            } else if tables.contains_key("flights") {
                Self {
                    domain: Domain::Airline,
                    airline: from_json(&json, &text)?,
                    ..Self::default()
                }
            } else {
                bail!(
                    "{json} is not that of retail, airline or telecom, which are the domains that can be played"
                )
            }));
        }
        let Some(text) = source.find_text(&toml)? else { return Ok(None) };
        let users = format!("{folder}user_db.toml");
        Ok(Some(Self {
            domain: Domain::Telecom,
            carrier: toml::from_str(&text).context(toml)?,
            phone: toml::from_str(&source.text(&users)?).context(users)?,
            ..Self::default()
        }))
    }
}

fn from_json<T: DeserializeOwned>(path: &str, text: &str) -> Result<T> {
    serde_json::from_str(text).with_context(|| path.to_owned())
}

pub fn read_domain(source: &Source) -> Result<SuiteContents<Data, Task>> {
    let mut data = Data::of_databases(source, "")?.context("db.json is missing")?;
    let guidelines = if data.domain == Domain::Telecom {
        let manual = source.text("tech_support_manual.md")?;
        let whole = |main: String| {
            format!(
                "<main_policy>\n{main}\n</main_policy>\n<tech_support_policy>\n{manual}\n</tech_support_policy>"
            )
        };
        data.policy = source.text("main_policy.md").map(whole)?;
        data.solo_policy = source.find_text("main_policy_solo.md")?.map(whole);
        "simulation_guidelines_tools.md"
    } else {
        data.policy = source.text("policy.md")?;
        "simulation_guidelines.md"
    };
    data.guidelines = source.find_text(&format!("{GUIDELINES}/{guidelines}"))?.with_context(|| {
        format!(
            "{GUIDELINES}/{guidelines} cannot be read; keep the domain in tau2-bench's data/tau2/domains, \
             and if this pack is not the built-in one, give --allow-read for that file's folder"
        )
    })?;

    let name = data.domain.name();
    let tasks: Vec<Task> = source.json("tasks.json")?;
    let mut tasks = Vec::from_iter(tasks.into_iter().map(|task| task.listed(name)));
    let splits = source.find_text("split_tasks.json")?.map(|it| from_json("split_tasks.json", &it));
    let splits: BTreeMap<String, Vec<String>> = splits.transpose()?.unwrap_or_default();
    let places: HashMap<String, usize> =
        tasks.iter().map(|task| task.id.clone()).zip(0..).collect();
    for (split, ids) in &splits {
        for id in ids {
            let place = places.get(id).with_context(|| {
                format!("split_tasks.json: the split `{split}` names the task `{id}`, which tasks.json lacks; remove it there")
            })?;
            tasks[*place].splits.push(split.clone());
        }
    }
    let default_split = splits.contains_key(DEFAULT_SPLIT).then(|| DEFAULT_SPLIT.into());
    Ok(SuiteContents { default_split, ..SuiteContents::new(name, data, tasks) })
}
