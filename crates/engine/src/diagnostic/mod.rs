//! Any failure as one kind of data, from which both its EDN form and the report for people are made.

mod data;
mod near;
mod render;

use clj_analyzer::{Detail, position_in};
use clj_runtime::error::Throwable;
use clj_runtime::io::Position;
use clj_runtime::namespace::Mapping;
use clj_runtime::stack::Frame;
use clj_runtime::{Keyword, Namespace, Ref, Result, Symbol, Value, classes, keyword};
pub(crate) use data::map_of;
pub use render::Rendering;

use crate::class_path::is_built_in_file;
use crate::sources::{self, Excerpt};

/// Causes can form a ring.
const MAX_CAUSES: usize = 64;

/// The namespace of the codes that a `defnz` fails with. The code is in its exception's data.
const ZIG: &str = "zig";

/// Where a failure is.
#[derive(Clone)]
struct Location {
    file: String,
    position: Position,
}

/// What went wrong, and where.
pub struct Diagnostic {
    /// A name such as `analyze/unresolved-symbol`. The manual lists them.
    code: String,
    /// The exception that says what is wrong, then its causes.
    chain: Vec<Ref<Throwable>>,
    /// The definition that could not be made, or else the function that was running.
    var: Option<String>,
    /// The macro or special form that refused its arguments.
    form: Option<String>,
    location: Option<Location>,
    hint: Option<String>,
    /// Innermost first.
    stack: Vec<Frame>,
}

fn is_compiler_exception(error: &Ref<Throwable>) -> bool {
    error.as_value().is_instance(&classes::COMPILER_EXCEPTION)
}

fn runtime_code(error: &Value) -> &'static str {
    let codes = [
        (&classes::ARITY_EXCEPTION, "runtime/wrong-arity"),
        (&classes::STACK_OVERFLOW_ERROR, "runtime/stack-overflow"),
        (&classes::OUT_OF_MEMORY_ERROR, "runtime/out-of-memory"),
        (&classes::THREAD_DEATH, "runtime/interrupted"),
        (&classes::LINKAGE_ERROR, "codegen/failed"),
        (&classes::INTERNAL_ERROR, "internal/fault"),
    ];
    codes.into_iter().find(|(class, _)| error.class() == *class).map_or("runtime/exception", |(_, code)| code)
}

/// The parameter lists of the var that an `ArityException` names.
fn arity_hint(error: &Ref<Throwable>) -> Result<Option<String>> {
    let name = error.message.as_str().and_then(|message| Some(message.rsplit_once("passed to: ")?.1));
    let name = name.filter(|_| error.as_value().is_instance(&classes::ARITY_EXCEPTION));
    let Some((name, Mapping::Var(var))) =
        name.and_then(|name| Some((name, Namespace::core().resolve(&Symbol::parse(name))?)))
    else {
        return Ok(None);
    };
    Ok(var.metadata()?.get(keyword!("arglists"))?.map(|arglists| format!("{name} takes {arglists}")))
}

/// Symbols carry no position, so the first token in `form` from `position` on that is spelt so stands for it.
fn find_token(form: &Excerpt, position: Position, token: &str) -> Option<Position> {
    let is_boundary = |c: Option<char>| c.is_none_or(|c| c.is_whitespace() || "()[]{},\"'`~@^;".contains(c));
    let (start, text) = (form.offset_of(position)?, &form.text[..form.span.end]);
    let mut offsets = text[start..].match_indices(token).map(|(offset, _)| start + offset);
    let found = offsets.find(|&at| {
        is_boundary(text[..at].chars().next_back()) && is_boundary(text[at + token.len()..].chars().next())
    })?;
    Some(position.after(text, start..found))
}

/// The calls that each exception passed through until it was wrapped in the next, the innermost's first.
fn stack_of(chain: &[Ref<Throwable>]) -> Vec<Frame> {
    chain.iter().fold(Vec::new(), |outer, error| {
        let mut frames = error.trace.get().frames();
        let common =
            frames.iter().rev().zip(outer.iter().rev()).take_while(|(own, outer)| own == outer).count();
        frames.truncate(frames.len() - common);
        frames.extend(outer);
        frames
    })
}

