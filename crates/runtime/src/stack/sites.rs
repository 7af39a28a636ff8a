//! From an address in generated code to the place in the source that it came from.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use serde::{Deserialize, Serialize};

use super::Frame;
use crate::io::Position;

/// The places in one function body that a call may be made from. Its code knows them by index.
pub struct Sites {
    /// The function's name.
    pub function: Arc<str>,
    /// Its source file.
    pub file: Arc<str>,
    /// Each place.
    pub positions: Box<[Position]>,
    /// For each place, the function that was inlined there. It is empty if none was.
    pub inlined: Box<[Option<Inlined>]>,
}

/// A function whose code is part of another's.
pub struct Inlined {
    /// Its name.
    pub function: Arc<str>,
    /// Its source file.
    pub file: Arc<str>,
    /// The place of the call.
    pub caller: usize,
}

/// A run of machine code, which lasts until the next one starts.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Span {
    /// Its offset in its body's code.
    pub start: u32,
    /// Its place. A call that hands the frame over to a continuation has none, so traces show the frame once.
    pub site: Option<u32>,
}

/// What is known of the code of one body.
pub(super) struct Listing {
    addresses: Range<usize>,
    spans: Box<[Span]>,
    sites: Sites,
}

/// One frame of generated code, which stands for a call of each function that was inlined there.
#[derive(Clone)]
pub(super) struct Place {
    listing: Arc<Listing>,
    pub site: Option<u32>,
}

/// By the start of their code.
static LISTINGS: RwLock<BTreeMap<usize, Arc<Listing>>> = RwLock::new(BTreeMap::new());

/// Makes some code show in stack traces for as long as this lasts.
pub struct Registration(usize);

impl Registration {
    /// `spans` are in order.
    pub fn new(addresses: Range<usize>, spans: Box<[Span]>, sites: Sites) -> Registration {
        let start = addresses.start;
        let listing = Arc::new(Listing { addresses, spans, sites });
        LISTINGS.write().unwrap_or_else(PoisonError::into_inner).insert(start, listing);
        Registration(start)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        LISTINGS.write().unwrap_or_else(PoisonError::into_inner).remove(&self.0);
    }
}

/// All the code there is, to look addresses up in.
pub(super) struct Atlas(RwLockReadGuard<'static, BTreeMap<usize, Arc<Listing>>>);

impl Atlas {
    pub fn open() -> Atlas {
        Atlas(LISTINGS.read().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn place_of(&self, address: usize) -> Option<Place> {
        let (start, listing) = self.0.range(..=address).next_back()?;
        let passed = listing.spans.partition_point(|span| span.start as usize <= address - start);
        let site = listing.spans.get(passed.saturating_sub(1)).and_then(|span| span.site);
        listing.addresses.contains(&address).then(|| Place { listing: listing.clone(), site })
    }
}

impl Place {
    /// A place that stands for `frame`, and is in no code.
    pub fn made_up(Frame { function, file, line, column }: Frame) -> Place {
        let sites =
            Sites { function, file, positions: [Position { line, column }].into(), inlined: [].into() };
        Place { listing: Arc::new(Listing { addresses: 0..0, spans: [].into(), sites }), site: Some(0) }
    }

    /// Its calls, innermost first.
    pub fn frames(&self) -> impl Iterator<Item = Frame> {
        let sites = &self.listing.sites;
        let inlined = |site: usize| sites.inlined.get(site)?.as_ref();
        let innermost = self.site.map(|site| site as usize);
        std::iter::successors(innermost, move |&site| Some(inlined(site)?.caller)).filter_map(move |site| {
            let &Position { line, column } = sites.positions.get(site)?;
            let (function, file) =
                inlined(site).map_or((&sites.function, &sites.file), |own| (&own.function, &own.file));
            Some(Frame { function: function.clone(), file: file.clone(), line, column })
        })
    }
}
