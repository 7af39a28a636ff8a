//! Seeded random updates of each collection, checked against a simple model. Old versions are kept
//! now and then, so updates meet both shared and unique nodes, and must leave those versions alone.

use std::collections::{BTreeMap, VecDeque};

use clj_runtime::equality::{equiv, hash};
use clj_runtime::order::{self, Comparator};
use clj_runtime::{Result, Value, function, list, map, queue, set, sorted, transient, vector};
use fastrand::Rng;

const SEEDS: u64 = 4;

/// Applies `step` to a collection and its model `steps` times, and `check`s the versions kept.
fn exercise<M: Clone + Default>(
    start: impl Fn() -> Value,
    steps: usize,
    step: impl Fn(&mut Rng, bool, Value, &mut M) -> Result<Value>,
    check: impl Fn(&Value, &M) -> Result<()>,
) {
    for seed in 0..SEEDS {
        let (mut rng, mut coll, mut model) = (Rng::with_seed(seed), start(), M::default());
        let mut versions = Vec::new();
        for done in 0..steps {
            // Collections mostly grow in the first half and mostly shrink in the second.
            let grows = (rng.u8(..10) < 8) == (done < steps / 2);
            coll = step(&mut rng, grows, coll, &mut model).unwrap();
            if done < 40 && seed == 0 || rng.usize(..steps) < 30 {
                versions.push((coll.clone(), model.clone()));
            }
        }
        versions.push((coll, model));
        for (version, model) in &versions {
            check(version, model).unwrap();
        }
    }
}

fn long(value: &Value) -> i64 {
    value.as_long().expect("a long")
}

fn items(coll: &Value) -> Result<Vec<Value>> {
    let by_iterator = coll.iter().collect::<Result<Vec<_>>>()?;
    let (mut by_next, mut seq) = (Vec::new(), coll.clone().seq()?);
    while !seq.is_nil() {
        by_next.push(seq.first()?);
        seq = seq.next()?;
    }
    let conj = function::from_fn(Value::NIL, |_, args| args[0].take().conj(args[1].take()));
    let by_reduce = coll.clone().reduce(&conj, vector::empty())?;
    assert!(equiv(&by_reduce, &list::from_vec(by_next))?);
    assert!(equiv(&by_reduce, &list::from_vec(by_iterator.clone()))?);
    assert_eq!(coll.count()?, by_iterator.len());
    Ok(by_iterator)
}

fn check_sequence(coll: &Value, model: &[i64]) -> Result<()> {
    assert_eq!(items(coll)?.iter().map(long).collect::<Vec<_>>(), model);
    let same = list::from_iter(model.iter().map(|&n| n.into()));
    assert!(equiv(coll, &same)? && equiv(&same, coll)?);
    assert_eq!(hash(coll)?, hash(&same)?);
    Ok(())
}

#[expect(clippy::ptr_arg, reason = "the model's own type")]
fn check_vector(vector: &Value, model: &Vec<i64>) -> Result<()> {
    check_sequence(vector, model)?;
    for index in -1..=model.len() as i64 {
        assert_eq!(vector.nth(index)?.as_ref().map(long), model.get(index as usize).copied());
    }
    assert!(items(&vector.clone().rseq()?)?.iter().map(long).eq(model.iter().rev().copied()));
    Ok(())
}

fn step_vector(rng: &mut Rng, grows: bool, vector: Value, model: &mut Vec<i64>) -> Result<Value> {
    // Longs of any size are mostly boxed, which gives the counting something to do.
    let n = rng.i64(..);
    if rng.u8(..100) == 0 {
        hash(&vector)?;
    }
    if !model.is_empty() && rng.u8(..4) == 0 {
        let index = rng.usize(..model.len());
        model[index] = n;
        vector.assoc(index.into(), n.into())
    } else if grows || model.pop().is_none() {
        model.push(n);
        vector.conj(n.into())
    } else {
        vector.pop()
    }
}

#[test]
fn vectors_agree_with_a_vec() {
    exercise(vector::empty, 200, step_vector, check_vector);
    exercise(vector::empty, 6000, step_vector, check_vector);
}

#[test]
fn a_vector_grows_and_shrinks_through_three_levels() -> Result<()> {
    let mut vector = vector::from_iter((0..33_000_i64).map(Value::from));
    let whole = vector.clone();
    for last in (0..33_000).rev() {
        assert_eq!(long(&vector.peek()?), last);
        vector = vector.pop()?;
    }
    check_vector(&whole, &(0..33_000).collect())
}

#[test]
fn subvectors_agree_with_a_vec() {
    let step = |rng: &mut Rng, grows, vector, model: &mut Vec<i64>| {
        if model.len() < 3 || rng.u8(..20) > 0 {
            return step_vector(rng, grows, vector, model);
        }
        *model = model[1..model.len() - 1].to_vec();
        vector::subvec(vector, 1, 1 + model.len() as i64)
    };
    exercise(vector::empty, 1000, step, check_vector);
}

#[test]
fn queues_agree_with_a_deque() {
    let step = |rng: &mut Rng, grows, queue: Value, model: &mut VecDeque<i64>| {
        if grows {
            let n = rng.i64(..);
            model.push_back(n);
            return queue.conj(n.into());
        }
        assert_eq!(queue.peek()?.as_long(), model.pop_front());
        queue.pop()
    };
    exercise(queue::empty, 1000, step, |queue, model| check_sequence(queue, &Vec::from(model.clone())));
}

/// The key numbered `n`. As "Aa" and "BB" have one hash, each 4 in a row collide.
fn key(n: u16) -> Value {
    let [a, b] = [n & 1, n & 2].map(|bit| if bit == 0 { "Aa" } else { "BB" });
    format!("{:04}{a}{b}", n / 4).into()
}

