//! `clj-jit.inspect`: what the compiler made of a var's function.

use std::path::PathBuf;

use clj_analyzer::ir::{Body, Exit, Op, Style, Type};
use clj_analyzer::passes;
use clj_native::Function;
use clj_runtime::function::{Closure, CodeSource, Lambda};
use clj_runtime::{Builtin, Keyword, Ref, Result, Value, Var, builtins, io, keyword, throw, vector};

use crate::diagnostic::{Diagnostic, Rendering, map_of};
use crate::function::Provenance;
use crate::listing::{self, Stage};
use crate::tiers::{Compiled, Versions};
use crate::{cache, engine, failures, native, sources};

/// A function written in Clojure.
struct Subject(Ref<Lambda>);

fn word(name: &str) -> Value {
    Keyword::new(None, name).into()
}

impl Subject {
    fn find(var: &Var) -> Option<Subject> {
        let lambda = var.root().downcast::<Closure>()?.lambda().clone();
        lambda.source_as::<Compiled>().is_some().then_some(Subject(lambda))
    }

    fn of(var: &Ref<Var>) -> Result<Subject> {
        let what = if Builtin::of(&var.root()).is_some() {
            "is built in, and has no IR"
        } else {
            "holds no compiled function"
        };
        Subject::find(var).ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{} {what}", var.as_value()))
    }

    fn compiled(&self) -> &Compiled {
        self.0.source_as().expect("a subject is checked when it is made")
    }

    fn bodies(&self) -> Result<Vec<Body>> {
        (0..self.compiled().bodies.len()).map(|index| self.compiled().origin.body(index)).collect()
    }

    fn listing(&self, stage: Stage) -> Result<String> {
        let of_body = |(index, first)| {
            listing::text(
                self.0.name(),
                &self.compiled().optimised_body(&self.0, index)?.unwrap_or(first),
                stage,
            )
        };
        self.bodies()?.into_iter().enumerate().map(of_body).collect()
    }

    fn provenances(&self) -> impl Iterator<Item = Provenance> {
        let of_body = |versions: &Versions| {
            versions.later.read(|later| later.provenance).or(versions.first.get().map(|(_, first)| *first))
        };
        self.compiled().bodies.iter().filter_map(of_body)
    }

    fn signature(&self) -> Result<Value> {
        let of_body = |body: &Body| {
            let (parameters, returns) = passes::signature(&body.graph);
            let name = |ty: Type| word(&ty.to_string());
            let parameters = vector::from_iter(parameters.into_iter().map(name));
            map_of([
                ("params", parameters),
                ("variadic?", body.arity.variadic.into()),
                ("returns", name(returns)),
            ])
        };
        Ok(vector::from_iter(self.bodies()?.iter().map(of_body).collect::<Result<Vec<_>>>()?))
    }

    fn status(&self) -> Vec<(&'static str, Value)> {
        let bodies = &self.compiled().bodies;
        let origin = self
            .provenances()
            .map(|provenance| provenance.origin)
            .max()
            .or(self.compiled().origin.known_origin());
        let is_optimised = bodies.iter().any(|versions| versions.later.read(|later| later.is_current));
        let is_linked = self.provenances().next().is_some();
        vec![
            ("origin", origin.map(|origin| word(&format!("{origin:?}").to_lowercase())).into()),
            ("tier", is_linked.then(|| word(if is_optimised { "optimised" } else { "first" })).into()),
            (
                "code-size",
                self.compiled().code_ranges().iter().map(|range| range.len()).sum::<usize>().into(),
            ),
            (
                "compile-ms",
                self.provenances()
                    .map(|provenance| provenance.took.as_secs_f64() * 1e3)
                    .fold(0.0, |sum, ms| sum + ms)
                    .into(),
            ),
        ]
    }

    fn explanation(&self) -> Result<String> {
        let mut text = String::new();
        for (body, versions) in self.bodies()?.iter().zip(&self.compiled().bodies) {
            let (is_current, failures, remarks) =
                versions.later.read(|later| (later.is_current, later.failures, later.remarks.clone()));
            let mut lines = if is_current { remarks } else { first_tier_remarks(body)? };
            lines.insert(
                0,
                if is_current {
                    "optimised".into()
                } else {
                    "not optimised: nothing is inlined or guessed until it is hot".into()
                },
            );
            lines.extend((failures > 0).then(|| {
                format!("guards have failed {failures} times, by a redefinition or a change of types")
            }));
            text += &listing::heading(self.0.name(), body);
            text.extend(lines.iter().map(|line| format!("  {line}\n")));
        }
        Ok(text)
    }
}