impl Diagnostic {
    /// Explains an exception.
    pub fn of(exception: &Value) -> Diagnostic {
        let causes = std::iter::successors(Throwable::of(exception), |outer| Throwable::of(&outer.cause()));
        let mut chain: Vec<_> = causes.take(MAX_CAUSES).collect();
        let stack = stack_of(&chain);
        let wrappers = chain
            .iter()
            .take_while(|error| is_compiler_exception(error))
            .count()
            .min(chain.len().saturating_sub(1));
        let failed = chain.iter().find_map(|error| crate::failures::definition_failed_by(error.as_value()));
        // One with no code only says which file was being loaded.
        let has_code =
            |wrapper: &Ref<Throwable>| Detail::of(&wrapper.data).is_ok_and(|detail| !detail.code.is_empty());
        let wrapper = chain.drain(..wrappers).next_back().filter(has_code);
        let own = chain
            .iter()
            .flat_map(|error| error.trace.get().frames())
            .find(|frame| !is_built_in_file(&frame.file));
        let own = own.as_ref();
        let location = own.map(|frame| Location {
            file: frame.file.to_string(),
            position: Position { line: frame.line, column: frame.column },
        });
        let var = own
            .map(|frame| frame.function.splitn(3, '/').take(2).collect::<Vec<_>>().join("/"))
            .filter(|name| !name.ends_with("/eval"));
        let code = runtime_code(chain.first().map_or(exception, Ref::as_value)).into();
        let mut diagnostic = Diagnostic { code, chain, var, form: None, location, hint: None, stack };
        // A report that lacks its details is better than none.
        if let Err(thrown) = diagnostic.add_details(failed, wrapper) {
            thrown.take();
        }
        diagnostic
    }

    fn add_details(&mut self, failed: Option<String>, wrapper: Option<Ref<Throwable>>) -> Result<()> {
        if let Some(wrapper) = &wrapper {
            let field = |name| {
                wrapper
                    .data
                    .get(Keyword::new(Some("clojure.error"), name).as_value())
                    .map(Option::unwrap_or_default)
            };
            let Detail { code, token, hint } = Detail::of(&wrapper.data)?;
            let file = field("source")?.to_string();
            let position = position_in(&wrapper.data.meta()?)?.unwrap_or(Position::START);
            let exact =
                token.and_then(|token| find_token(&sources::form_at(&file, position)?, position, &token));
            (self.code, self.hint, self.var) = (code, hint, None);
            self.form = field("symbol")?.non_nil().map(|symbol| symbol.to_string());
            self.location = Some(Location { file, position: exact.unwrap_or(position) });
        }
        if let Some(failed) = failed.filter(|_| wrapper.is_some() || self.var.is_none()) {
            self.var = Some(failed);
        }
        if let Some(near) = self.chain.first().and_then(near::hint) {
            self.hint = Some(near);
        }
        if let Some(error) = self.chain.first().filter(|_| self.hint.is_none()) {
            let problem = error.data.get(keyword!("clj-jit/problem"))?.map(|problem| problem.to_string());
            self.hint = problem.or(arity_hint(error)?);
        }
        if let Some(code) =
            self.datum("error/code")?.downcast::<Keyword>().filter(|code| code.namespace() == Some(ZIG))
        {
            self.code = (**code.symbol()).to_string();
            self.var = self.datum("var")?.non_nil().map(|var| var.to_string());
        }
        Ok(())
    }

    /// What the exception's data has under a keyword.
    fn datum(&self, key: &str) -> Result<Value> {
        let data = self.chain.first().map(|error| error.data.clone()).unwrap_or_default();
        Ok(data.get(Keyword::parse(key).as_value())?.unwrap_or_default())
    }

    fn is_from_zig(&self) -> bool {
        self.code.split('/').next() == Some(ZIG)
    }
}