type Pairs = BTreeMap<String, i64>;

fn step_map(keys: u16) -> impl Fn(&mut Rng, bool, Value, &mut Pairs) -> Result<Value> {
    move |rng, grows, map, model| {
        let (key, n) = (key(rng.u16(..keys)), rng.i64(..));
        if rng.u8(..100) == 0 {
            hash(&map)?;
        }
        if grows {
            model.insert(key.to_string(), n);
            return map.assoc(key, n.into());
        }
        assert_eq!(map.get(&key)?.as_ref().map(long), model.remove(&key.to_string()));
        map.dissoc(&key)
    }
}

fn check_map(map: &Value, model: &Pairs) -> Result<()> {
    assert_eq!(items(map)?.len(), model.len());
    let pairs = map.entries().map(|entry| entry.map(|(key, value)| (key.to_string(), long(&value))));
    assert_eq!(&pairs.collect::<Result<Pairs>>()?, model);
    let same =
        model.iter().try_fold(map::empty(), |map, (key, &n)| map.assoc(key.as_str().into(), n.into()))?;
    assert!(equiv(map, &same)? && equiv(&same, map)?);
    assert_eq!(hash(map)?, hash(&same)?);
    Ok(())
}

#[test]
fn maps_agree_with_a_btree() {
    for (keys, steps) in [(8, 100), (24, 300), (1000, 3000)] {
        exercise(map::empty, steps, step_map(keys), check_map);
    }
}

#[test]
fn sorted_maps_agree_with_a_btree() {
    let check = |map: &Value, model: &Pairs| {
        check_map(map, model)?;
        let keys =
            |seq| items(&map::keys(seq)?).map(|keys| keys.iter().map(Value::to_string).collect::<Vec<_>>());
        let bound = key(150);
        assert!(keys(map.clone())?.iter().eq(model.keys()));
        let (above, below) = (model.range(bound.to_string()..), model.range(..=bound.to_string()).rev());
        assert!(keys(sorted::seq_from(map, &bound, true)?)?.iter().eq(above.map(|(key, _)| key)));
        assert!(keys(sorted::seq_from(map, &bound, false)?)?.iter().eq(below.map(|(key, _)| key)));
        Ok(())
    };
    exercise(|| sorted::map(Comparator::NATURAL, Value::NIL).unwrap(), 1000, step_map(300), check);
}

#[test]
fn sets_agree_with_a_btree() {
    let step = |rng: &mut Rng, grows, set: Value, model: &mut Pairs| {
        let key = key(rng.u16(..300));
        if grows {
            model.insert(key.to_string(), 0);
            return set.conj(key);
        }
        assert_eq!(set.contains(&key)?, model.remove(&key.to_string()).is_some());
        set.disj(&key)
    };
    let check = |set: &Value, model: &Pairs| {
        let same = set::from_collection(list::from_iter(model.keys().map(|key| key.as_str().into())))?;
        assert_eq!(items(set)?.len(), model.len());
        assert!(equiv(set, &same)? && equiv(&same, set)?);
        assert_eq!(hash(set)?, hash(&same)?);
        Ok(())
    };
    exercise(set::empty, 1000, step, check);
    exercise(|| sorted::set(Comparator::NATURAL, Value::NIL).unwrap(), 1000, step, check);
}

#[test]
fn transient_maps_agree_with_a_btree() {
    let step = |rng: &mut Rng, grows, map, model: &mut Pairs| {
        let mut map = transient::transient(map)?;
        for key in (0..rng.u8(..4)).map(|_| key(rng.u16(..40))) {
            if grows {
                model.insert(key.to_string(), 1);
                map = transient::assoc(map, key, 1_i64.into())?;
            } else {
                model.remove(&key.to_string());
                map = transient::dissoc(map, &key)?;
            }
        }
        transient::persistent(&map)
    };
    exercise(map::empty, 200, step, check_map);
}

#[test]
fn sorting_is_stable() -> Result<()> {
    let by_tens =
        function::from_fn(Value::NIL, |_, args| Ok((long(&args[0]) / 10 < long(&args[1]) / 10).into()));
    let (mut rng, by_tens) = (Rng::with_seed(0), Comparator::new(by_tens)?);
    for count in 0..100 {
        let mut model: Vec<i64> = (0..count).map(|_| rng.i64(0..100)).collect();
        let sorted = order::sort(vector::from_iter(model.iter().map(|&n| n.into())), &by_tens)?;
        model.sort_by_key(|n| n / 10);
        check_sequence(&sorted, &model)?;
    }
    Ok(())
}

#[test]
fn an_inconsistent_order_loses_no_items() -> Result<()> {
    let erratic =
        function::from_fn(Value::NIL, |_, args| Ok(((long(&args[0]) * 7 + long(&args[1])) % 3 == 0).into()));
    let shuffled = order::sort(vector::from_iter((0..500_i64).map(Value::from)), &Comparator::new(erratic)?)?;
    check_sequence(&order::sort(shuffled, &Comparator::NATURAL)?, &(0..500).collect::<Vec<_>>())
}

#[test]
fn only_a_unique_collection_is_updated_in_place() -> Result<()> {
    let numbers = |count: i64| vector::from_iter((0..count).map(Value::from));
    for coll in [numbers(4), numbers(400), map::array_map(numbers(4))?, map::hash_map(numbers(400))?] {
        let address = coll.bits();
        let updated = coll.assoc(0_i64.into(), Value::TRUE)?;
        assert_eq!(updated.bits(), address);
        assert_ne!(updated.clone().assoc(0_i64.into(), Value::FALSE)?.bits(), address);
    }
    Ok(())
}
