//! What forms that are typed get, and scripts do not: aliases that load at first use, and `*input*`.

use clj_engine::session::{call, requiring_resolve};
use clj_engine::{NO_FILE, Script};
use clj_runtime::namespace::set_shorthands;
use clj_runtime::{Namespace, Ref, Result, Symbol, Thrown, Value, list, print, vector};

use crate::arguments::Step;
use crate::session::print_value;

const INPUT: &str = "*input*";

const ALIASES: [(&str, &str); 10] = [
    ("async", "clojure.core.async"),
    ("csv", "clojure.data.csv"),
    ("edn", "clojure.edn"),
    ("fs", "babashka.fs"),
    ("http", "babashka.http-client"),
    ("io", "clojure.java.io"),
    ("json", "cheshire.core"),
    ("set", "clojure.set"),
    ("str", "clojure.string"),
    ("yaml", "clj-yaml.core"),
];

/// The one alias that is at hand outside `user` too.
const TOOLS: (&str, &str) = ("jit", "clj-jit.inspect");

fn load(alias: &str, here: &Namespace) -> Option<Ref<Namespace>> {
    let mut aliases = ALIASES.into_iter().filter(|_| here.name() == "user").chain([TOOLS]);
    let (_, name) = aliases.find(|&(own, _)| own == alias)?;
    if let Err(failure) = clj_engine::require(name, false).map_err(Thrown::take) {
        crate::reporting::report(&failure);
    }
    Namespace::find(name)
}

/// Runs `evaluate` with the aliases at hand.
pub fn with_aliases<T>(evaluate: impl FnOnce() -> T) -> T {
    set_shorthands(Some(load));
    let outcome = evaluate();
    set_shorthands(None);
    outcome
}

/// Loads the files of `-i`, and prints the values of `-e`. With `has_input`, `*input*` is the lines of standard input.
///
/// A var would keep all the lines. So where it is named only once, and no script follows, it is a local instead.
pub fn evaluate(steps: &[Step], has_input: bool, has_script: bool) -> Result<()> {
    let mentions = |step: &Step| {
        if let Step::Evaluate(source) = step { Some(source.matches(INPUT).count()) } else { None }
    };
    let is_local = has_input && steps.iter().map(mentions).sum::<Option<usize>>() == Some(1) && !has_script;
    let symbol = |namespace, name| Value::from(Symbol::new(namespace, name));
    let lines = || list::from_iter([symbol(Some("clj-jit.rt"), "input-lines")]);
    if has_input && !is_local {
        let input = Namespace::current()?.intern(INPUT)?;
        input.bind_root(requiring_resolve("clj-jit.rt", "input-lines")?.get().call([])?)?;
    }
    let run = |mut form: Value, origin: &_| {
        if is_local && print::pr_str(&form)?.as_str().contains(INPUT) {
            form = list::from_iter([
                symbol(None, "let*"),
                vector::from_iter([symbol(None, INPUT), lines()]),
                form,
            ]);
        }
        clj_engine::eval(form, origin)?.non_nil().map_or(Ok(()), |value| print_value(&value)).map(Value::from)
    };
    steps.iter().try_for_each(|step| match step {
        Step::Evaluate(source) => {
            with_aliases(|| Script::new(NO_FILE, source.into()).for_each_form(run)).map(drop)
        }
        Step::Load(path) => call("clojure.main", "load-script", [path.as_str().into()]).map(drop),
    })
}
