//! Variants of a lambda, for closures whose captures are functions with known code.
//!
//! All uses of `map` share one lambda, so its profile says nothing of the function that it calls. A
//! variant has the same bodies, but its own code, which may inline those captures. A capture may be
//! of a variant too, so a whole stack of transducers becomes one function.

use super::{Closure, Lambda};
use crate::heap::make_immortal;
use crate::{Ref, Trace, Value};

/// Bounds the variants of closures that capture others of their own sort, as continuations do.
const MAX_DEPTH: u8 = 8;
/// The most variants that one lambda keeps.
const MAX_KEPT: usize = 48;

/// What makes a lambda a variant.
#[derive(Trace)]
pub(super) struct Variant {
    pub(super) base: Ref<Lambda>,
    /// For each capture that is known to be a closure, a lambda whose code may run it.
    captures: Box<[Option<Ref<Lambda>>]>,
    depth: u8,
}

fn address(lambda: Option<&Ref<Lambda>>) -> Option<u64> {
    lambda.map(|lambda| lambda.as_value().bits())
}

impl Ref<Lambda> {
    /// The lambda that this is a variant of, or else itself.
    pub fn base(&self) -> &Ref<Lambda> {
        self.variant.as_ref().map_or(self, |variant| &variant.base)
    }

    /// Whether it is a variant.
    pub fn is_variant(&self) -> bool {
        self.variant.is_some()
    }

    /// The code of the closure that its closures hold as a capture, if that is known.
    pub fn code_of_capture(&self, index: usize) -> Option<&Ref<Lambda>> {
        self.variant.as_ref()?.captures.get(index)?.as_ref()
    }

    fn depth(&self) -> u8 {
        self.variant.as_ref().map_or(0, |variant| variant.depth)
    }

    fn is_mortal(&self) -> bool {
        self.as_value().header().is_some_and(|header| header.count() != 0)
    }

    /// The variant for closures whose captures have this code, if any of it is known.
    pub fn variant_for<'a>(
        &'a self,
        captures: impl Iterator<Item = Option<&'a Ref<Lambda>>> + Clone,
    ) -> Option<Ref<Lambda>> {
        let shallow = |code: &'a Ref<Lambda>| if code.depth() < MAX_DEPTH { code } else { code.base() };
        let (base, captures) = (self.base(), captures.map(|code| code.map(shallow)));
        let first = captures.clone().flatten().next()?;
        // A mortal lambda keeps it if one can, so that the library does not keep a program's code alive.
        let keeper = captures.clone().flatten().chain([base]).find(|code| code.is_mortal()).unwrap_or(first);
        let is_wanted = |kept: &&Ref<Lambda>| {
            kept.variant.as_ref().is_some_and(|variant| {
                let known = variant.captures.iter().map(|code| address(code.as_ref()));
                variant.base.as_value().is(base.as_value()) && known.eq(captures.clone().map(address))
            })
        };
        let (kept, is_full) =
            keeper.variants.read(|kept| (kept.iter().find(is_wanted).cloned(), kept.len() >= MAX_KEPT));
        if kept.is_some() || is_full {
            return kept;
        }
        base.new_variant(captures.map(Option::<&_>::cloned).collect(), keeper)
    }

    #[cold]
    fn new_variant(&self, captures: Box<[Option<Ref<Lambda>>]>, keeper: &Ref<Lambda>) -> Option<Ref<Lambda>> {
        let depth = captures.iter().flatten().map(Ref::depth).max()? + 1;
        let mut lambda = self.source().duplicate(self)?;
        lambda.unique()?.variant = Some(Variant { base: self.clone(), captures, depth });
        if keeper.is_mortal() {
            keeper.may_close_cycle();
        } else {
            lambda = make_immortal(lambda).clone();
        }
        keeper.variants.update(|kept| kept.push(lambda.clone()));
        Some(lambda)
    }
}

/// `function`, moved to the variant for its captures if it is a closure that nothing else refers to.
pub fn specialise(mut function: Value) -> Value {
    if let Some(closure) = function.downcast_mut::<Closure>().and_then(Ref::unique) {
        let captures = closure.captures().iter().map(|capture| Some(capture.downcast::<Closure>()?.lambda()));
        if let Some(variant) = closure.lambda.variant_for(captures) {
            closure.lambda = variant;
        }
    }
    function
}
