//! Runs Cranelift.

use std::cell::RefCell;
use std::sync::OnceLock;

use clj_analyzer::ir::Graph;
use clj_runtime::stack::Span;
use clj_runtime::{Result, Thrown, throw};
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::ExternalName;
use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedRelocTarget};
use cranelift_frontend::FunctionBuilderContext;
use target_lexicon::Triple;

use crate::artifact::{Artifact, Form, Relocation, Target};
use crate::translate::{site_at, translate};

/// The processors that code must run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cpu {
    /// Any of this architecture.
    Baseline,
    /// This machine's.
    Host,
}

/// Makes machine code from graphs that have been through the passes. It costs nothing until used.
pub struct Compiler {
    cpu: Cpu,
    /// By [`Effort`].
    isas: [OnceLock<OwnedTargetIsa>; 2],
}

/// How hard Cranelift works.
#[derive(Clone, Copy)]
enum Effort {
    /// No optimisation, and registers allocated in one pass. It takes half the time.
    Quick,
    Full,
}

/// The quick allocator shares no stack slots. Up to this many of Cranelift's instructions, its frames
/// are still small enough for deep recursion.
const SMALL_FUNCTION: usize = 1200;
/// Cranelift's better register allocator takes quadratic time, so past this many of its instructions
/// a function is compiled quickly.
const HUGE_FUNCTION: usize = 50_000;
/// A frame is made before the stack is checked, so it must fit well within the stack's margin.
const MAX_FRAME_BYTES: u32 = 4 << 20;

thread_local! {
    /// Cranelift's working memory, which is worth keeping between functions.
    static WORKSPACE: RefCell<Option<(Context, FunctionBuilderContext)>> = const { RefCell::new(None) };
}

pub(crate) fn failure(error: impl std::fmt::Debug) -> Thrown {
    throw!(LINKAGE_ERROR, "Code generation failed: {error:?}")
}

impl Compiler {
    /// A compiler for `cpu`.
    pub const fn new(cpu: Cpu) -> Compiler {
        Compiler { cpu, isas: [OnceLock::new(), OnceLock::new()] }
    }

    pub(crate) fn isa(&self) -> Result<&dyn TargetIsa> {
        self.isa_for(Effort::Full)
    }

    fn isa_for(&self, effort: Effort) -> Result<&dyn TargetIsa> {
        let cell = &self.isas[effort as usize];
        if let Some(isa) = cell.get() {
            return Ok(&**isa);
        }
        let (level, allocator) = match effort {
            Effort::Quick => ("none", "single_pass"),
            Effort::Full => ("speed", "backtracking"),
        };
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [
            ("opt_level", level),
            ("enable_verifier", verify),
            ("unwind_info", "false"),
            ("regalloc_algorithm", allocator),
        ] {
            flags.set(name, value).map_err(failure)?;
        }
        let mut builder = isa::lookup(Triple::host()).map_err(failure)?;
        if self.cpu == Cpu::Host {
            cranelift_native::infer_native_flags(&mut builder).map_err(failure)?;
        }
        let isa = builder.finish(settings::Flags::new(flags)).map_err(failure)?;
        Ok(&**cell.get_or_init(|| isa))
    }

    /// The target and its CPU features: all that, beside the graph and this build, decides the code.
    pub fn target(&self) -> Result<String> {
        let isa = self.isa()?;
        let features = isa.isa_flags().into_iter().filter(|flag| flag.as_bool() == Some(true));
        Ok(features.fold(isa.triple().to_string(), |target, feature| target + " " + feature.name))
    }

    /// Translates `graph`, and hands the result to `finish` with what each of its names stands for.
    fn with_translation<T>(
        &self,
        graph: &Graph,
        finish: impl FnOnce(&mut Context, &dyn TargetIsa, &[Target]) -> Result<T>,
    ) -> Result<T> {
        let isa = self.isa()?;
        let (mut context, mut frontend) =
            WORKSPACE.take().unwrap_or_else(|| (Context::new(), Default::default()));
        let targets = translate(graph, &mut context.func, &mut frontend, isa);
        let size = context.func.dfg.num_insts();
        let is_quick = graph.is_compact && size <= SMALL_FUNCTION || size > HUGE_FUNCTION;
        let isa = if is_quick { self.isa_for(Effort::Quick)? } else { isa };
        let result = finish(&mut context, isa, &targets);
        context.clear();
        WORKSPACE.set(Some((context, frontend)));
        result
    }

    /// The machine code of `graph`.
    pub fn compile(&self, graph: &Graph) -> Result<Artifact<'static>> {
        self.with_translation(graph, |context, isa, targets| {
            let compiled =
                context.compile(isa, &mut ControlPlane::default()).map_err(|error| failure(error.inner))?;
            if compiled.buffer.frame_layout().is_some_and(|frame| frame.frame_to_fp_offset > MAX_FRAME_BYTES)
            {
                return Err(throw!(LINKAGE_ERROR, "Function too large: its stack frame would be over 4 MB"));
            }
            let relocations = compiled.buffer.relocs().iter().map(|relocation| match relocation.target {
                FinalizedRelocTarget::ExternalName(ExternalName::User(name))
                    if let Some(form) = Form::encoded_as(relocation.kind, relocation.addend) =>
                {
                    Ok(Relocation { offset: relocation.offset, import: name.as_u32(), form })
                }
                _ => Err(failure(relocation)),
            });
            let ranges = compiled.buffer.get_srclocs_sorted().iter().filter(|range| !range.loc.is_default());
            let mut spans: Vec<_> =
                ranges.map(|range| Span { start: range.start, site: site_at(range.loc) }).collect();
            spans.dedup_by_key(|span| span.site);
            Ok(Artifact {
                spans,
                imports: targets.to_vec(),
                profile_cells: graph.profiled_locals + graph.profiled_blocks,
                relocations: relocations.collect::<Result<_>>()?,
                code: compiled.code_buffer().to_vec().into(),
            })
        })
    }

    /// The text of the Cranelift IR for `graph`, after Cranelift's optimiser.
    pub fn clif(&self, graph: &Graph) -> Result<String> {
        self.with_translation(graph, |context, isa, targets| {
            context.optimize(isa, &mut ControlPlane::default()).map_err(failure)?;
            Ok(with_legend(context.func.display().to_string(), targets))
        })
    }

    /// The assembly listing for `graph`.
    pub fn assembly(&self, graph: &Graph) -> Result<String> {
        self.with_translation(graph, |context, isa, targets| {
            context.set_disasm(true);
            let compiled =
                context.compile(isa, &mut ControlPlane::default()).map_err(|error| failure(error.inner))?;
            Ok(with_legend(compiled.vcode.clone().unwrap_or_default(), targets))
        })
    }
}

fn with_legend(listing: String, targets: &[Target]) -> String {
    let entries =
        targets.iter().enumerate().map(|(index, target)| format!("; userextname{index} = {target:?}\n"));
    entries.chain([listing]).collect()
}
