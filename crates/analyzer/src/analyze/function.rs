//! `fn*` and `letfn*`.

use std::sync::Arc;

use clj_runtime::function::{Arity, Captures, Closure, Lambda, MAX_PARAMETERS};
use clj_runtime::{Class, Ref, Result, Symbol, Value, keyword, throw};

use super::control::split_bindings;
use super::scope::{Frame, Home};
use super::{
    Analyzer, Destination, Hint, Operand, Place, Recur, arguments, expand, hint_of, is_marked, items,
    special_name,
};
use crate::ir::{Body, Builder, Function, Graph, Intrinsic, Op, Shape};

/// One arity as written.
struct Method {
    arity: Arity,
    /// The vector, which may carry the result's hint.
    signature: Value,
    parameters: Vec<Value>,
    body: Vec<Value>,
}

impl Method {
    fn parse(mut parts: Vec<Value>, most_parameters: usize) -> Result<Method> {
        if !parts.first().is_some_and(Value::is_vector) {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Parameter declaration should be a vector"));
        }
        let signature = parts.remove(0);
        let mut parameters = items(&signature)?;
        for parameter in &parameters {
            match parameter.downcast::<Symbol>().map(|symbol| symbol.simple_name()) {
                None => return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "fn params must be Symbols")),
                Some(None) => {
                    return Err(throw!(
                        RUNTIME_EXCEPTION,
                        "Can't use qualified name as parameter: {parameter}"
                    ));
                }
                Some(Some(_)) => {}
            }
        }
        let ampersand = parameters
            .iter()
            .position(|name| name.downcast::<Symbol>().is_some_and(|name| name.name() == "&"));
        let required = ampersand.unwrap_or(parameters.len());
        if ampersand.is_some() {
            if parameters.len() != required + 2 {
                return Err(throw!(RUNTIME_EXCEPTION, "Invalid parameter list"));
            }
            parameters.remove(required);
        }
        if required > most_parameters {
            return Err(throw!(RUNTIME_EXCEPTION, "Can't specify more than {MAX_PARAMETERS} params"));
        }
        let arity = Arity { required: required as u8, variadic: ampersand.is_some() };
        Ok(Method { arity, signature, parameters, body: parts })
    }

    /// The interface that the JVM calls it through, such as `IFn$LD`, if it takes or gives a primitive.
    fn primitive_interface(&self) -> Result<Option<&'static Class>> {
        let letter = |form| {
            hint_of(form).map(|hint| match hint {
                Some(Hint::Long) => 'L',
                Some(Hint::Double) => 'D',
                _ => 'O',
            })
        };
        let letters: String =
            self.parameters.iter().chain([&self.signature]).map(letter).collect::<Result<_>>()?;
        let is_primitive = !self.arity.variadic && letters.contains(['L', 'D']);
        Ok(is_primitive
            .then(|| clj_jdk::find(&format!("clojure.lang.IFn${letters}")))
            .flatten()
            .map(Class::of))
    }
}

/// A `fn*` form's own name, and its arities.
fn parse(form: &Value, most_parameters: usize) -> Result<(Option<Ref<Symbol>>, Vec<Method>)> {
    let mut args = arguments(form)?;
    let name = args.first().and_then(Value::downcast::<Symbol>).cloned();
    args.drain(..usize::from(name.is_some()));
    let methods = match args.first() {
        Some(first) if first.is_seq() => {
            args.iter().map(|method| Method::parse(items(method)?, most_parameters)).collect::<Result<_>>()?
        }
        _ => vec![Method::parse(args, most_parameters)?],
    };
    for (index, Method { arity, .. }) in methods.iter().enumerate() {
        for Method { arity: other, .. } in &methods[..index] {
            let (fixed, variadic) = if arity.variadic { (other, arity) } else { (arity, other) };
            let fault = match (fixed.variadic, variadic.variadic) {
                (true, _) => "Can't have more than 1 variadic overload",
                (_, false) if arity == other => "Can't have 2 overloads with same arity",
                (_, true) if fixed.required > variadic.required => {
                    "Can't have fixed arity function with more params than variadic function"
                }
                _ => continue,
            };
            return Err(throw!(RUNTIME_EXCEPTION, "{fault}"));
        }
    }
    Ok((name, methods))
}

