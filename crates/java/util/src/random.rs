//! `Random`, which gives Java's sequence for each seed, and `SecureRandom` and `ThreadLocalRandom`.

use std::sync::Mutex;

use clj_runtime::heap::lock;
use clj_runtime::{Class, Object, Ref, Result, Trace, Value, array, heap_type, members, throw};

clj_runtime::classes! {
    RANDOM = "java.util.Random";
    SECURE_RANDOM = "java.security.SecureRandom";
    THREAD_LOCAL_RANDOM = "java.util.concurrent.ThreadLocalRandom";
}

const MULTIPLIER: u64 = 0x5_deec_e66d;
const MASK: u64 = (1 << 48) - 1;

#[derive(Trace)]
#[trace(plain)]
struct Random {
    class: &'static Class,
    /// What a `SecureRandom` was asked for by.
    algorithm: &'static str,
    state: Mutex<Generator>,
}

heap_type!(Random);

/// The linear congruential generator that Java specifies.
struct Generator {
    /// `None` takes every bit from the system's secure source instead.
    seed: Option<u64>,
    /// Gaussian numbers come in pairs.
    spare: Option<f64>,
}

impl Generator {
    fn seeded(seed: i64) -> Generator {
        Generator { seed: Some((seed as u64 ^ MULTIPLIER) & MASK), spare: None }
    }

    fn bits(&mut self, count: u32) -> Result<i32> {
        self.seed = self.seed.map(|seed| seed.wrapping_mul(MULTIPLIER).wrapping_add(11) & MASK);
        let secure =
            || getrandom::u64().map_err(|error| throw!(INTERNAL_ERROR, "No source of randomness: {error}"));
        Ok(((self.seed.map_or_else(secure, Ok)? & MASK) >> (48 - count)) as i32)
    }

    fn below(&mut self, bound: i32) -> Result<i32> {
        if bound <= 0 {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "bound must be positive"));
        }
        loop {
            let drawn = self.bits(31)?;
            if bound.count_ones() == 1 {
                return Ok(((i64::from(drawn) * i64::from(bound)) >> 31) as i32);
            }
            // The last, incomplete run of `bound` numbers would favour the small ones.
            if (drawn - drawn % bound).checked_add(bound - 1).is_some() {
                return Ok(drawn % bound);
            }
        }
    }

    /// A number from `origin` up to `bound`, from `draw`, which gives `width` bits.
    fn between(
        &mut self,
        origin: i64,
        bound: i64,
        width: u32,
        draw: fn(&mut Self) -> Result<i64>,
    ) -> Result<i64> {
        if origin >= bound {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "bound must be greater than origin"));
        }
        let (size, half) = (bound.abs_diff(origin), 1 << (width - 1));
        loop {
            let drawn = draw(self)?;
            let positive = ((drawn as u64) << (64 - width)) >> (65 - width);
            match size {
                _ if size.is_power_of_two() => {
                    return Ok(origin.wrapping_add((drawn as u64 & (size - 1)) as i64));
                }
                _ if size > half && (origin..bound).contains(&drawn) => return Ok(drawn),
                _ if size < half && positive - positive % size + size <= half => {
                    return Ok(origin + (positive % size) as i64);
                }
                _ => {}
            }
        }
    }

    fn long(&mut self) -> Result<i64> {
        Ok((i64::from(self.bits(32)?) << 32).wrapping_add(self.bits(32)?.into()))
    }

    fn double(&mut self) -> Result<f64> {
        Ok(((i64::from(self.bits(26)?) << 27) + i64::from(self.bits(27)?)) as f64 / (1u64 << 53) as f64)
    }

    /// By the polar method.
    fn gaussian(&mut self) -> Result<f64> {
        while self.spare.is_none() {
            let (x, y) = (2.0 * self.double()? - 1.0, 2.0 * self.double()? - 1.0);
            let square = x * x + y * y;
            if square > 0.0 && square < 1.0 {
                let scale = (-2.0 * libm::log(square) / square).sqrt();
                self.spare = Some(y * scale);
                return Ok(x * scale);
            }
        }
        Ok(self.spare.take().unwrap_or_default())
    }
}

impl Object for Random {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }
}

fn new_random(class: &'static Class, generator: Generator) -> Ref<Random> {
    Ref::new(Random { class, algorithm: "", state: Mutex::new(generator) })
}

/// All take their bits from the system.
const SECURE_ALGORITHMS: [&str; 5] =
    ["NativePRNG", "NativePRNGBlocking", "NativePRNGNonBlocking", "DRBG", REPEATABLE];
/// The one whose numbers a seed decides.
const REPEATABLE: &str = "SHA1PRNG";

fn secure_random(algorithm: &'static str) -> Ref<Random> {
    let state = Mutex::new(Generator { seed: None, spare: None });
    Ref::new(Random { class: &SECURE_RANDOM, algorithm, state })
}

fn draw<T>(this: &Value, from: impl FnOnce(&mut Generator) -> Result<T>) -> Result<T> {
    from(&mut lock(&this.expect::<Random>(&RANDOM)?.state))
}

fn check_bound(bound: f64) -> Result<()> {
    let is_usable = bound.is_finite() && bound > 0.0;
    is_usable
        .then_some(())
        .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "bound must be finite and positive"))
}

fn check_range(origin: f64, bound: f64) -> Result<()> {
    let is_usable = origin.is_finite() && bound.is_finite() && origin < bound;
    is_usable
        .then_some(())
        .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "bound must be greater than origin"))
}

