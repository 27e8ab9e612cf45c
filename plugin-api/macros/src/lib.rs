//! The attribute macros of `soundstage-api`. Use them through that crate.

mod app;
mod component;
mod config;
mod handle;
mod signature;
mod syntax;
mod tool;

use proc_macro::TokenStream;

/// Makes a struct an app: each `pub fn` in the marked `impl` is a tool.
///
/// The struct derives `Clone`, `Default`, `Serialize` and `Deserialize`. The comment on the `impl`
/// is the app's summary; those on a tool and its parameters are what a model reads. The macro also
/// defines `<Type>Handle`, through which scenarios call the tools.
///
/// A tool takes `&self` or `&mut self`, then optionally a `Context`, then its arguments: any types
/// with `Deserialize` and `JsonSchema`, or `&str`. An `Option` may be left out. It returns anything
/// with `Serialize`, or a `Result` of that; an `Err` goes to the caller and undoes the call.
///
/// | On the `impl`: `#[app(..)]` | |
/// |---|---|
/// | `class = "Name"` | The registered id. By default the type's name. |
/// | `tags("a", "b")` | For `soundstage list app --tags`. |
/// | `interfaces("files")` | The interfaces that it offers to other apps. |
/// | `ignore("is_read", "orders.*.note")` | Fields that do not count in a final state, by the end of their path. |
/// | `ordered("queue")` | Lists whose order counts there. |
/// | `exact` | Generated ids, the times of calls, all order and every bit of a number count there too. |
///
/// | On a tool: `#[tool(..)]` | |
/// |---|---|
/// | `callers(agent, user, env, setup, app)` | Who it is for. By default the agent. A scenario may call any tool. |
/// | `read`, `write` | The judge's label. By default `&self` reads and `&mut self` writes. |
/// | `read_when(mode = ["r"])` | A write that is a read for these values of an argument. |
/// | `judged_as = "other"` | The judge takes it for another tool of this app. |
/// | `opens_turn`, `ends_turn`, `waits` | The user's message, the agent's answer, the agent's wait. |
/// | `ends_conversation`, `aside` | It ends a conversation; it takes what a model wrote beside its calls. |
/// | `observe`, `statistics` | In a society: what the calling agent sees, and figures to record after each step. Both take `&self` and no arguments. |
/// | `keeps_effects_on_error` | An `Err` does not undo it, as for a rate limit that counts refusals. |
/// | `extra_args` | Unknown arguments are ignored, not refused. |
/// | `numbers_as_sent` | `2.0` is not turned into `2` where the schema says `integer`. |
///
/// | On a parameter | |
/// |---|---|
/// | `#[default(10)]` | It may be left out. The value is written as in `json!`. |
/// | `#[compare(set)]` | How the judge compares it: a variant of `wire::Compare`, in snake case. |
///
/// | On a private method: `#[hook(..)]` | |
/// |---|---|
/// | `load` | `fn(saved: S, ctx: &mut Context) -> Result<Self>` builds the app from a scenario file's state, or from `S::default()`. |
/// | `save` | `fn(&self) -> impl Serialize` gives the state for a scenario file. |
/// | `final_state` | `fn(&self) -> impl Serialize` gives what is compared with the oracle's final state, in place of the struct. |
/// | `wake` | `fn(&mut self, ctx: &mut Context) -> Result<()>` runs at the times given to `Context::wake_at`. |
/// | `start` | `fn(&mut self, ctx: &mut Context) -> Result<()>` runs once, when a society begins. |
/// | `step` | `fn(&mut self, ctx: &mut Context, tick: f64) -> Result<()>` runs after a society's agents have taken a step of `tick` seconds. |
/// | `noise` | `fn(&self, ctx: &mut Context, spare: S, delays: &[f64]) -> Result<()>` runs before a noisy episode. It turns the file's spare records into distractions with `Context::schedule`, at most one for each delay. |
#[proc_macro_attribute]
pub fn app(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(app::expand, options, item)
}

/// Makes a function a scenario, to be passed to `Registry::scenario`.
///
/// The function takes `&mut Stage` and, if it can be configured, a struct with `Deserialize` and
/// `JsonSchema`. It returns `Result<()>`. Its name is the id, unless `id = "..."` gives another; the
/// first paragraph of its comment is the summary; `tags("a", "b")` are its tags.
#[proc_macro_attribute]
pub fn scenario(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(component::scenario, options, item)
}

