//! The entries of a steps file that are not `run`. Each leaves a file.

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;
use soundstage_api::time;
use soundstage_api::wire::AgentId;
use soundstage_episode::society::{Access, Response, Society, SocietyIo};

use crate::society::steps::{Ask, Intervene, Questionnaire};
use crate::store::FORMAT;

pub struct Artifact {
    /// Relative to the run folder.
    pub path: String,
    pub text: String,
    /// Why the entry could not be carried out.
    pub problem: Option<String>,
}

pub struct MoveContext<'a, 'o> {
    pub society: &'a mut Society,
    pub io: &'a mut SocietyIo<'o>,
    /// The entry's place in the steps file.
    pub entry: usize,
}

impl MoveContext<'_, '_> {
    pub fn ask(mut self, Ask { question, target_agent_ids }: &Ask) -> Result<Artifact> {
        let answer = self.address(question, target_agent_ids, Access::ReadOnly)?;
        Ok(self.note("ask", "question", question, answer))
    }

    pub fn intervene(mut self, intervention: &Intervene) -> Result<Artifact> {
        let Intervene { instruction, target_agent_ids, call, args } = intervention;
        if let Some(instruction) = instruction {
            let answer = self.address(instruction, target_agent_ids, Access::ReadWrite)?;
            return Ok(self.note("intervene", "instruction", instruction, answer));
        }
        let call = call.as_ref().context("an intervention needs `instruction` or `call`")?;
        let target = self.society.world().apps().offered(call, |_| true)?;
        let args = serde_json::to_string(&args.clone().unwrap_or_default())?;
        let result = self.society.call(None, target, &args, self.io)?;
        let answer = result.map(|result| format!("It returned {result}."));
        Ok(self.note("intervene", "call", &format!("{call} {args}"), answer))
    }

    pub fn poll(self, questionnaire: &Questionnaire) -> Result<Artifact> {
        #[derive(Serialize)]
        struct File<'a> {
            format: u32,
            #[serde(flatten)]
            questionnaire: &'a Questionnaire,
            simulation_time: String,
            step_count: u64,
            responses: Vec<Response>,
        }

        let everyone = || self.society.agents().map(|(id, ..)| id).collect();
        let agents = questionnaire.target_agent_ids.clone().unwrap_or_else(everyone);
        let file = File {
            format: FORMAT,
            questionnaire,
            simulation_time: self.time(),
            step_count: self.society.steps(),
            responses: self.society.poll(&agents, &questionnaire.questions, self.io)?,
        };
        let text = serde_json::to_string_pretty(&file)? + "\n";
        Ok(Artifact { path: self.path("questionnaire", "json"), text, problem: None })
    }

    /// Speaks to the named agents, or else to the coordinator.
    fn address(
        &mut self,
        words: &str,
        agents: &Option<Vec<AgentId>>,
        access: Access,
    ) -> Result<Result<String, String>> {
        let Some(agents) = agents else {
            return self.society.coordinate(words, access, self.io);
        };
        let answers = self.society.ask(agents, words, access, self.io)?;
        let sections = agents.iter().zip(answers).map(|(id, answer)| {
            format!(
                "## Agent {id}\n\n{}",
                quoted(&answer.unwrap_or_else(|error| format!("Error: {error}")))
            )
        });
        Ok(Ok(sections.collect::<Vec<_>>().join("\n\n")))
    }

    fn note(
        &self,
        kind: &str,
        label: &str,
        words: &str,
        answer: Result<String, String>,
    ) -> Artifact {
        let problem = answer
            .as_ref()
            .err()
            .map(|error| format!("entry {} (`{kind}`): {error}", self.entry + 1));
        let text = format!(
            "---\nformat: {FORMAT}\n{label}: {}\nsimulation_time: {}\nstep_count: {}\n---\n\n{}\n",
            json!(words),
            self.time(),
            self.society.steps(),
            answer.unwrap_or_else(|error| format!("Error: {error}"))
        );
        Artifact { path: self.path(kind, "md"), text, problem }
    }

    fn time(&self) -> String {
        time::format(self.society.world().now()).replace(' ', "T")
    }

    fn path(&self, kind: &str, extension: &str) -> String {
        let time = self.time().replace(['-', ':'], "").replace('T', "_");
        format!("artifacts/{kind}_step_{}_{time}.{extension}", self.entry)
    }
}

/// So that no agent's words can pass for another's section.
fn quoted(text: &str) -> String {
    text.split(['\n', '\r']).map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n")
}
