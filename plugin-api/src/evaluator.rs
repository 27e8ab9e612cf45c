//! Evaluators: judges that are not tied to one scenario.

use std::sync::Arc;

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{RResult, RStr};
use anyhow::Result;

use crate::abi::{ComponentBox, HostRef, Instance, RawComponent, RawFactory, Reply};
use crate::component::read_config;
use crate::guard::{self, Owned};
use crate::json::to_json;
use crate::wire::{Op, to_evaluator};
use crate::{Component, Validation, World};

/// An evaluator. [`#[evaluator]`](macro@crate::evaluator) implements this for a function.
pub trait Evaluator: Component {
    /// Judges a finished world. An `Err` or a panic makes the verdict `error`, never `fail`.
    fn evaluate(&self, world: &World, config: &Self::Config) -> Result<Validation>;
}

pub(crate) struct EvaluatorFactory<E>(Arc<Owned<E>>);

impl<E> EvaluatorFactory<E> {
    pub fn new(evaluator: E) -> Self {
        Self(Arc::new(Owned::new(evaluator)))
    }
}

impl<E: Evaluator> RawFactory for EvaluatorFactory<E> {
    fn create(&self, config: RStr<'_>, _: &HostRef<'_>) -> RResult<Instance, Reply> {
        guard::catch(|| {
            let adapter =
                Adapter { evaluator: self.0.clone(), config: Owned::new(read_config(&config)?) };
            Ok(Instance::Other(ComponentBox::from_value(adapter, TD_Opaque)))
        })
        .into()
    }

    fn request(&self, op: RStr<'_>, _: RStr<'_>) -> Reply {
        Reply::unsupported(&op)
    }
}

struct Adapter<E: Evaluator> {
    evaluator: Arc<Owned<E>>,
    config: Owned<E::Config>,
}

impl<E: Evaluator> RawComponent for Adapter<E> {
    fn request(&self, op: RStr<'_>, _: RStr<'_>, host: &HostRef<'_>) -> Reply {
        guard::reply(|| match op.as_str() {
            to_evaluator::Evaluate::NAME => {
                let validation = self.evaluator.evaluate(&World::new(host), &self.config)?;
                Ok(Reply::ok(to_json(&validation.findings)?))
            }
            _ => Ok(Reply::unsupported(&op)),
        })
    }
}
