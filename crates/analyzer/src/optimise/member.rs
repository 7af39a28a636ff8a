//! Calls of members. Where a site has met few classes, each gets a test and a direct call.

use clj_host::{Body, Seen, Site, Target};
use clj_runtime::support::profile;
use clj_runtime::{Ref, Result, Thrown};

use super::guard::Guess;
use super::known::{Instance, Known, is_record};
use super::{Cause, Walk};
use crate::ir::{ClassTest, Instruction, Intrinsic, Op, Shape, Type};

fn instance_of(seen: &Seen) -> Instance {
    Instance { class: seen.class.get(), test: seen.kind.and_then(ClassTest::for_kind) }
}

impl Walk<'_> {
    /// The call's result; `None` if it never returns.
    pub(super) fn call_member(
        &mut self,
        site: &Ref<Site>,
        args: &[Known],
        call: &Instruction,
    ) -> Result<Option<Known>> {
        let request = &site.request;
        let seen = site.seen(args.len()).unwrap_or_default();
        let is_trusted = profile::is_trusted(self.frame.source.seen(call.result));
        let class = match args.first().filter(|_| request.is_of_instance()) {
            None => request.class.as_ref().map(|class| class.get()).filter(|_| !request.is_of_instance()),
            Some(this) => {
                if let ([only], true) = (&seen[..], is_trusted) {
                    self.guess(this, Guess::Class(instance_of(only)), Cause::WrongGuess(call.result));
                }
                if self.is_worth_testing(this) && !seen.is_empty() {
                    return self.dispatch(site, &seen, is_trusted && self.may_guess(), args, call);
                }
                self.class_of(this)
            }
        };
        let known = seen.iter().find(|seen| Some(seen.class.get()) == class).map(|seen| seen.target.clone());
        match known.or_else(|| request.resolve(class?, args.len()).map_err(Thrown::take).ok()) {
            Some(target) => self.call_target(site, &target, args, call),
            None => Ok(Some(self.call_site(site, args, call))),
        }
    }

    fn call_site(&mut self, site: &Ref<Site>, args: &[Known], call: &Instruction) -> Known {
        self.residual(Op::Call, &[&[Known::Constant(site.to_value())], args].concat(), call)
    }

    /// Any class but those `seen` fails a guard if `guards`, and else goes to the site.
    fn dispatch(
        &mut self,
        site: &Ref<Site>,
        seen: &[Seen],
        guards: bool,
        args: &[Known],
        call: &Instruction,
    ) -> Result<Option<Known>> {
        self.remark(format!(
            "{} tests for the classes that its call of {} has met",
            self.frame.source.name, site.request.key
        ));
        let classes: Vec<_> = seen.iter().map(instance_of).collect();
        let cause = guards.then_some(Cause::WrongGuess(call.result));
        self.by_class(&args[0], &classes, cause, |this, index| match index {
            Some(index) => this.call_target(site, &seen[index].target, args, call),
            None => Ok(Some(this.call_site(site, args, call))),
        })
    }

    fn call_target(
        &mut self,
        site: &Ref<Site>,
        target: &Target,
        args: &[Known],
        call: &Instruction,
    ) -> Result<Option<Known>> {
        let body = target.body(args.iter().map(|arg| self.class_of(arg)));
        Ok(Some(match body {
            Some(Body::Function(function)) => {
                return self.call_value(&Known::Constant(function.clone()), args, call);
            }
            Some(Body::Constant(value)) => Known::Constant(value.clone()),
            Some(&Body::Field(index)) if let Some(class) = self.class_of(&args[0]) => {
                let shape = if is_record(class) { Shape::Record } else { Shape::Instance };
                self.project(&args[0], shape, index as u32, Type::Any)
            }
            Some(&Body::Rust(overload)) if !overload.arity().variadic => {
                self.remark(format!(
                    "{} calls {}/{} directly",
                    self.frame.source.name,
                    overload.builtin().owner,
                    overload.builtin().name
                ));
                match args
                    .first()
                    .filter(|_| overload.intrinsic == Some(Intrinsic::Size))
                    .and_then(|this| self.count_of(this))
                {
                    Some(count) => count,
                    None => self.call_overload(overload, args, call)?,
                }
            }
            _ => self.call_site(site, args, call),
        }))
    }

    /// The size of a collection that keeps it where generated code can read it.
    fn count_of(&mut self, collection: &Known) -> Option<Known> {
        let (kind, word) = match collection {
            Known::Local(word) => (self.facts.classes.get(word)?.test?.kind, *word),
            other => (other.constant()?.kind()?, self.local(other)),
        };
        let count = self.emit(Op::CountAt(ClassTest::for_kind(kind)?.count_offset()?), &[word], None);
        Some(Known::Local(count))
    }
}
