//! From one trace to its conversation, in a worker.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context as _, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use soundstage_api::model::{Conversation, Message, Reply, ToolUse};
use soundstage_api::wire::Caller;
use soundstage_episode::{
    Action, Agent, DEFAULT_MOVES, Demonstration, Episode, Input, Inputs, Interrupt, Limits,
    Request, Rules, Thinking, Timed, UserChoice, drive, stored_conversation, user_of,
};
use soundstage_scenarios::ScenarioFile;
use soundstage_scenarios::trace::{self, Trace};
use soundstage_worker::{Context, Job, JobKind, Places};

pub const JOB: JobKind = JobKind::of::<ReadChat>();
/// The agent whose model calls tools natively.
const DEFAULT_AGENT: &str = "default";

#[derive(Serialize, Deserialize)]
pub struct ReadChat {
    pub trace: ScenarioFile,
    /// The run's, for an episode that no model of ours played.
    pub system_prompt: Option<String>,
    pub has_experts: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Chat {
    pub seed: u64,
    pub tags: Vec<String>,
    /// Up to the model's last reply; or why there is none.
    pub conversation: Result<Conversation, String>,
}

impl Job for ReadChat {
    const NAME: &str = "read-chat";
    type Output = Chat;

    fn places(&self) -> Places {
        Places::of_file(&self.trace)
    }

    fn run(self, context: &Context) -> Result<Chat> {
        let document = self.trace.document()?;
        let open = || Trace::open(&document, &*context.registry, context.files(), &[]);
        let read = || {
            let run = document.soundstage.as_ref().and_then(|ours| ours.run.as_ref());
            let agent =
                trace::Agent::deserialize(&run.context("its trace records no run")?["agent"])?;
            let mut conversation = match stored_conversation::read(&agent.messages) {
                Some((mut conversation, false)) if agent.name == DEFAULT_AGENT => {
                    ensure!(!self.has_experts, "its trace does not say which tools were offered");
                    conversation.tools = open()?.scenario().toolbox().specs();
                    conversation.tools.retain(|tool| !tool.is_implied);
                    conversation
                }
                Some((conversation, _)) => conversation,
                None => self.demonstrate(&open()?, context)?,
            };
            let last =
                conversation.messages.iter().rposition(|it| matches!(it, Message::Assistant(_)));
            conversation.messages.truncate(last.context(SILENT)? + 1);
            anyhow::Ok(conversation)
        };
        let definition = &document.metadata.definition;
        Ok(Chat {
            seed: definition.seed.unwrap_or(0),
            tags: definition.tags.clone(),
            conversation: read().map_err(|error| format!("{error:#}")),
        })
    }
}

const SILENT: &str = "its agent said and did nothing";

impl ReadChat {
    /// Has the default agent play, with a model that makes the trace's calls.
    fn demonstrate(&self, trace: &Trace, context: &Context) -> Result<Conversation> {
        let (scenario, catalog) = (trace.scenario(), &*context.registry);
        let rules = Rules {
            thinking: Thinking::Fixed(1.0),
            limits: Limits { steps: Some(DEFAULT_MOVES), ..Limits::default() },
            experts: None,
            user: UserChoice::default(),
        };
        ensure!(
            user_of(scenario, &rules.user, catalog).is_ok(),
            "only a model can play its user, so its calls alone make no conversation"
        );
        let model = Arc::new(ScriptedModel::default());
        let settings = trace.settings().unwrap_or_default();
        let mut episode = Episode::start(scenario.clone(), settings, trace.recorded_judge());
        episode.set_rules(&rules, false, catalog, model.clone())?;
        episode.hear_user();

        let demonstration = Demonstration::of(scenario.world(), trace.log());
        *model.replies() = replies(&demonstration, episode.clone())?;
        ensure!(!model.replies().is_empty(), SILENT);
        let (agent, prompt) = (Agent::unconfigured(DEFAULT_AGENT), self.system_prompt.as_deref());
        let messages = drive(&mut episode, &agent, prompt, catalog, &*model)?;
        let verdict = episode.finish().verdict;
        ensure!(
            trace.record().is_some_and(|(.., recorded)| recorded.verdict == verdict),
            "its calls come to `{verdict}` when a model makes them"
        );
        let conversation = stored_conversation::read(&messages).context(SILENT)?.0;
        if trace.log().iter().any(|call| call.event.is_some() && call.caller == Caller::Agent) {
            Demonstration::check_ids(&conversation)?;
        }
        Ok(conversation)
    }
}

fn replies(demonstration: &Demonstration, mut episode: Episode) -> Result<VecDeque<Reply>> {
    let mut replies = VecDeque::new();
    // The agent asks its model nothing before the first notification.
    episode.make(Action::Idle);
    while !episode.is_done() {
        let (action, mut reply) = (demonstration.next(&episode), Reply::default());
        match &action {
            Action::Say(words) => reply.text.clone_from(words),
            Action::Call { tool, args } => reply.calls.push(ToolUse {
                id: format!("call_{}_0", replies.len() + 1),
                name: tool.clone(),
                arguments: args.text().into(),
            }),
            Action::Wait(_) => bail!("it has to wait, and a model has no tool for that here"),
            _ => break,
        }
        replies.push_back(reply);
        let answers = episode.world().replies();
        episode.step_of(0.0, None, |episode| {
            episode.make(action);
            if episode.world().replies() > answers {
                episode.make(Action::Idle);
            }
        });
        episode.take_notifications();
    }
    Ok(replies)
}

#[derive(Default)]
struct ScriptedModel(Mutex<VecDeque<Reply>>);

impl ScriptedModel {
    fn replies(&self) -> std::sync::MutexGuard<'_, VecDeque<Reply>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Inputs for ScriptedModel {
    /// A pause stops the agent, and leaves the episode to be judged as it stands.
    fn ask(&self, _: Request) -> Result<Input, Interrupt> {
        let value = self.replies().pop_front().ok_or(Interrupt::Paused)?;
        Ok(Input::Think(Timed { value, seconds: 0.0 }))
    }
}
