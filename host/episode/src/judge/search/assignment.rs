//! Each step needs a write of its own, and there are as many writes as steps.
//!
//! This is Régin's filter: find one perfect matching. Another pair is in some perfect matching only
//! if it lies on a cycle of steps that each take the next one's write.

use std::collections::VecDeque;

use super::{Domains, TooHard};

/// Keeps the writes that some perfect matching gives to their step. False if there is none.
pub fn narrow(
    domains: &mut Domains,
    spend: impl Fn(usize) -> Result<(), TooHard>,
) -> Result<bool, TooHard> {
    let Some(owner) = owners(domains, spend)? else { return Ok(false) };
    let rivals = domains.iter().map(|domain| domain.iter().map(|write| owner[*write]).collect());
    let component = strong_components(&rivals.collect::<Vec<_>>());
    for (step, domain) in domains.iter_mut().enumerate() {
        domain.retain(|write| component[owner[*write]] == component[step]);
    }
    Ok(true)
}

/// For each write, its step in one perfect matching: Kuhn's algorithm, breadth first.
fn owners(
    domains: &Domains,
    spend: impl Fn(usize) -> Result<(), TooHard>,
) -> Result<Option<Vec<usize>>, TooHard> {
    let mut owner: Vec<Option<usize>> = vec![None; domains.len()];
    let mut owned = owner.clone();
    // For each write, the last root whose search reached it, and from which step.
    let mut reached = vec![(usize::MAX, 0); domains.len()];
    for root in 0..domains.len() {
        let (mut queue, mut end) = (VecDeque::from([root]), None);
        while end.is_none() {
            let Some(step) = queue.pop_front() else { return Ok(None) };
            spend(domains[step].len())?;
            for &write in &domains[step] {
                if reached[write].0 == root {
                    continue;
                }
                reached[write] = (root, step);
                let Some(rival) = owner[write] else {
                    end = Some(write);
                    break;
                };
                queue.push_back(rival);
            }
        }
        while let Some(write) = end {
            let step = reached[write].1;
            owner[write] = Some(step);
            end = owned[step].replace(write);
        }
    }
    Ok(owner.into_iter().collect())
}

/// Labels the nodes so that two have one label if each can reach the other: Kosaraju's algorithm.
fn strong_components(successors: &[Vec<usize>]) -> Vec<Option<usize>> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    let (mut seen, mut finished) = (vec![false; successors.len()], Vec::new());
    for root in 0..successors.len() {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut path = vec![(root, successors[root].iter())];
        while let Some((node, rest)) = path.last_mut() {
            let Some(&next) = rest.next() else {
                finished.push(*node);
                path.pop();
                continue;
            };
            predecessors[next].push(*node);
            if !std::mem::replace(&mut seen[next], true) {
                path.push((next, successors[next].iter()));
            }
        }
    }

    let mut labels = vec![None; successors.len()];
    for root in finished.into_iter().rev() {
        let mut open = vec![root];
        while let Some(node) = open.pop() {
            if labels[node].is_none() {
                labels[node] = Some(root);
                open.extend(&predecessors[node]);
            }
        }
    }
    labels
}