/// Makes an `async` function an agent, to be passed to `Registry::agent` and chosen with `--agent`.
///
/// The function takes `&mut Seat` and, if it can be configured, a struct with `Deserialize` and
/// `JsonSchema`. It returns `Result<()>`. Its id, summary and tags are given as for a scenario.
#[proc_macro_attribute]
pub fn agent(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(component::agent, options, item)
}

/// Makes an `async` function a user, to be passed to `Registry::user`. A scenario names it with
/// `Stage::converse_with`, and a run with `--user`.
///
/// The function takes `&mut UserSeat<'_>` and, if it can be configured, a struct with `Deserialize` and
/// `JsonSchema`. It takes one turn, and returns `Result<UserReply>`. Its id, summary and tags are given as
/// for a scenario.
#[proc_macro_attribute]
pub fn user(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(component::user, options, item)
}

/// Makes a function an evaluator, to be passed to `Registry::evaluator`: a judge that is not tied to
/// one scenario. A scenario names it with `Stage::evaluate_with`, and a user with `--evaluator`.
///
/// The function takes `&World` and, if it can be configured, a reference to a struct with
/// `Deserialize` and `JsonSchema`. It returns `Result<Validation>`. Its id, summary and tags are given
/// as for a scenario.
#[proc_macro_attribute]
pub fn evaluator(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(component::evaluator, options, item)
}

/// Makes an `async` function a procedure, to be passed to `Registry::procedure`: a scenario that
/// drives its own run, under `soundstage experiment run`.
///
/// The function takes `&mut Lab` and, if it can be configured, a reference to its config. It returns
/// `Result<()>`; an `Err` or a panic makes the verdict `error`. Its id, summary and tags are given as
/// for a scenario.
#[proc_macro_attribute]
pub fn procedure(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(component::procedure, options, item)
}

/// Makes an `async` function a component that a procedure can be given, to be passed to
/// `Registry::component`. `#[component(offers = Scorer)]` names its `Interface`.
///
/// The function takes `&mut Lab`, the interface's input and, if it can be configured, a reference to
/// its config. It returns a `Result` of the interface's output. With `&mut`, fields of the config that
/// are marked `#[serde(skip)]` keep state from call to call. Its id, summary and tags are given as for
/// a scenario.
#[proc_macro_attribute]
pub fn component(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(component::nested, options, item)
}

/// Makes a struct the config of any component. The interview of `experiment build`, the checks on a
/// file and the text of `show` all follow from it. On an enum, it makes a choice for such a struct.
///
/// The first paragraph of a field's comment is its question, and the rest is a hint. A field is a
/// `String`, a number, a `bool`, an enum, another config, a `Nested` component, a `Dataset`, or an
/// `Option` or a `Vec` of one.
///
/// | On a field | |
/// |---|---|
/// | `#[default(0.7)]` | It may be left out. The value is written as in `json!`. |
/// | `#[range(0..=2)]`, `#[range(1..)]` | Its minimum and maximum. |
/// | `#[choices("fast", "thorough")]` | The only values that it may have. |
/// | `#[multiline]` | Text of several lines, such as a prompt. |
///
/// On a list, the last three are for each item. This derives `Deserialize` and `JsonSchema`, so their
/// attributes work too.
#[proc_macro_attribute]
pub fn config(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(config::expand, options, item)
}

/// Declares a typed handle for an app in another pack, `#[handle(class = "Name")]`, or for whichever
/// app offers an interface, `#[handle(interface = "name")]`.
///
/// The tools are written as the functions of a trait, without `self`; an `Option` parameter becomes
/// a method on the call. The trait is replaced by a struct of the same name.
#[proc_macro_attribute]
pub fn handle(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(handle::declare, options, item)
}

type Expander =
    fn(proc_macro2::TokenStream, proc_macro2::TokenStream) -> syn::Result<proc_macro2::TokenStream>;

fn expand(expander: Expander, options: TokenStream, item: TokenStream) -> TokenStream {
    expander(options.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
