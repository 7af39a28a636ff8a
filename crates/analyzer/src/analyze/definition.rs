//! `def`, `var` and `set!`.

use clj_runtime::namespace::Mapping;
use clj_runtime::{Namespace, Ref, Result, Symbol, Value, Var, io, keyword, list, map, throw};

use super::{Analyzer, Operand, Options, TopLevel, is_marked};

/// A `def` whose var is interned, with the forms still to analyse.
struct Def {
    var: Ref<Var>,
    root: Option<Value>,
    meta: Value,
}

impl Analyzer<'_> {
    fn parse_def(&mut self, args: &[Value]) -> Result<Def> {
        let (name, doc, root) = match args {
            [] => return Err(throw!(RUNTIME_EXCEPTION, "Too few arguments to def")),
            [name] => (name, None, None),
            [name, root] => (name, None, Some(root)),
            [name, doc, root] if doc.as_str().is_some() => (name, Some(doc), Some(root)),
            _ => return Err(throw!(RUNTIME_EXCEPTION, "Too many arguments to def")),
        };
        let symbol = name.downcast::<Symbol>();
        let symbol =
            symbol.ok_or_else(|| throw!(RUNTIME_EXCEPTION, "First argument to def must be a Symbol"))?;
        let here = Namespace::current()?;
        let home = match symbol.namespace().map(|qualifier| here.qualifier(qualifier)) {
            None => here,
            Some(Some(home)) if self.options.library || home.as_value().is(here.as_value()) => home,
            Some(Some(home)) if home.interned(symbol.name()).is_some() => {
                return Err(throw!(RUNTIME_EXCEPTION, "Can't create defs outside of current ns"));
            }
            Some(_) => {
                return Err(throw!(RUNTIME_EXCEPTION, "Can't refer to qualified var that doesn't exist"));
            }
        };
        let replaced = home.mapping(symbol.name());
        let var = home.intern(symbol.name())?;
        if let Some(Mapping::Var(referred)) = replaced
            && !referred.as_value().is(var.as_value())
        {
            self.displaced.push((home, symbol.clone(), referred));
        }
        let mut meta = symbol.metadata().clone().non_nil().unwrap_or_else(map::empty);
        // At once, since it decides how the initialiser and later forms read the var.
        var.set_dynamic(is_marked(name, keyword!("dynamic"))?);
        self.warn_if_seemingly_dynamic(&var)?;
        if let Some(tag) = meta.get(keyword!("tag"))?.filter(|tag| self.is_unresolved(tag)) {
            meta = meta.assoc(
                keyword!("tag").clone(),
                list::from_vec(vec![Symbol::new(None, "quote").into(), tag]),
            )?;
        }
        let source = [
            (keyword!("line"), Value::int(self.position.line as i32)),
            (keyword!("column"), Value::int(self.position.column as i32)),
            (keyword!("file"), Value::from(&*self.options.file)),
        ];
        for (key, value) in source.into_iter().chain(doc.map(|doc| (keyword!("doc"), doc.clone()))) {
            meta = meta.assoc(key.clone(), value)?;
        }
        Ok(Def { var, root: root.cloned(), meta })
    }

    fn warn_if_seemingly_dynamic(&self, var: &Var) -> Result<()> {
        let (name, Options { file, library, .. }) = (var.name(), self.options);
        if *library || var.flags().dynamic || name.len() < 3 || !name.starts_with('*') || !name.ends_with('*')
        {
            return Ok(());
        }
        let line = self.position.line;
        io::write_err(&format!(
            "Warning: {name} not declared dynamic, so binding it will fail. ({file}:{line})\n"
        ))
    }

    /// Whether a type hint names a class that is not emulated. It is then kept as a symbol.
    fn is_unresolved(&self, tag: &Value) -> bool {
        let names_nothing = |tag| Namespace::current().is_ok_and(|here| here.resolve(tag).is_none());
        tag.downcast::<Symbol>().is_some_and(|tag| names_nothing(tag))
    }

    fn name_next_fn(&mut self, var: &Var) {
        self.pending_name = var.qualified_symbol().map(|name| (*name).to_string().into());
    }

    pub(super) fn top_level_definition(&mut self, args: &[Value]) -> Result<TopLevel> {
        let Def { var, root, meta } = self.parse_def(args)?;
        self.name_next_fn(&var);
        let root = root.map(|root| self.evaluation(&root)).transpose()?;
        Ok(TopLevel::Definition { var, root, meta: self.evaluation(&meta)? })
    }

    pub(super) fn def_form(&mut self, args: &[Value]) -> Result<Operand> {
        let Def { var, root, meta } = self.parse_def(args)?;
        self.name_next_fn(&var);
        let mut operands = vec![Operand::Constant(var.into())];
        for form in root.iter().chain([&meta]) {
            operands.push(self.value(form)?);
        }
        self.primitive("define", &operands)
    }

    pub(super) fn var_form(&mut self, args: &[Value]) -> Result<Operand> {
        let name = args.first().cloned().unwrap_or_default();
        match Namespace::current()?.resolve(name.expect::<Symbol>(&clj_runtime::classes::SYMBOL)?) {
            Some(Mapping::Var(var)) => Ok(Operand::Constant(var.into())),
            _ => Err(throw!(RUNTIME_EXCEPTION, "Unable to resolve var: {name} in this context")),
        }
    }

    pub(super) fn set_form(&mut self, args: &[Value]) -> Result<Operand> {
        let [target, value] = args else {
            return Err(throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "Malformed assignment, expecting (set! target val)"
            ));
        };
        if let Some((binding, name)) = self.find_binding(target)?.zip(target.downcast()) {
            return self.assign_field(binding, name, value);
        }
        if let Some(assigned) = self.assign_member(target, value)? {
            return Ok(assigned);
        }
        let Some(var) = target.downcast().map(|symbol| self.plain_var(symbol)).transpose()?.flatten() else {
            self.value(target)?;
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Invalid assignment target"));
        };
        let value = self.value(value)?;
        self.primitive("assign", &[Operand::Constant(var.into()), value])
    }
}