/// `nextInt` with a bound.
pub(crate) fn below(random: &Value, bound: i32) -> Result<i32> {
    if random.is_a::<Random>() {
        return draw(random, |from| from.below(bound));
    }
    clj_runtime::number::to_int(&super::call("nextInt", [random.clone(), Value::int(bound)])?)
}

/// What `nextBytes` draws.
pub fn bytes(random: &Value, count: usize) -> Result<Vec<u8>> {
    let words =
        draw(random, |from| (0..count.div_ceil(4)).map(|_| from.bits(32).map(i32::to_le_bytes)).collect());
    words.map(|words: Vec<_>| words.as_flattened()[..count].into())
}

#[members]
impl java::util::Random {
    fn new() -> Ref<Random> {
        new_random(&RANDOM, Generator::seeded(fastrand::i64(..)))
    }

    #[overload]
    fn new_with_seed(seed: i64) -> Ref<Random> {
        new_random(&RANDOM, Generator::seeded(seed))
    }

    fn set_seed(this: &Value, seed: &Value) -> Result<()> {
        if this.expect::<Random>(&RANDOM)?.algorithm == REPEATABLE {
            return Err(clj_host::not_available("Seeding a SHA1PRNG"));
        }
        if this.is_instance(&SECURE_RANDOM) {
            return Ok(());
        }
        let seeded = Generator::seeded(clj_runtime::number::to_long(seed)?);
        draw(this, |from| Ok(from.seed.map(|_| *from = seeded))).map(drop)
    }

    fn next_int(this: &Value) -> Result<i32> {
        draw(this, |from| from.bits(32))
    }

    #[overload]
    fn next_int_bound(this: &Value, bound: i32) -> Result<i32> {
        below(this, bound)
    }

    #[overload]
    fn next_int_origin(this: &Value, origin: i32, bound: i32) -> Result<i32> {
        Ok(draw(this, |from| {
            from.between(origin.into(), bound.into(), 32, |from| from.bits(32).map(i64::from))
        })? as i32)
    }

    fn next_long(this: &Value) -> Result<i64> {
        draw(this, Generator::long)
    }

    #[overload]
    fn next_long_bound(this: &Value, bound: i64) -> Result<i64> {
        if bound <= 0 {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "bound must be positive"));
        }
        draw(this, |from| from.between(0, bound, 64, Generator::long))
    }

    #[overload]
    fn next_long_origin(this: &Value, origin: i64, bound: i64) -> Result<i64> {
        draw(this, |from| from.between(origin, bound, 64, Generator::long))
    }

    fn next_double(this: &Value) -> Result<f64> {
        draw(this, Generator::double)
    }

    #[overload]
    fn next_double_bound(this: &Value, bound: f64) -> Result<f64> {
        check_bound(bound).and_then(|()| Self::next_double_origin(this, 0.0, bound))
    }

    #[overload]
    fn next_double_origin(this: &Value, origin: f64, bound: f64) -> Result<f64> {
        check_range(origin, bound)?;
        Ok((draw(this, Generator::double)? * (bound / 2.0 - origin / 2.0) * 2.0 + origin)
            .min(bound.next_down()))
    }

    fn next_float(this: &Value) -> Result<f32> {
        Ok(draw(this, |from| from.bits(24))? as f32 / (1 << 24) as f32)
    }

    #[overload]
    fn next_float_bound(this: &Value, bound: f32) -> Result<f32> {
        check_bound(bound.into()).and_then(|()| Self::next_float_origin(this, 0.0, bound))
    }

    #[overload]
    fn next_float_origin(this: &Value, origin: f32, bound: f32) -> Result<f32> {
        check_range(origin.into(), bound.into())?;
        Ok((Self::next_float(this)? * (bound / 2.0 - origin / 2.0) * 2.0 + origin).min(bound.next_down()))
    }

    fn next_boolean(this: &Value) -> Result<bool> {
        Ok(draw(this, |from| from.bits(1))? != 0)
    }

    fn next_gaussian(this: &Value) -> Result<f64> {
        draw(this, Generator::gaussian)
    }

    fn next_bytes(this: &Value, bytes: &Value) -> Result<()> {
        let length = array::length(bytes)?;
        array::copy(&array::from_bytes(&self::bytes(this, length)?), 0, bytes, 0, length)
    }
}

#[members]
impl java::security::SecureRandom {
    fn new() -> Ref<Random> {
        secure_random(SECURE_ALGORITHMS[0])
    }

    #[overload]
    fn new_with_seed(_seed: &Value) -> Ref<Random> {
        secure_random(SECURE_ALGORITHMS[0])
    }

    fn get_instance_strong() -> Ref<Random> {
        secure_random(SECURE_ALGORITHMS[1])
    }

    fn get_instance(algorithm: &str) -> Result<Ref<Random>> {
        let known = SECURE_ALGORITHMS.into_iter().find(|known| known.eq_ignore_ascii_case(algorithm));
        known.map(secure_random).ok_or_else(|| super::digest::no_such_algorithm(algorithm, "SecureRandom"))
    }

    fn get_algorithm(this: &Value) -> Result<Value> {
        Ok(this.expect::<Random>(&SECURE_RANDOM)?.algorithm.into())
    }

    fn generate_seed(this: &Value, count: i32) -> Result<Value> {
        let count = count
            .try_into()
            .map_err(|_| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "numBytes cannot be negative"))?;
        Ok(array::from_bytes(&bytes(this, count)?))
    }
}

#[members]
impl java::util::concurrent::ThreadLocalRandom {
    fn current() -> Ref<Random> {
        new_random(&THREAD_LOCAL_RANDOM, Generator::seeded(fastrand::i64(..)))
    }
}