/// What became of each piece of arithmetic and each call through a var.
fn first_tier_remarks(body: &Body) -> Result<Vec<String>> {
    let graph = crate::function::lowered(body, Style::Optimised)?;
    let reachable =
        graph.order().into_iter().filter(|&id| !matches!(graph.blocks[id].exit, Exit::Unreachable));
    let remarks = reachable.flat_map(|id| &graph.blocks[id].instructions).filter_map(|instruction| {
        let (at, callee) = (body.sites[instruction.site?], &body.slots[instruction.op.slot()?]);
        let outcome = match instruction.op {
            Op::CallVar(_) => "is called through its var, so that it can be redefined",
            Op::Intrinsic(call) if !call.intrinsic.is_numeric() => return None,
            Op::Intrinsic(_) if instruction.args.iter().all(|&arg| graph.types[arg].is_unboxed()) => {
                "is unboxed"
            }
            Op::Intrinsic(_) => "is generic, since an operand's type is not known",
            _ => return None,
        };
        Some(format!("{}:{} {callee} {outcome}", at.line, at.column))
    });
    let mut remarks: Vec<_> = remarks.collect();
    remarks.dedup();
    Ok(remarks)
}

/// What `of_native` makes of var's function if that is native, and otherwise what `of_other` gives.
fn either<T>(
    var: &Var,
    of_native: impl FnOnce(&Function) -> Result<T>,
    of_other: impl FnOnce() -> Result<T>,
) -> Result<T> {
    Function::of(&var.root()).map_or_else(of_other, of_native)
}

fn listing_of(var: &Ref<Var>, stage: Stage) -> Result<String> {
    either(var, |function| native::listing(function, stage), || Subject::of(var)?.listing(stage))
}

fn spec(var: &Ref<Var>) -> Result<Value> {
    let (subject, flags) = (Subject::of(var)?, var.flags());
    let target = engine().compiler.target()?;
    let options =
        [("dynamic", flags.dynamic.into()), ("macro", flags.is_macro.into()), ("target", target.into())];
    let hash = cache::key_of(&subject.bodies()?.iter().map(|body| &body.graph).collect::<Vec<_>>());
    map_of([
        ("name", var.qualified_symbol().into()),
        ("arglists", var.metadata()?.get(keyword!("arglists"))?.into()),
        ("arities", subject.signature()?),
        ("options", map_of(options)?),
        ("hash", format!("{hash:032x}").into()),
    ])
}

fn library(var: &Ref<Var>) -> Result<Option<PathBuf>> {
    use crate::function::Origin::{Baked, Cache};
    let Some(subject) = Subject::find(var) else {
        return Ok(var.builtin().and_then(|_| std::env::current_exe().ok()));
    };
    let first_tier = &subject.compiled().origin;
    let origin =
        subject.provenances().map(|provenance| provenance.origin).max().or(first_tier.known_origin());
    match (origin, &engine().cache) {
        (Some(Baked), _) => Ok(std::env::current_exe().ok()),
        (Some(Cache), Some(cache)) => cache.file_for(&first_tier.file()),
        _ => Ok(None),
    }
}

fn status(var: &Ref<Var>) -> Result<Value> {
    let (subject, failure) = (Subject::find(var), failures::last_failure(var));
    let is_pending = subject.as_ref().is_some_and(|subject| {
        subject.provenances().next().is_none() && subject.compiled().origin.known_origin().is_none()
    });
    let state = if failure.is_some() {
        "failed"
    } else if is_pending || !var.has_root() {
        "pending"
    } else {
        "compiled"
    };
    let details = subject.map_or_else(
        || vec![("origin", var.builtin().map(|_| word("baked")).into())],
        |subject| subject.status(),
    );
    let details = Function::of(&var.root()).map_or(details, native::status);
    let failure = failure.map(|exception| Diagnostic::of(&exception).to_value()).transpose()?;
    map_of([("state", word(state))].into_iter().chain(details).chain([("last-failure", failure.into())]))
}

