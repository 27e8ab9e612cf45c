use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::channel;
use std::thread;

use anyhow::Result;

/// Works on so many items at a time, and tells the results in the items' order. Once `tell` has failed,
/// each thread ends with the item that it has.
pub fn side_by_side<T: Sync, R: Send>(
    items: &[T],
    at_once: usize,
    work: impl Fn(&T) -> R + Sync,
    mut tell: impl FnMut(&T, R) -> Result<()>,
) -> Result<()> {
    let (next, work) = (&AtomicUsize::new(0), &work);
    thread::scope(|scope| {
        let (sender, results) = channel();
        for sender in std::iter::repeat_n(sender, at_once.min(items.len())) {
            let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let mut done = places.map_while(|place| Some((place, work(items.get(place)?))));
            thread::Builder::new()
                .spawn_scoped(scope, move || done.all(|it| sender.send(it).is_ok()))?;
        }
        let (mut early, mut turn) = (HashMap::new(), 0);
        for (place, result) in results {
            early.insert(place, result);
            while let Some(result) = early.remove(&turn) {
                tell(&items[turn], result)?;
                turn += 1;
            }
        }
        Ok(())
    })
}

/// The same for work that has no result, and so need wake nobody with one.
pub fn for_each_side_by_side<T: Sync>(
    items: &[T],
    at_once: usize,
    work: impl Fn(&T) + Sync,
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let take = || items.get(next.fetch_add(1, Ordering::Relaxed));
    let drain = |(): &()| std::iter::from_fn(take).for_each(&work);
    side_by_side(&vec![(); at_once.min(items.len())], at_once, drain, |(), ()| Ok(()))
}
