//! A search as an object.

use std::fmt::Write;

use super::Search;
use crate::{Class, Guarded, Object, Ref, Result, Text, Trace, Value, classes, heap_type};

/// A `java.util.regex.Matcher`.
#[derive(Trace)]
pub struct Matcher(Guarded<Search>);

heap_type!(Matcher);

impl Matcher {
    /// A matcher that goes on with `search`.
    pub fn new(search: Search) -> Ref<Matcher> {
        Ref::new(Matcher(Guarded::new(search)))
    }

    /// Runs `step` on the search of the matcher that `value` is. It must not run Clojure code.
    pub fn with<T>(value: &Value, step: impl FnOnce(&mut Search) -> Result<T>) -> Result<T> {
        value.expect::<Matcher>(&classes::MATCHER)?.0.update(step)
    }
}

impl Object for Matcher {
    const CLASS: Option<&'static Class> = Some(&classes::MATCHER);

    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        this.0.read(|search| {
            let exists = (0..=search.pattern().group_count() as i64).contains(&index);
            exists.then(|| search.group(index).map(Value::from)).transpose()
        })
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let search = this.0.get();
        let pattern = search.pattern().source().as_str();
        let [start, end] =
            [search.region().start, search.region().end].map(|at| search.text().unit_index(at));
        let last = search.group(0).map_err(crate::Thrown::take).unwrap_or_default().unwrap_or_default();
        let _ = write!(
            out,
            "{}[pattern={pattern} region={start},{end} lastmatch={last}]",
            classes::MATCHER.name()
        );
        Ok(())
    }
}