impl Analyzer<'_> {
    pub(super) fn fn_form(&mut self, form: &Value, name: Option<Arc<str>>) -> Result<Operand> {
        let once = is_marked(&form.first()?, keyword!("once"))?;
        let (lambda, captures) =
            self.lambda(form, name, |frame| frame.home = if once { Home::Thunk } else { Home::Closure })?;
        let is_made_once = self.outer_frames.is_empty() && self.frame.loops == 0;
        let closure = if is_made_once && captures.is_empty() {
            Operand::Constant(Closure::new(lambda, std::iter::empty()).into())
        } else {
            let parts = self.with_captures(vec![lambda], &captures);
            self.emit(Op::Construct(Shape::Closure), &parts)
        };
        let positional = [keyword!("line"), keyword!("column"), keyword!("file"), keyword!("rettag")];
        let meta = positional.into_iter().try_fold(form.meta()?, Value::dissoc)?;
        self.with_evaluated_meta(closure, &meta)
    }

    fn with_captures(&mut self, lambdas: Vec<Ref<Lambda>>, captures: &[usize]) -> Vec<Operand> {
        let lambdas = lambdas.into_iter().map(|lambda| Operand::Constant(lambda.into()));
        lambdas.chain(captures.iter().map(|&binding| self.binding(binding))).collect()
    }

    /// Analyses a `fn*` form in a new frame. Returns its code and the bindings it captures.
    pub(super) fn lambda(
        &mut self,
        form: &Value,
        name: Option<Arc<str>>,
        prepare: impl FnOnce(&mut Frame),
    ) -> Result<(Ref<Lambda>, Vec<usize>)> {
        let mut frame = Frame::new(self.frame.name.clone());
        prepare(&mut frame);
        // A method has its instance too, and `invoke` an array of any further arguments.
        let more = if matches!(frame.home, Home::Receiver(..)) { 2 } else { 0 };
        let (own_name, methods) = parse(form, MAX_PARAMETERS + more)?;
        let nested =
            || format!("{}/{}", self.frame.name, own_name.as_ref().map_or("fn", |name| name.name())).into();
        frame.name = name.unwrap_or_else(nested);
        self.outer_frames.push(std::mem::replace(&mut self.frame, frame));
        let bodies: Result<_> =
            methods.iter().map(|method| self.scoped(|this| this.method(method, &own_name))).collect();
        let outer = self.outer_frames.pop().expect("a frame was pushed above");
        let Frame { name, captures, home, .. } = std::mem::replace(&mut self.frame, outer);
        let function = Function {
            name,
            file: self.options.file.clone(),
            captures: match home {
                Home::Closure => Captures::Kept(captures.len()),
                Home::Thunk => Captures::Taken(captures.len()),
                Home::Group(_) => Captures::Group,
                Home::Receiver(..) => Captures::NONE,
            },
            bodies: bodies?,
        };
        let lambda = self.environment.lambda(function);
        let interfaces = methods.iter().filter_map(|method| method.primitive_interface().transpose());
        if let interfaces @ [_, ..] = &interfaces.collect::<Result<Vec<_>>>()?[..] {
            lambda.implement(interfaces);
        }
        Ok((lambda, captures))
    }

    /// The entry block checks the stack and coerces primitive parameters; `recur` jumps past it.
    fn method(&mut self, method: &Method, own_name: &Option<Ref<Symbol>>) -> Result<Body> {
        self.frame.builder = Builder::new(method.parameters.len());
        self.frame.taken.clear();
        self.frame.tested.clear();
        self.frame.arrivals.clear();
        self.frame.long_parameters.clear();
        let received = self.frame.builder.parameters(Graph::ENTRY);
        if let Some(name) = own_name {
            self.bind(name.as_value(), received[0].into())?;
        }
        // A method's instance stays the same through `recur`.
        let fixed = usize::from(matches!(self.frame.home, Home::Receiver(..)));
        if let Home::Receiver(shape, class) = self.frame.home {
            let receiver = method.parameters.first().filter(|_| !method.arity.variadic);
            let missing = || {
                throw!(
                    ILLEGAL_ARGUMENT_EXCEPTION,
                    "Must supply at least one argument for 'this' in: {}",
                    self.frame.name
                )
            };
            self.bind(receiver.ok_or_else(missing)?, Operand::Local(received[1], None, Some(class)))?;
            let operands = [received[1].into(), Operand::Constant(class.into())];
            self.inline_primitive(Intrinsic::CheckReceiver(shape), "check-class", &operands)?;
        }
        let parameters = &method.parameters[fixed..];
        self.emit(Op::Poll { of_stack: true }, &[]);
        let hints = parameters.iter().map(hint_of).collect::<Result<Vec<_>>>()?;
        let values =
            received[1 + fixed..].iter().zip(&hints).map(|(&local, &hint)| self.coerce(local.into(), hint));
        let values = values.collect::<Result<Vec<_>>>()?;
        let values = self.locals(&values);
        let header = self.frame.builder.block(values.len());
        self.frame.builder.jump(header, &values);
        self.frame.builder.switch_to(header);
        for (name, parameter) in parameters.iter().zip(self.frame.builder.parameters(header)) {
            self.bind(name, parameter.into())?;
        }
        let recur = Recur::To(header, &hints);
        match (hint_of(&method.signature)?, method.signature.meta()?.get(keyword!("clj-jit/result"))?) {
            (None, None) => self.body(&method.body, Place { destination: Destination::Return, recur })?,
            (hint, declared) => {
                let place = Place { destination: Destination::Here, recur };
                let result = self.joined(place, |this, place| this.body(&method.body, place).map(drop))?;
                let result = match declared {
                    Some(primitive) => self.declared_result(result, &primitive.to_string())?,
                    None => self.coerce(result, hint)?,
                };
                self.deliver(result, Destination::Return)
            }
        };
        Ok(std::mem::replace(&mut self.frame.builder, Builder::new(0)).finish(method.arity))
    }

    /// The functions share one group of lambdas and captures, from which each can make the others.
    pub(super) fn letfn_form(&mut self, args: &[Value], place: Place) -> Result<Operand> {
        let (bindings, body) = split_bindings(args)?;
        self.scoped(|this| {
            let members = this.bindings.len()..this.bindings.len() + bindings.len() / 2;
            for pair in bindings.chunks(2) {
                let not_yet_made = this.frame.builder.graph().closure();
                this.bind(&pair[0], not_yet_made.into())?;
            }
            let (mut lambdas, mut captures) = (Vec::new(), Vec::new());
            for pair in bindings.chunks(2) {
                let form = this.expand_to_fn(pair[1].clone())?;
                let join_group = |frame: &mut Frame| {
                    (frame.home, frame.captures) = (Home::Group(members.clone()), captures)
                };
                let lambda;
                (lambda, captures) = this.lambda(&form, None, join_group)?;
                lambdas.push(lambda);
            }
            let parts = this.with_captures(lambdas, &captures);
            let group = this.emit(Op::Construct(Shape::Group), &parts);
            for (member, lambda) in members.zip(parts) {
                this.bindings[member].value =
                    this.emit(Op::Construct(Shape::Closure), &[lambda, group.clone()]);
            }
            this.body(body, place)
        })
    }

    fn expand_to_fn(&self, mut form: Value) -> Result<Value> {
        while let Some(expansion) = expand::step(&form, &self.scope, self.options, self.position)? {
            form = expansion;
        }
        match special_name(&form)? {
            Some(head) if head.name() == "fn*" => Ok(form),
            _ => Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "letfn* binds only functions, got: {form}")),
        }
    }
}
