//! `Map` and `List` behave as `IndexMap` and `Vec` do, and old clones of them never change.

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
