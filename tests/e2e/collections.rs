//! `Map` and `List` behave as `IndexMap` and `Vec` do, and old clones of them never change.

use std::hash::{Hash, Hasher};

use fastrand::Rng;
use indexmap::IndexMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use soundstage_api::{List, Map};

/// Makes the same random changes to a collection and its model, keeping a clone of each state.
fn compare<C, M>(change: impl Fn(&mut C, &mut M, &mut Rng))
where
    C: Clone + Default + Serialize + DeserializeOwned,
    M: Default + Serialize,
{
    for seed in 0..10 {
        let (mut ours, mut model, mut rng) = (C::default(), M::default(), Rng::with_seed(seed));
        let history: Vec<_> = (0..400)
            .map(|_| {
                change(&mut ours, &mut model, &mut rng);
                (ours.clone(), serde_json::to_string(&model).unwrap())
            })
            .collect();
        for (ours, expected) in &history {
            assert_eq!(&serde_json::to_string(ours).unwrap(), expected, "seed {seed}");
        }
        let saved = serde_json::to_string(&model).unwrap();
        let reloaded: C = serde_json::from_str(&saved).unwrap();
        assert_eq!(serde_json::to_string(&reloaded).unwrap(), saved, "seed {seed}");
    }
}

#[test]
fn a_map_behaves_as_an_index_map() {
    compare(|map: &mut Map<u8, u32>, model: &mut IndexMap<u8, u32>, rng| {
        let (key, value) = (rng.u8(..), rng.u32(..1000));
        match rng.u8(..20) {
            0 => {
                map.retain(|_, its| its % 50 != value % 50);
                model.retain(|_, its| *its % 50 != value % 50);
            }
            1..5 => assert_eq!(map.remove(&key), model.shift_remove(&key)),
            5..9 => {
                *map.get_or_insert_with(key, || value) += 1;
                *model.entry(key).or_insert(value) += 1;
            }
            _ => {
                map.insert(key, value);
                model.insert(key, value);
            }
        }
        let key = rng.u8(..);
        assert_eq!((map.len(), map.get(&key)), (model.len(), model.get(&key)));
        assert!(map.iter().rev().eq(model.iter().rev()));
    });
}

#[test]
fn a_list_behaves_as_a_vec() {
    compare(|list: &mut List<u32>, model: &mut Vec<u32>, rng| {
        let (at, value) = (rng.usize(..=model.len()), rng.u32(..1000));
        match rng.u8(..20) {
            0 => {
                list.retain(|its| its % 50 != value % 50);
                model.retain(|its| its % 50 != value % 50);
            }
            1 => {
                list.sort_by(|a, b| (a % 7).cmp(&(b % 7)));
                model.sort_by_key(|its| its % 7);
            }
            2 => list.iter_mut().chain(model.iter_mut()).for_each(|its| *its += 1),
            3..6 => {
                list.get_mut(at).into_iter().chain(model.get_mut(at)).for_each(|its| *its = value)
            }
            6..9 if at < model.len() => assert_eq!(list.remove(at), model.remove(at)),
            9..14 => {
                list.insert(at, value);
                model.insert(at, value);
            }
            _ => {
                list.push(value);
                model.push(value);
            }
        }
        assert_eq!(
            (list.len(), list.get(at), list.last()),
            (model.len(), model.get(at), model.last())
        );
    });
}

#[test]
fn a_deep_list_grows_is_searched_and_empties() {
    let mut rng = Rng::with_seed(1);
    let mut model: Vec<u32> = (0..3000).map(|at| at * 10).collect();
    let mut list: List<u32> = model.iter().copied().collect();
    for _ in 0..6000 {
        let value = rng.u32(..40_000);
        let at = model.partition_point(|other| *other < value);
        assert_eq!(list.partition_point(|other| *other < value), at);
        list.insert(at, value);
        model.insert(at, value);
    }
    let (mut ours, mut expected) = (list.iter(), model.iter());
    while expected.len() > 0 {
        match rng.bool() {
            true => assert_eq!(ours.next(), expected.next()),
            false => assert_eq!(ours.next_back(), expected.next_back()),
        }
        assert_eq!(ours.len(), expected.len());
    }
    drop(ours);
    while !model.is_empty() {
        let at = rng.usize(..model.len());
        assert_eq!(list.remove(at), model.remove(at));
    }
    assert_eq!((list.len(), list.first(), list.iter().next()), (0, None, None));
}

#[test]
fn a_map_keeps_repeated_and_colliding_keys_apart_as_it_grows_and_shrinks() {
    #[derive(Clone, Debug, PartialEq, Eq)]
    struct Colliding(u8);

    impl Hash for Colliding {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            hasher.write_u8(self.0 % 3);
        }
    }

    let mut rng = Rng::with_seed(2);
    for size in 0..40 {
        let entries: Vec<_> = (0..size).map(|value| (Colliding(rng.u8(..30)), value)).collect();
        let mut map: Map<_, _> = entries.iter().cloned().collect();
        let mut model: IndexMap<_, _> = entries.into_iter().collect();
        for value in 0..200 {
            assert!(map.iter().eq(&model));
            let key = Colliding(rng.u8(..16));
            assert_eq!(map.get(&key), model.get(&key));
            if rng.bool() {
                assert_eq!(map.remove(&key), model.shift_remove(&key));
            } else {
                map.insert(key.clone(), value);
                model.insert(key, value);
            }
        }
    }
}
