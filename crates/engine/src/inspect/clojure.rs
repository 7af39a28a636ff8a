//! Looking into a function that is written in Clojure.

use std::path::PathBuf;

use clj_analyzer::ir::{Body, Exit, Op, Style, Type};
use clj_analyzer::passes;
use clj_runtime::function::{Lambda, MachineCode};
use clj_runtime::{Ref, Result, Thrown, Value, Var, keyword, vector};

use super::{Entries, Subject, word};
use crate::diagnostic::map_of;
use crate::function::{CodeOrigin, Provenance};
use crate::listing::{self, Stage};
use crate::tiers::{Compiled, Later, Tier, Versions};
use crate::{cache, engine};

pub(super) struct ClojureFunction<'a> {
    lambda: &'a Ref<Lambda>,
    compiled: &'a Compiled,
}

impl<'a> ClojureFunction<'a> {
    pub fn of(lambda: &'a Ref<Lambda>) -> Option<ClojureFunction<'a>> {
        let compiled: &Compiled = lambda.source_as()?;
        // A body that fails to compile stays in the first tier, which is then what there is to see.
        compiled.settle(lambda).map_err(Thrown::take).ok();
        Some(ClojureFunction { lambda, compiled })
    }

    fn bodies(&self) -> Result<Vec<Body>> {
        (0..self.compiled.bodies.len()).map(|index| self.compiled.first_tier.body(index)).collect()
    }

    /// One for each body that has code.
    fn provenances(&self) -> impl Iterator<Item = Provenance> {
        let of_body = |versions: &Versions| {
            let of_optimised = |later: &Later| {
                if let Tier::Optimised { provenance, .. } = later.tier { Some(provenance) } else { None }
            };
            versions.later.read(of_optimised).or(versions.first.get().map(|(_, first)| *first))
        };
        self.compiled.bodies.iter().filter_map(of_body)
    }

    fn origin(&self) -> Option<CodeOrigin> {
        self.provenances()
            .map(|provenance| provenance.origin)
            .max()
            .or(self.compiled.first_tier.known_origin())
    }
}

impl Subject for ClojureFunction<'_> {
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

    fn spec(&self, var: &Var) -> Result<Entries> {
        let (flags, target) = (var.flags(), engine().compiler.target()?);
        let options =
            [("dynamic", flags.dynamic.into()), ("macro", flags.is_macro.into()), ("target", target.into())];
        let hash = cache::key_of(&self.bodies()?.iter().map(|body| &body.graph).collect::<Vec<_>>());
        Ok(vec![
            ("name", var.qualified_symbol().into()),
            ("arglists", var.metadata()?.get(keyword!("arglists"))?.into()),
            ("arities", self.signature()?),
            ("options", map_of(options)?),
            ("hash", format!("{hash:032x}").into()),
        ])
    }

    fn listing(&self, stage: Stage) -> Result<String> {
        let of_body = |(index, first)| {
            let body = self.compiled.optimised_body(self.lambda, index)?.unwrap_or(first);
            listing::text(self.lambda.name(), &body, stage)
        };
        self.bodies()?.into_iter().enumerate().map(of_body).collect()
    }

    fn library(&self) -> Result<Option<PathBuf>> {
        match (self.origin(), &engine().cache) {
            (Some(CodeOrigin::Baked), _) => Ok(std::env::current_exe().ok()),
            (Some(CodeOrigin::Cache), Some(cache)) => cache.file_for(&self.compiled.first_tier.file()),
            _ => Ok(None),
        }
    }

    fn symbol(&self) -> String {
        self.lambda.name().to_string()
    }

    fn is_pending(&self) -> bool {
        self.origin().is_none()
    }

    fn status(&self) -> Entries {
        let is_optimised =
            self.compiled.bodies.iter().any(|versions| versions.later.read(Later::is_optimised));
        let tier = self.provenances().next().map(|_| word(if is_optimised { "optimised" } else { "first" }));
        let size_of = |Versions { first, later }: &Versions| {
            first.get().map_or(0, |(code, _)| code.addresses().len()) + later.read(|later| later.bytes)
        };
        let size: usize = self.compiled.bodies.iter().map(size_of).sum();
        let took: std::time::Duration = self.provenances().map(|provenance| provenance.took).sum();
        vec![
            ("origin", self.origin().map(|origin| word(&format!("{origin:?}").to_lowercase())).into()),
            ("tier", tier.into()),
            ("code-size", size.into()),
            ("compile-ms", super::milliseconds(took)),
        ]
    }

    fn explanation(&self) -> Result<String> {
        let mut text = String::new();
        for (body, versions) in self.bodies()?.iter().zip(&self.compiled.bodies) {
            let remarks_on = |later: &Later| {
                if let Tier::Optimised { remarks, .. } = &later.tier { Some(remarks.clone()) } else { None }
            };
            let failures = versions.later.read(|later| later.failures.total);
            let (tier, mut remarks) = match versions.later.read(remarks_on) {
                Some(remarks) => ("optimised", remarks),
                None => (
                    "not optimised: nothing is inlined or guessed until it is hot",
                    first_tier_remarks(body)?,
                ),
            };
            if failures > 0 {
                remarks.push(format!(
                    "guards have failed {failures} times, by a redefinition or a change of types"
                ));
            }
            text += &format!("{}  {tier}\n", listing::heading(self.lambda.name(), body));
            text.extend(remarks.iter().map(|remark| format!("  {remark}\n")));
        }
        Ok(text)
    }

    fn recompile(&self, _: &Ref<Var>) -> Result<()> {
        (0..self.compiled.bodies.len()).try_for_each(|index| self.compiled.reoptimise(self.lambda, index))
    }
}

/// What became of each piece of arithmetic and each call through a var.
fn first_tier_remarks(body: &Body) -> Result<Vec<String>> {
    let graph = crate::function::lowered(body, Style::Optimised)?;
    let reachable =
        graph.order().into_iter().filter(|&id| !matches!(graph.blocks[id].exit, Exit::Unreachable));
    let instructions: Vec<_> = reachable.flat_map(|id| &graph.blocks[id].instructions).collect();
    let var_read_into = |local| {
        let read = instructions.iter().find(|read| read.result == local && matches!(read.op, Op::Callee(_)));
        read?.op.slot()
    };
    let remarks = instructions.iter().filter_map(|instruction| {
        let slot = instruction.op.slot().or_else(|| var_read_into(*instruction.args.first()?))?;
        let (at, callee) = (body.sites[instruction.site?], &body.slots[slot]);
        let outcome = match instruction.op {
            Op::Call => "is called through its var, so that it can be redefined",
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
