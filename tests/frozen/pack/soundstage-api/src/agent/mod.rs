//! Agents: `async` functions that make moves, and are resumed with the answers.

mod adapter;
mod seat;

use anyhow::Result;

pub(crate) use adapter::AgentFactory;
pub use seat::Seat;

use crate::Component;

/// An agent. [`#[agent]`](macro@crate::agent) implements this for a function.
pub trait Agent: Component {
    /// Plays one episode. Returning finishes it; if it ends first, the future is dropped. An `Err` or a
    /// panic makes the verdict `error`, never `fail`.
    ///
    /// Await only the [`Seat`]: there is no runtime to wake anything else. Make moves depend on its
    /// answers alone, as a run is resumed by giving the same answers again.
    fn play(
        &self,
        seat: &mut Seat,
        config: Self::Config,
    ) -> impl Future<Output = Result<()>> + Send;
}
