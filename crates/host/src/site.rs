//! A call of a member, as a function that remembers what it has found for each class.

use clj_runtime::class::ClassRef;
use clj_runtime::heap::Once;
use clj_runtime::{Class, Guarded, Object, Ref, Result, Trace, Value, classes, function, heap_type};

use crate::{Request, Target};

/// How many classes a site finds with no lock. Optimised code tests for each of them.
const FIRST_CLASSES: usize = 4;
/// How many more it remembers. The oldest gives way.
const LATER_CLASSES: usize = 24;

/// One class that a site has met.
#[derive(Clone, Trace)]
pub struct Seen {
    /// The class.
    pub class: ClassRef,
    /// The kind of the instance that showed it, unless that was no object.
    pub kind: Option<u16>,
    count: usize,
    /// What a call does for it.
    pub target: Target,
}

/// A function that calls a member.
///
/// States: the first classes fill one by one, for good; only then do the later ones.
#[derive(Trace)]
pub struct Site {
    /// What it asks for.
    pub request: Request,
    first: [Once<Seen>; FIRST_CLASSES],
    later: Guarded<Vec<Seen>>,
}

heap_type!(Site);

impl Seen {
    #[inline]
    fn is_for(&self, class: &Class, count: usize) -> bool {
        self.class.get() == class && self.count == count
    }
}

impl Site {
    /// A site that has met no class.
    pub fn new(request: Request) -> Ref<Site> {
        Ref::new(Site { request, first: Default::default(), later: Guarded::default() })
    }

    /// The site that calls the method `name` of its first argument.
    pub fn of_method(name: &str) -> Ref<Site> {
        Site::new(Request::of_instance(&format!(".{name}")))
    }

    /// The classes that it has met in calls with `count` arguments, unless there were too many.
    pub fn seen(&self, count: usize) -> Option<Vec<Seen>> {
        let first = self.first.iter().map_while(Once::get).filter(|seen| seen.count == count);
        self.later.read(Vec::is_empty).then(|| first.cloned().collect())
    }

    #[inline(never)]
    fn call_slowly(&self, class: &'static Class, args: &mut [Value]) -> Result<Value> {
        let count = args.len();
        let find =
            |later: &Vec<Seen>| Some(later.iter().find(|seen| seen.is_for(class, count))?.target.clone());
        if let Some(target) = self.later.read(find) {
            return target.call(args);
        }
        let target = self.request.resolve(class, count)?;
        let seen = Seen {
            class: class.into(),
            kind: args.first().and_then(Value::kind),
            count,
            target: target.clone(),
        };
        if !self.first.iter().any(|place| place.get_or_insert(seen.clone()).is_for(class, count)) {
            let _oldest = self.later.update(|later| {
                later.push(seen);
                (later.len() > LATER_CLASSES).then(|| later.remove(0))
            });
        }
        target.call(args)
    }
}

impl Object for Site {
    const CLASS: Option<&'static Class> = Some(&classes::A_FUNCTION);

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        let request = &this.request;
        let class = if request.is_of_instance() {
            args.first().map(Value::class)
        } else {
            request.class.as_ref().map(ClassRef::get)
        };
        let class = class.ok_or_else(|| function::arity_error(0, &request.key))?;
        match this.first.iter().map_while(Once::get).find(|seen| seen.is_for(class, args.len())) {
            Some(seen) => seen.target.call(args),
            None => this.call_slowly(class, args),
        }
    }
}
