//! Regular expressions.

use clj_runtime::builtins;
use clj_runtime::regex::{Matcher, Pattern, Search};
use clj_runtime::{Ref, Result, Value, classes};

fn next_match(search: &mut Search) -> Result<Option<Value>> {
    search.find()?.then(|| search.groups()).transpose()
}

#[builtins]
impl clojure::core {
    /// The pattern that the string s spells in Java's regex syntax. A pattern is returned as it is.
    fn re_pattern(s: &Value) -> Result<Ref<Pattern>> {
        s.downcast().cloned().map_or_else(|| Pattern::new(s.expect(&classes::STRING).cloned()?, 0), Ok)
    }

    /// A matcher, which remembers how far re-find has taken the pattern re through s.
    fn re_matcher(re: &Value, s: &Value) -> Result<Ref<Matcher>> {
        Search::of(re, s).map(Matcher::new)
    }

    /// The matcher's latest match: a string, or if the pattern has groups a vector of it and each group.
    fn re_groups(m: &Value) -> Result<Value> {
        Matcher::with(m, |search| search.groups())
    }

    /// The first match of re in s, or the next one of the matcher m, as re-groups gives it.
    /// nil if there is none.
    fn re_find(m: &Value) -> Result<Option<Value>> {
        Matcher::with(m, next_match)
    }

    #[overload]
    fn re_find_s(re: &Value, s: &Value) -> Result<Option<Value>> {
        next_match(&mut Search::of(re, s)?)
    }

    /// The match, as re-groups gives it, if re matches the whole of s. Otherwise nil.
    fn re_matches(re: &Value, s: &Value) -> Result<Option<Value>> {
        let mut search = Search::of(re, s)?;
        search.matches()?.then(|| search.groups()).transpose()
    }
}