builtins! { pub static TABLE in "clj-jit.inspect";
    /// Returns the text of the form that defined var, as it was written, or nil if there is none.
    /// For a defnz it is the body.
    "source" {
        fn(var: &Ref<Var>) -> Result<Option<String>> {
            let body = Function::of(&var.root()).and_then(|function| function.definition().body().map(String::from));
            body.map_or_else(|| sources::definition_of(var), |body| Ok(Some(body)))
        }
    }

    /// Returns a map for each arity of var's function, with the types inferred for its :params and what it
    /// :returns. For a native function it returns the signature as written.
    "signature" {
        fn(var: &Ref<Var>) -> Result<Value> {
            let written = |function: &Function| Ok(function.definition().written_signature().clone());
            either(var, written, || Subject::of(var)?.signature())
        }
    }

    /// Returns a description of var's function: its :name, its :arities or native :signature, the :options
    /// it is compiled with, and a :hash of what decides its code.
    "spec" {
        fn(var: &Ref<Var>) -> Result<Value> {
            either(var, |function| map_of(function.definition().description()?), || spec(var))
        }
    }

    /// Returns the typed IR of var's function, or the Cranelift IR of a native one's stub, as a string.
    "ir" { fn(var: &Ref<Var>) -> Result<String> { listing_of(var, Stage::Ir) } }

    /// Returns the Cranelift IR of var's function, or all the Zig that a defnz compiles, as a string.
    "generated-source" {
        fn(var: &Ref<Var>) -> Result<String> {
            let zig = Function::of(&var.root()).and_then(|function| function.definition().generated_source());
            zig.map_or_else(|| listing_of(var, Stage::Clif), Ok)
        }
    }

    /// Returns the assembly listing of var's function, or of a native one's stub, as a string.
    "disassemble" { fn(var: &Ref<Var>) -> Result<String> { listing_of(var, Stage::Assembly) } }

    /// Returns the path of the file that var's code was loaded from, or nil if it is only in memory.
    "library" {
        fn(var: &Ref<Var>) -> Result<Option<String>> {
            let path = either(var, |function| Ok(function.library().map(PathBuf::from)), || library(var))?;
            Ok(path.map(|path| path.display().to_string()))
        }
    }

    /// Returns the name that a profiler shows for var's code.
    "symbol" {
        fn(var: &Ref<Var>) -> Result<String> {
            let exported = |function: &Function| Ok(function.definition().symbol().into());
            either(var, exported, || Ok(Subject::of(var)?.0.name().to_string()))
        }
    }

    /// Returns a map of var's :state (:pending, :compiled or :failed), the :origin of its code (:jit, :cache,
    /// :baked, or :library for a defc), its :tier, :code-size in bytes and :compile-ms, and the
    /// :last-failure to define it.
    "status" { fn(var: &Ref<Var>) -> Result<Value> { status(var) } }

    /// Prints the last failure to define var, or else what was unboxed, inlined or left generic in its function.
    "explain" {
        fn(var: &Ref<Var>) -> Result<()> {
            let explain = || either(var, |function| Ok(native::explanation(function)), || Subject::of(var)?.explanation());
            let report = failures::last_failure(var).map(|exception| Diagnostic::of(&exception).render(Rendering::Plain));
            io::write_out(&report.map_or_else(explain, Ok)?)
        }
    }

    /// Compiles var's function afresh, past the cache, with the optimiser or with Zig. Returns its status.
    "recompile!" {
        fn(var: &Ref<Var>) -> Result<Value> {
            let reoptimise = || {
                let subject = Subject::of(var)?;
                (0..subject.compiled().bodies.len()).try_for_each(|index| subject.compiled().reoptimise(&subject.0, index))
            };
            either(var, |function| native::recompile(var, function), reoptimise)?;
            status(var)
        }
    }

    /// Empties the cache of code and native libraries. Returns nil.
    "clean!" {
        fn() -> Result<()> {
            let cleared = engine().cache.as_ref().map_or(Ok(()), cache::Cache::clear).and_then(|()| native::store().clear());
            cleared.map_err(|error| throw!(IO_EXCEPTION, "Cannot empty the cache: {error}"))
        }
    }
}
