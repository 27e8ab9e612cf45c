//! One world being played under the rules of play, and its verdict. A door translates its own forms
//! into an [`Action`], and holds no rule.
//!
//! Like the engine, it does no I/O: all that is outside is reached through [`Inputs`]. Pack code runs
//! in the caller's process.

mod action;
mod agent;
mod conversation;
mod demonstration;
mod driver;
mod episode;
mod inputs;
pub mod judge;
pub mod lines;
mod outcome;
mod rules;
mod scenario;
pub mod society;
mod step;
pub mod stored_conversation;
mod thought;
mod toolbox;

pub use action::{Action, Answer, Fault, MAX_DEPTH, Observation, Refusal, too_deep};
pub use agent::{Agent, Program};
pub use conversation::{USER_STEPS, user_of};
pub use demonstration::Demonstration;
pub use driver::{EXPERT_STEPS, drive};
pub use episode::Episode;
pub use inputs::{Input, Inputs, Interrupt, Offer, Request, Timed, Turn};
pub use outcome::{CUT_ADVICE, Effort, Ending, Limit, Outcome, oracle_criterion};
pub use rules::{
    CONVERSATION_THOUGHTS, DEFAULT_MOVES, DEFAULT_THOUGHTS, Experts, Limits, MEASURED_SECONDS,
    Rules, Settings, Thinking, UserChoice,
};
pub use scenario::{Build, Origin, Scenario, SharedData, TaskOrigin};
pub use step::Watcher;
pub use thought::{RefusedCall, Thinker, Thought, Thoughts};
pub use toolbox::{OfferedTool, Route, ToolRenaming, Toolbox};
