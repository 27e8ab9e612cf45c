//! Tool calls as values, which is what an app's handle makes.

use std::marker::PhantomData;

use serde::Serialize;
use serde_json::Value;

use crate::Bytes;
use crate::scenario::{Dependencies, Event, Seconds, kind};
use crate::wire::{CallSpec, Object};

/// An app that scenarios can name: your own, marked [`#[app]`](macro@crate::app), or another
/// pack's, declared with [`#[handle]`](macro@crate::handle).
pub trait AppClass {
    /// The id under which the app is registered, and its name in a world unless given another.
    const CLASS: &'static str;

    /// A `Copy` value with one method for each tool. Required arguments are the method's
    /// parameters; optional ones are set by methods on the call that it returns.
    type Handle: Copy;

    /// The handle of the app with this name in a world.
    fn named(name: &'static str) -> Self::Handle;

    /// The handle of the app that has the class's own name.
    fn handle() -> Self::Handle {
        Self::named(Self::CLASS)
    }

    #[doc(hidden)]
    const SIGNATURES: &'static [Signature];
}

/// A handle's idea of one tool, so that a test can hold it against the app.
#[doc(hidden)]
pub struct Signature {
    pub tool: &'static str,
    pub positional: &'static [&'static str],
    pub optional: &'static [&'static str],
}

/// A tool call that has not been made yet, and that would return an `R`.
///
/// Make it now with [`Stage::run`](crate::Stage::run), later with
/// [`Stage::schedule`](crate::Stage::schedule), or on a copy of the world with
/// [`World::ask`](crate::World::ask).
#[must_use = "a call does nothing until it is run, scheduled or asked"]
pub struct Call<R = Value> {
    spec: CallSpec,
    returns: PhantomData<fn() -> R>,
}

impl<R> Call<R> {
    /// A call by name, for an app that has no handle. The host checks the names before the run.
    pub fn new(app: impl Into<String>, tool: impl Into<String>) -> Self {
        let spec = CallSpec { app: app.into(), tool: tool.into(), args: Object::new() };
        Self { spec, returns: PhantomData }
    }

    /// The name of its app.
    pub fn app(&self) -> &str {
        &self.spec.app
    }

    /// The name of its tool.
    pub fn tool(&self) -> &str {
        &self.spec.tool
    }

    /// The arguments that have been given.
    pub fn args(&self) -> &Object {
        &self.spec.args
    }

    /// The same call, with its result left as JSON, so that calls of different tools fit in one list.
    pub fn untyped(self) -> Call {
        Call { spec: self.spec, returns: PhantomData }
    }

    /// Sets an argument by name.
    pub fn arg<T: Serialize>(self, name: &str, value: T) -> Self {
        self.typed_arg::<T>(name, value)
    }

    #[doc(hidden)]
    pub fn typed_arg<T>(mut self, name: &str, value: impl Arg<T>) -> Self {
        if let Some(value) = value.into_json() {
            self.spec.args.insert(name.into(), value);
        }
        self
    }

    pub(crate) fn into_spec(self) -> CallSpec {
        self.spec
    }
}

/// Any call that a handle makes. Its methods turn the call into an [`Event`].
pub trait ToolCall: Sized {
    /// What the tool returns.
    type Output;

    /// The call, with the arguments given so far.
    fn into_call(self) -> Call<Self::Output>;

    /// See [`Event::oracle`].
    fn oracle(self) -> Event<kind::Oracle> {
        Event::call(self).oracle()
    }

    /// See [`Event::background`].
    fn background(self) -> Event<kind::Call> {
        Event::call(self).background()
    }

    /// See [`Event::depends_on`].
    fn depends_on(self, events: impl Dependencies, delay: impl Seconds) -> Event<kind::Call> {
        Event::call(self).depends_on(events, delay)
    }

    /// See [`Event::after`].
    fn after(self, delay: impl Seconds) -> Event<kind::Call> {
        Event::call(self).after(delay)
    }

    /// See [`Event::at`].
    fn at(self, time: f64) -> Event<kind::Call> {
        Event::call(self).at(time)
    }

    /// See [`Event::with_id`].
    fn with_id(self, id: impl Into<String>) -> Event<kind::Call> {
        Event::call(self).with_id(id)
    }
}

impl<R> ToolCall for Call<R> {
    type Output = R;

    fn into_call(self) -> Self {
        self
    }
}

/// What may be passed for a parameter of type `T`: a `T`, the literal that one would write for it,
/// a [`Placeholder`], or [`ANY`].
#[diagnostic::on_unimplemented(message = "this argument needs a `{T}`, not a `{Self}`")]
pub trait Arg<T> {
    /// The argument as JSON, or `None` to leave it out.
    fn into_json(self) -> Option<Value>;
}

/// Stands for an earlier event's result, and is filled in when its own event runs.
/// [`EventId::result`](crate::EventId::result) makes one.
#[derive(Clone, Debug)]
pub struct Placeholder(pub(crate) String);

impl Placeholder {
    /// One field of the result.
    pub fn field(self, key: &str) -> Self {
        Self(format!("{}.{key}", self.0))
    }
}

/// The type of [`ANY`].
#[derive(Clone, Copy, Debug)]
pub struct Wildcard;

/// Leaves a required argument open in a pattern for [`World::agent_did`](crate::World::agent_did).
pub const ANY: Wildcard = Wildcard;

fn json(value: impl Serialize) -> Option<Value> {
    Some(serde_json::to_value(value).expect("a tool's argument must be expressible as JSON"))
}

impl<T: Serialize> Arg<T> for T {
    fn into_json(self) -> Option<Value> {
        json(self)
    }
}

impl<T> Arg<T> for Placeholder {
    fn into_json(self) -> Option<Value> {
        json(format!("{{{{{}}}}}", self.0))
    }
}

impl<T> Arg<T> for Wildcard {
    fn into_json(self) -> Option<Value> {
        None
    }
}

impl<T: Serialize, const N: usize> Arg<Vec<T>> for [T; N] {
    fn into_json(self) -> Option<Value> {
        json(&self[..])
    }
}

impl<const N: usize> Arg<Vec<String>> for [&str; N] {
    fn into_json(self) -> Option<Value> {
        json(&self[..])
    }
}

impl<const N: usize> Arg<Vec<String>> for [&String; N] {
    fn into_json(self) -> Option<Value> {
        json(&self[..])
    }
}

impl Arg<Bytes> for &str {
    fn into_json(self) -> Option<Value> {
        json(Bytes::from(self))
    }
}

macro_rules! same_json {
    ($($given:ty => $wanted:ty),* $(,)?) => {$(
        impl Arg<$wanted> for $given {
            fn into_json(self) -> Option<Value> {
                json(self)
            }
        }
    )*};
}

same_json! {
    &str => String,
    &String => String,
    Vec<&str> => Vec<String>,
    &[&str] => Vec<String>,
    &[String] => Vec<String>,
    &Vec<String> => Vec<String>,
    i32 => f64,
    Value => Object,
}
